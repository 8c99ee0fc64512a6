use crate::Declarations;

pub fn add_roots(_types: &mut Declarations) {}

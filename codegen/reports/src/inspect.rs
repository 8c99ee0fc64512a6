use crate::Declarations;
use kafka_xray_codec::inspect::{Reading, Span};
use ts_rs::TypeVisitor;

pub fn add_roots(types: &mut Declarations) {
    types.visit::<Reading>();
    types.visit::<Span>();
}

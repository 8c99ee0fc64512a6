use crate::Declarations;
use kafka_xray_sim::report::{LogFile, Run};
use ts_rs::TypeVisitor;

pub fn add_roots(types: &mut Declarations) {
    types.visit::<Run>();
    types.visit::<LogFile>();
}

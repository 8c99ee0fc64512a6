use crate::Declarations;
use kafka_xray_capture::{Frame, Notice, Report};
use ts_rs::TypeVisitor;

pub fn add_roots(types: &mut Declarations) {
    types.visit::<Frame>();
    types.visit::<Notice>();
    types.visit::<Report>();
}

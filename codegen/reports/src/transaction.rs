use kafka_xray_codec::transaction::{StateMachine, TransactionState};
use ts_rs::TypeVisitor;

use crate::Declarations;

pub fn add_roots(types: &mut Declarations) {
    types.visit::<StateMachine>();
    types.visit::<TransactionState>();
}

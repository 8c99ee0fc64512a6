//! Exports for judging open transactions.

use kafka_xray_codec::{
    hanging::{CoordinatorView, Verdict, judge},
    transaction::TransactionState,
};
use wasm_bindgen::prelude::*;

/// `state` is missing if no coordinator knows the producer.
#[wasm_bindgen(unchecked_return_type = "'open' | 'ending' | 'hanging'")]
pub fn judge_open_transaction(state: Option<String>, includes_partition: bool) -> String {
    let view = state.map(|name| CoordinatorView {
        state: TransactionState::from_name(&name),
        includes_partition,
    });
    match judge(view) {
        Verdict::Open => "open",
        Verdict::Ending => "ending",
        Verdict::Hanging => "hanging",
    }
    .into()
}

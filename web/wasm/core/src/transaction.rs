//! The transaction coordinator's state machine.

use kafka_xray_codec::transaction;
use kafka_xray_wasm_support::{Thrown, to_js};
use wasm_bindgen::prelude::*;

/// The coordinator's states and moves under this `transaction.version`.
#[wasm_bindgen(js_name = coordinatorMachine)]
pub fn coordinator_machine(transaction_version: u8) -> Result<JsValue, Thrown> {
    to_js(&transaction::coordinator_machine(transaction_version))
}

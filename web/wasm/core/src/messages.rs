//! Exports for messages.
use kafka_xray_wasm_support as _;

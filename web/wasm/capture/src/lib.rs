//! WebAssembly exports of the `capture` module: conversions only.

use kafka_xray_wasm_support as _;

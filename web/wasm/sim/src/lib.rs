//! WebAssembly exports of the `sim` module: conversions only.

use kafka_xray_wasm_support as _;

//! WebAssembly exports of the `log` module: conversions only.

use kafka_xray_wasm_support as _;

//! WebAssembly exports of the `core` module: conversions only.

use kafka_xray_wasm_support as _;

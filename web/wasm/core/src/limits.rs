use kafka_xray_codec::Limits;
use wasm_bindgen::prelude::*;

/// The default limits, in the order of their declaration.
#[wasm_bindgen]
pub fn default_limits() -> Vec<usize> {
    let limits = Limits::DEFAULT;
    vec![
        limits.max_frame_bytes,
        limits.max_batch_bytes,
        limits.max_decompressed_bytes,
        limits.max_elements,
    ]
}

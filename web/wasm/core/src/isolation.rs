//! The consumer's read_committed filter.

use kafka_xray_codec::isolation::{BatchKind, ReadCommitted};
use wasm_bindgen::prelude::*;

/// Gives 1 for each batch that is delivered, and 0 for each that is not.
///
/// `batches` holds a kind, a producer id and a last offset for each; `aborted` holds a producer id
/// and a first offset for each.
#[wasm_bindgen]
pub fn delivered_batches(batches: &[i64], aborted: &[i64]) -> Vec<u8> {
    let mut filter =
        ReadCommitted::new(aborted.as_chunks().0.iter().map(|&[id, first]| (id, first)));
    let delivers = |&[kind, producer_id, last_offset]: &[i64; 3]| {
        let kind = match kind {
            0 => BatchKind::Plain,
            1 => BatchKind::Transactional,
            2 => BatchKind::Abort,
            _ => BatchKind::OtherControl,
        };
        u8::from(filter.delivers(kind, producer_id, last_offset))
    };
    batches.as_chunks().0.iter().map(delivers).collect()
}

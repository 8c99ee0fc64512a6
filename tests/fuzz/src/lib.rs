//! What the fuzz targets share.

pub mod partition;

use kafka_xray_codec::{Limits, records::Batches};

/// Small enough that the fuzzer reaches each limit, and that a bomb costs it little time.
pub fn limits() -> Limits {
    let mut limits = Limits::DEFAULT;
    limits.max_frame_bytes = 1 << 20;
    limits.max_batch_bytes = 1 << 18;
    limits.max_decompressed_bytes = 1 << 20;
    limits.max_elements = 20_000;
    limits
}

/// Gives each batch the CRC of its bytes, which a mutation would never hit upon. A stored CRC of
/// zero stays, so that the fuzzer can also reach what follows a mismatch.
pub fn with_valid_crcs(bytes: &[u8]) -> Vec<u8> {
    let mut repaired = bytes.to_vec();
    for batch in Batches::new(bytes).flatten().filter(|it| it.crc() != 0) {
        let at = batch.position() + if batch.magic() == 2 { 17 } else { 12 };
        repaired[at..at + 4].copy_from_slice(&batch.compute_crc().to_be_bytes());
    }
    repaired
}

//! Checks on a client's batch that need no producer state.

use kafka_xray_codec::records::{Batch, Batches, Compression};
use kafka_xray_codec::{ErrorCode, Limits};

use super::Refusal;
use super::append::corrupt;

/// `message.max.bytes`.
const MAX_BATCH_BYTES: usize = 1_048_588;
const FIRST_ZSTD_VERSION: i16 = 7;

fn invalid_unless(condition: bool, reason: &str) -> Result<(), Refusal> {
    condition
        .then_some(())
        .ok_or_else(|| Refusal::new(ErrorCode::INVALID_RECORD, reason))
}

/// The one batch that a partition's entry must hold. Kafka checks this before it verifies.
pub(super) fn only_batch(records: &[u8], produce_version: i16) -> Result<Batch<'_>, Refusal> {
    let mut batches = Batches::new(records);
    let no_batch = || Refusal::new(ErrorCode::INVALID_RECORD, "there is no whole batch");
    let batch = batches.next().ok_or_else(no_batch)?.map_err(corrupt)?;
    invalid_unless(batch.magic() == 2, "only magic 2 can be produced")?;
    if produce_version < FIRST_ZSTD_VERSION && batch.compression() == Ok(Compression::Zstd) {
        let reason = "zstd needs Produce version 7";
        return Err(Refusal::new(
            ErrorCode::UNSUPPORTED_COMPRESSION_TYPE,
            reason,
        ));
    }
    invalid_unless(
        batches.next().is_none(),
        "a partition takes one batch at a time",
    )?;
    Ok(batch)
}

pub(super) fn check_contents(batch: &Batch) -> Result<(), Refusal> {
    invalid_unless(batch.base_offset() == 0, "the base offset must be 0")?;
    if batch.size() > MAX_BATCH_BYTES {
        let reason = format!("the batch is larger than {MAX_BATCH_BYTES} bytes");
        return Err(Refusal::new(ErrorCode::MESSAGE_TOO_LARGE, reason));
    }
    batch.verify_crc().map_err(corrupt)?;
    let span = batch
        .last_offset_delta()
        .checked_add(1)
        .filter(|span| *span > 0);
    invalid_unless(
        span.is_some() && span == batch.record_count(),
        "the offsets and the count disagree",
    )?;
    invalid_unless(!batch.is_control(), "clients cannot write control records")?;
    let has_sequence = batch.producer_id() < 0 || batch.base_sequence() >= 0;
    invalid_unless(has_sequence, "a batch with a producer id needs a sequence")?;

    let unreadable = |error| Refusal {
        error: ErrorCode::INVALID_RECORD,
        ..corrupt(error)
    };
    let mut scratch = Vec::new();
    let records = batch
        .records(&mut scratch, &Limits::default())
        .map_err(unreadable)?;
    for (offset, record) in (0..).zip(records) {
        invalid_unless(
            record.map_err(unreadable)?.offset == offset,
            "the offsets have a gap",
        )?;
    }
    Ok(())
}

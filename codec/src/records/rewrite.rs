//! The changes that a broker makes to a batch as it appends it.

use super::layout::{self, set};
use super::{Batch, malformed};
use crate::Result;

/// Moves a magic 2 batch, and so its records, to another offset. The CRC stays valid.
pub fn set_base_offset(batch: &mut [u8], offset: i64) -> Result<()> {
    parse_magic_2(batch)?;
    set(batch, layout::BASE_OFFSET, offset.to_be_bytes());
    Ok(())
}

/// Sets a magic 2 batch's leader epoch. The CRC stays valid.
pub fn set_partition_leader_epoch(batch: &mut [u8], epoch: i32) -> Result<()> {
    parse_magic_2(batch)?;
    set(batch, layout::LEADER_EPOCH, epoch.to_be_bytes());
    Ok(())
}

/// Stamps a magic 2 batch with the broker's time and gives it a new CRC. Verify the old one first.
pub fn set_log_append_time(batch: &mut [u8], timestamp: i64) -> Result<()> {
    let attributes = parse_magic_2(batch)?.attributes() | layout::LOG_APPEND_TIME_BIT;
    set(batch, layout::ATTRIBUTES, attributes.to_be_bytes());
    set(batch, layout::MAX_TIMESTAMP, timestamp.to_be_bytes());
    let crc = parse_magic_2(batch)?.compute_crc();
    set(batch, layout::CRC, crc.to_be_bytes());
    Ok(())
}

fn parse_magic_2(bytes: &[u8]) -> Result<Batch<'_>> {
    let batch = Batch::parse(bytes)?;
    if batch.is_legacy() {
        let message = "only a magic 2 batch can be changed in place";
        return Err(malformed(message, layout::MAGIC).in_field("magic"));
    }
    Ok(batch)
}

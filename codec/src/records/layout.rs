//! Where a batch keeps its header fields.

/// The offset and length that start a batch of any format. The length does not count them.
pub const SIZE_PREFIX: usize = 12;
/// The size of a magic 2 batch that has no records.
pub const HEADER_SIZE: usize = 61;

pub(super) const BASE_OFFSET: usize = 0;
pub(super) const LENGTH: usize = 8;
pub(super) const LEADER_EPOCH: usize = 12;
pub(super) const MAGIC: usize = 16;
pub(super) const CRC: usize = 17;
pub(super) const ATTRIBUTES: usize = 21;
pub(super) const LAST_OFFSET_DELTA: usize = 23;
pub(super) const BASE_TIMESTAMP: usize = 27;
pub(super) const MAX_TIMESTAMP: usize = 35;
pub(super) const PRODUCER_ID: usize = 43;
pub(super) const PRODUCER_EPOCH: usize = 51;
pub(super) const BASE_SEQUENCE: usize = 53;
pub(super) const RECORD_COUNT: usize = 57;

pub(super) const LEGACY_CRC: usize = 12;
pub(super) const LEGACY_ATTRIBUTES: usize = 17;
pub(super) const LEGACY_TIMESTAMP: usize = 18;

/// The least that the length field can be, by magic.
pub(super) const MIN_LENGTH: [usize; 3] = [14, 22, HEADER_SIZE - SIZE_PREFIX];

pub(crate) const CODEC_BITS: i16 = 0x07;
pub(crate) const LOG_APPEND_TIME_BIT: i16 = 0x08;
pub(crate) const TRANSACTIONAL_BIT: i16 = 0x10;
pub(crate) const CONTROL_BIT: i16 = 0x20;
pub(crate) const DELETE_HORIZON_BIT: i16 = 0x40;
pub(crate) const UNUSED_BITS: i16 = !0x7f;

/// The name and size of each header field, in order.
pub(super) const HEADER_FIELDS: &[(&str, usize)] = &[
    ("baseOffset", 8),
    ("length", 4),
    ("partitionLeaderEpoch", 4),
    ("magic", 1),
    ("crc", 4),
    ("attributes", 2),
    ("lastOffsetDelta", 4),
    ("baseTimestamp", 8),
    ("maxTimestamp", 8),
    ("producerId", 8),
    ("producerEpoch", 2),
    ("baseSequence", 4),
    ("recordCount", 4),
];

/// The bytes of a field. Callers have checked the length, so the fallback is never used.
#[inline]
pub(super) fn get<const N: usize>(batch: &[u8], at: usize) -> [u8; N] {
    let field = batch.get(at..).and_then(<[u8]>::first_chunk);
    field.copied().unwrap_or([0; N])
}

#[inline]
pub(super) fn set<const N: usize>(batch: &mut [u8], at: usize, value: [u8; N]) {
    if let Some(field) = batch.get_mut(at..).and_then(<[u8]>::first_chunk_mut) {
        *field = value;
    }
}

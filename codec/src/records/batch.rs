//! A view of one batch.

use super::batches::checked_size;
use super::layout::{self, HEADER_SIZE, SIZE_PREFIX, get};
use super::{BatchOptions, Compression, Control, Record, Records, legacy, malformed};
use crate::{Error, ErrorKind, Limits, Result, crc};
use alloc::{format, vec::Vec};
use core::fmt;

/// Who chose a batch's timestamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimestampType {
    /// Nobody: magic 0 has no timestamps.
    None,
    /// The producer, for each record.
    #[default]
    CreateTime,
    /// The broker, for the whole batch.
    LogAppendTime,
}

impl TimestampType {
    /// The name that Kafka's tools print.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "NoTimestampType",
            Self::CreateTime => "CreateTime",
            Self::LogAppendTime => "LogAppendTime",
        }
    }
}

/// One batch, whose length and magic have been checked and nothing else.
///
/// In magic 0 and 1, a batch is one message, or a compressed wrapper around several. Fields that
/// those formats lack read as -1 or `false`, as they do in Kafka.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Batch<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Batch<'a> {
    /// The batch that `bytes` start with. Use [`Batches`](super::Batches) to read several.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Self::parse_at(bytes, 0)
    }

    /// Like [`parse`](Self::parse), for bytes that lie at `position` in a larger input.
    pub fn parse_at(bytes: &'a [u8], position: usize) -> Result<Self> {
        let size = checked_size(bytes, position)?;
        let Some(bytes) = size.and_then(|size| bytes.get(..size)) else {
            let message = format!(
                "expected a record batch of {}{} bytes, found {} left",
                if size.is_some() { "" } else { "more than " },
                size.unwrap_or(SIZE_PREFIX),
                bytes.len()
            );
            return Err(Error::new(ErrorKind::Truncated, message).at(position));
        };
        Ok(Self { bytes, position })
    }

    #[inline]
    pub(super) fn from_checked(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    /// The whole batch, as stored.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The size of [`bytes`](Self::bytes).
    #[inline]
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Where the batch starts in the input.
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// The format: 0, 1 or 2.
    #[inline]
    pub fn magic(&self) -> i8 {
        i8::from_be_bytes(get(self.bytes, layout::MAGIC))
    }

    /// The stored checksum.
    #[inline]
    pub fn crc(&self) -> u32 {
        u32::from_be_bytes(get(self.bytes, self.crc_position()))
    }

    /// The checksum that the bytes have: CRC-32C in magic 2, and CRC-32 before.
    pub fn compute_crc(&self) -> u32 {
        let covered = self.tail(self.crc_position() + 4);
        if self.is_legacy() {
            crc::crc32(covered)
        } else {
            crc::crc32c(covered)
        }
    }

    /// Fails with [`ErrorKind::BadChecksum`] if the batch has changed since it was written. The
    /// checksum does not cover the base offset, the length or the leader epoch.
    pub fn verify_crc(&self) -> Result<()> {
        let (stored, computed) = (self.crc(), self.compute_crc());
        if stored == computed {
            return Ok(());
        }
        let message = format!(
            "the batch at offset {} stores the CRC {stored}, but its {} bytes give {computed}: \
             they have changed since they were written",
            self.base_offset(),
            self.size()
        );
        Err(Error::new(ErrorKind::BadChecksum, message).at(self.position))
    }

    /// The stored offset. In magic 2 it starts the batch's range, even if compaction has removed
    /// that record. A compressed magic 0 or 1 wrapper stores its *last* offset; only its first
    /// record tells where it starts.
    #[inline]
    pub fn base_offset(&self) -> i64 {
        i64::from_be_bytes(get(self.bytes, layout::BASE_OFFSET))
    }

    /// The last offset less the base offset. Compaction does not change it.
    #[inline]
    pub fn last_offset_delta(&self) -> i32 {
        self.field(layout::LAST_OFFSET_DELTA)
            .map_or(0, i32::from_be_bytes)
    }

    /// The end of the batch's range, even if compaction has removed that record.
    #[inline]
    pub fn last_offset(&self) -> i64 {
        self.base_offset()
            .wrapping_add(self.last_offset_delta().into())
    }

    /// The offset to fetch after this batch.
    #[inline]
    pub fn next_offset(&self) -> i64 {
        self.last_offset().wrapping_add(1)
    }

    /// The epoch of the leader that appended the batch, or -1.
    #[inline]
    pub fn partition_leader_epoch(&self) -> i32 {
        self.field(layout::LEADER_EPOCH)
            .map_or(-1, i32::from_be_bytes)
    }

    /// All the attribute bits, as stored.
    #[inline]
    pub fn attributes(&self) -> i16 {
        match self.field(layout::ATTRIBUTES) {
            Some(attributes) => i16::from_be_bytes(attributes),
            None => u8::from_be_bytes(get(self.bytes, layout::LEGACY_ATTRIBUTES)).into(),
        }
    }

    /// Attribute bits 7 to 15, to which Kafka gives no meaning yet.
    #[inline]
    pub fn unused_attributes(&self) -> i16 {
        self.attributes() & layout::UNUSED_BITS
    }

    /// How the records are compressed. Fails if the format has no such codec.
    #[inline]
    pub fn compression(&self) -> Result<Compression> {
        let id = (self.attributes() & layout::CODEC_BITS) as u8;
        match Compression::from_id(id) {
            Some(Compression::Zstd) if self.is_legacy() => Err(self.unknown_codec(id)),
            Some(compression) => Ok(compression),
            None => Err(self.unknown_codec(id)),
        }
    }

    #[cold]
    fn unknown_codec(&self, id: u8) -> Error {
        let (at, last) = if self.is_legacy() {
            (layout::LEGACY_ATTRIBUTES, "3 (lz4)")
        } else {
            (layout::ATTRIBUTES, "4 (zstd)")
        };
        let message = format!("expected a compression from 0 (none) to {last}, found {id}");
        malformed(message, self.position.wrapping_add(at)).in_field("attributes")
    }

    /// Who chose the timestamps.
    #[inline]
    pub fn timestamp_type(&self) -> TimestampType {
        match (
            self.magic(),
            self.attributes() & layout::LOG_APPEND_TIME_BIT,
        ) {
            (0, _) => TimestampType::None,
            (_, 0) => TimestampType::CreateTime,
            _ => TimestampType::LogAppendTime,
        }
    }

    /// Whether the batch belongs to a transaction. Markers do.
    #[inline]
    pub fn is_transactional(&self) -> bool {
        self.has(layout::TRANSACTIONAL_BIT)
    }

    /// Whether the batch holds control records, which a consumer never delivers.
    #[inline]
    pub fn is_control(&self) -> bool {
        self.has(layout::CONTROL_BIT)
    }

    /// When the cleaner may remove the batch's tombstones or marker, if it has decided.
    #[inline]
    pub fn delete_horizon(&self) -> Option<i64> {
        self.has(layout::DELETE_HORIZON_BIT)
            .then(|| self.base_timestamp())
    }

    /// What the records' timestamp deltas add to: the first timestamp, or the delete horizon.
    #[inline]
    pub fn base_timestamp(&self) -> i64 {
        self.field(layout::BASE_TIMESTAMP)
            .map_or_else(|| self.max_timestamp(), i64::from_be_bytes)
    }

    /// The latest timestamp, or the time of the append under `LogAppendTime`.
    #[inline]
    pub fn max_timestamp(&self) -> i64 {
        match self.magic() {
            0 => -1,
            1 => i64::from_be_bytes(get(self.bytes, layout::LEGACY_TIMESTAMP)),
            _ => i64::from_be_bytes(get(self.bytes, layout::MAX_TIMESTAMP)),
        }
    }

    /// The idempotent or transactional producer's id, or -1.
    #[inline]
    pub fn producer_id(&self) -> i64 {
        self.field(layout::PRODUCER_ID)
            .map_or(-1, i64::from_be_bytes)
    }

    /// The producer's epoch, or -1.
    #[inline]
    pub fn producer_epoch(&self) -> i16 {
        self.field(layout::PRODUCER_EPOCH)
            .map_or(-1, i16::from_be_bytes)
    }

    /// The sequence number of the base offset, or -1.
    #[inline]
    pub fn base_sequence(&self) -> i32 {
        self.field(layout::BASE_SEQUENCE)
            .map_or(-1, i32::from_be_bytes)
    }

    /// The sequence number of the last offset, or -1.
    #[inline]
    pub fn last_sequence(&self) -> i32 {
        self.sequence_at(self.last_offset_delta())
    }

    /// The sequence number of one of this batch's records, or -1.
    #[inline]
    pub fn sequence_of(&self, record: &Record<'_>) -> i32 {
        self.sequence_at(record.offset.wrapping_sub(self.base_offset()) as i32)
    }

    fn sequence_at(&self, delta: i32) -> i32 {
        match self.base_sequence() {
            ..0 => -1,
            // Sequences wrap from the largest int32 to 0.
            base => base.wrapping_add(delta) & i32::MAX,
        }
    }

    /// How many records the batch claims. A compressed magic 0 or 1 wrapper does not say.
    #[inline]
    pub fn record_count(&self) -> Option<i32> {
        match self.field(layout::RECORD_COUNT) {
            Some(count) => Some(i32::from_be_bytes(count)),
            None => (self.attributes() & layout::CODEC_BITS == 0).then_some(1),
        }
    }

    /// The records as stored, compressed or not. An uncompressed magic 0 or 1 message is its own
    /// only record, so its payload is all of it.
    #[inline]
    pub fn payload(&self) -> Result<&'a [u8]> {
        if !self.is_legacy() {
            Ok(self.tail(HEADER_SIZE))
        } else if self.compression()? == Compression::None {
            Ok(self.bytes)
        } else {
            legacy::wrapped_bytes(self, &mut |_| {})
        }
    }

    /// The records, without checking the batch's CRC.
    ///
    /// `scratch` is emptied. A compressed batch is then decompressed into it, up to
    /// [`Limits::max_batch_bytes`]; any other batch is read in place.
    #[inline]
    pub fn records<'s>(&self, scratch: &'s mut Vec<u8>, limits: &Limits) -> Result<Records<'s>>
    where
        'a: 's,
    {
        scratch.clear();
        Records::open(self, scratch, limits.max_batch_bytes)
    }

    /// What a control batch's first record says. `None` for a data batch, and for a control batch
    /// that compaction has emptied.
    pub fn control(&self, limits: &Limits) -> Result<Option<Control>> {
        if !self.is_control() {
            return Ok(None);
        }
        let mut scratch = Vec::new();
        let mut records = self.records(&mut scratch, limits)?;
        let first = records.next().transpose()?;
        first.map(|record| records.control_of(&record)).transpose()
    }

    /// The options that build a batch with this header, to rewrite it with fewer or other records.
    pub fn options(&self) -> Result<BatchOptions> {
        Ok(BatchOptions {
            base_offset: self.base_offset(),
            partition_leader_epoch: self.partition_leader_epoch(),
            compression: self.compression()?,
            timestamp_type: self.timestamp_type(),
            is_transactional: self.is_transactional(),
            is_control: self.is_control(),
            producer_id: self.producer_id(),
            producer_epoch: self.producer_epoch(),
            base_sequence: self.base_sequence(),
            delete_horizon: self.delete_horizon(),
            base_timestamp: Some(self.base_timestamp()),
            max_timestamp: Some(self.max_timestamp()),
            last_offset_delta: Some(self.last_offset_delta()),
            unused_attributes: self.unused_attributes(),
        })
    }

    #[inline]
    pub(super) fn is_legacy(&self) -> bool {
        self.magic() < 2
    }

    #[inline]
    fn crc_position(&self) -> usize {
        if self.is_legacy() {
            layout::LEGACY_CRC
        } else {
            layout::CRC
        }
    }

    #[inline]
    fn tail(&self, from: usize) -> &'a [u8] {
        self.bytes.get(from..).unwrap_or_default()
    }

    /// A field that only magic 2 has.
    #[inline]
    fn field<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        let header = self.bytes.first_chunk::<HEADER_SIZE>()?;
        (header[layout::MAGIC] == 2).then(|| get(header, at))
    }

    #[inline]
    fn has(&self, bit: i16) -> bool {
        !self.is_legacy() && self.attributes() & bit != 0
    }
}

impl fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("position", &self.position)
            .field("size", &self.size())
            .field("magic", &self.magic())
            .field("offsets", &(self.base_offset()..=self.last_offset()))
            .field("attributes", &self.attributes())
            .field("producer_id", &self.producer_id())
            .finish_non_exhaustive()
    }
}

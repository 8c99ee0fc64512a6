//! Writes magic 2 batches.

use super::layout::{self, HEADER_SIZE, SIZE_PREFIX, set};
use super::{Compression, Header, Record, TimestampType};
use crate::wire::{Writer, varlong_len};
use crate::{Error, ErrorKind, Result, crc};
use alloc::{format, string::String, vec::Vec};

const MAX_BATCH_SIZE: u64 = i32::MAX as u64;
/// Room is zeroed this far ahead: seldom, but while it can stay in the cache.
const GROWTH_BYTES: usize = 8192;

/// The header of a batch to build. The default is a plain producer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchOptions {
    /// Producers send 0, and the broker assigns the real one.
    pub base_offset: i64,
    /// Producers send -1, the default.
    pub partition_leader_epoch: i32,
    /// How to compress the records.
    pub compression: Compression,
    /// Under `LogAppendTime`, readers see `max_timestamp` on every record.
    pub timestamp_type: TimestampType,
    /// Whether the batch belongs to a transaction.
    pub is_transactional: bool,
    /// Whether the records are control records. [`Marker`](super::Marker) builds the usual ones.
    pub is_control: bool,
    /// From InitProducerId. Default: -1.
    pub producer_id: i64,
    /// From InitProducerId. Default: -1.
    pub producer_epoch: i16,
    /// The sequence number of the base offset. Default: -1.
    pub base_sequence: i32,
    /// The cleaner's deadline for tombstones and markers. It takes the base timestamp's place.
    pub delete_horizon: Option<i64>,
    /// Default: the first record's timestamp.
    pub base_timestamp: Option<i64>,
    /// Default: the latest record's timestamp.
    pub max_timestamp: Option<i64>,
    /// Default: the last record's. A compacted or emptied batch keeps its original one.
    pub last_offset_delta: Option<i32>,
    /// Attribute bits 7 to 15, to which Kafka gives no meaning yet. Lower bits are ignored.
    pub unused_attributes: i16,
}

impl Default for BatchOptions {
    fn default() -> Self {
        Self {
            base_offset: 0,
            partition_leader_epoch: -1,
            compression: Compression::None,
            timestamp_type: TimestampType::CreateTime,
            is_transactional: false,
            is_control: false,
            producer_id: -1,
            producer_epoch: -1,
            base_sequence: -1,
            delete_horizon: None,
            base_timestamp: None,
            max_timestamp: None,
            last_offset_delta: None,
            unused_attributes: 0,
        }
    }
}

impl BatchOptions {
    fn attributes(&self) -> i16 {
        let bit = |is_set: bool, bit: i16| if is_set { bit } else { 0 };
        let is_append_time = self.timestamp_type == TimestampType::LogAppendTime;
        i16::from(self.compression.id())
            | bit(is_append_time, layout::LOG_APPEND_TIME_BIT)
            | bit(self.is_transactional, layout::TRANSACTIONAL_BIT)
            | bit(self.is_control, layout::CONTROL_BIT)
            | bit(self.delete_horizon.is_some(), layout::DELETE_HORIZON_BIT)
            | self.unused_attributes & layout::UNUSED_BITS
    }
}

/// A record to add to a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NewRecord<'a> {
    /// Default: the offset after the previous record's. Set it to leave a gap, as compaction does.
    pub offset: Option<i64>,
    /// Milliseconds since 1970, or -1 for none.
    pub timestamp: i64,
    /// The key, or null.
    pub key: Option<&'a [u8]>,
    /// The value, or null for a tombstone.
    pub value: Option<&'a [u8]>,
    /// The headers, in order. Keys may repeat.
    pub headers: &'a [Header<'a>],
}

/// Builds one magic 2 batch.
///
/// It refuses what the format cannot express. It does not apply a broker's rules, such as that a
/// transactional batch needs a producer id, so it can build the batches that test them.
///
/// ```
/// use kafka_xray_codec::records::{Batch, BatchBuilder, BatchOptions, Header, NewRecord};
///
/// let mut builder = BatchBuilder::new(BatchOptions {
///     is_transactional: true,
///     producer_id: 7,
///     producer_epoch: 0,
///     base_sequence: 0,
///     ..Default::default()
/// });
/// builder.push(NewRecord {
///     timestamp: 1_700_000_000_000,
///     key: Some(b"order-1"),
///     value: Some(b"paid"),
///     headers: &[Header { key: b"source", value: Some(b"checkout") }],
///     ..Default::default()
/// })?;
/// let bytes = builder.finish()?;
///
/// assert!(Batch::parse(&bytes)?.is_transactional());
/// # Ok::<(), kafka_xray_codec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BatchBuilder {
    options: BatchOptions,
    /// Room for the header, then the uncompressed records, then what is left of an earlier use.
    bytes: Vec<u8>,
    size: usize,
    count: usize,
    last_delta: i32,
    base_timestamp: Option<i64>,
    max_timestamp: i64,
}

impl BatchBuilder {
    /// Starts an empty batch.
    pub fn new(options: BatchOptions) -> Self {
        Self::with_buffer(options, Vec::new())
    }

    /// Starts an empty batch in `buffer`'s memory, so that a loop need not allocate.
    pub fn with_buffer(options: BatchOptions, mut buffer: Vec<u8>) -> Self {
        buffer.resize(buffer.len().max(HEADER_SIZE), 0);
        Self {
            options,
            bytes: buffer,
            size: HEADER_SIZE,
            count: 0,
            last_delta: -1,
            base_timestamp: options.delete_horizon.or(options.base_timestamp),
            max_timestamp: -1,
        }
    }

    /// How many records have been added.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether no record has been added.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The size of the batch so far, before compression.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds a record. Offsets must rise. A refused record leaves the batch as it was.
    #[inline]
    pub fn push(&mut self, record: NewRecord<'_>) -> Result<()> {
        self.append(&record, record.headers.iter().copied())
    }

    /// Adds a record read from another batch, with its offset and its own timestamp.
    pub fn push_record(&mut self, record: &Record<'_>) -> Result<()> {
        let fields = NewRecord {
            offset: Some(record.offset),
            timestamp: record.create_time(),
            key: record.key,
            value: record.value,
            headers: &[],
        };
        self.append(&fields, record.headers)
    }

    #[inline]
    fn append<'h>(
        &mut self,
        record: &NewRecord<'_>,
        headers: impl ExactSizeIterator<Item = Header<'h>> + Clone,
    ) -> Result<()> {
        let offset_delta = self.offset_delta(record.offset)?;
        let base_timestamp = self.base_timestamp.unwrap_or(record.timestamp);
        let timestamp_delta = record.timestamp.wrapping_sub(base_timestamp);
        let numbers = varlong_len(timestamp_delta)
            + varlong_len(offset_delta.into())
            + varlong_len(headers.len() as i64);
        let header_bytes = (headers.clone())
            .map(|header| sized_len(Some(header.key)) + sized_len(header.value))
            .sum::<u64>();
        let length =
            1 + numbers as u64 + sized_len(record.key) + sized_len(record.value) + header_bytes;
        let end = self.size as u64 + varlong_len(length as i64) as u64 + length;
        if end > self.bytes.len() as u64 {
            self.grow(end)?;
        }

        let mut out = Writer::new(&mut self.bytes[self.size..]);
        out.varlong(length as i64);
        out.byte(0); // Attributes: none are defined.
        out.varlong(timestamp_delta);
        out.varlong(offset_delta.into());
        put_sized(&mut out, record.key);
        put_sized(&mut out, record.value);
        out.varlong(headers.len() as i64);
        for header in headers {
            put_sized(&mut out, Some(header.key));
            put_sized(&mut out, header.value);
        }
        self.size = end as usize;
        self.count += 1;
        self.last_delta = offset_delta;
        self.base_timestamp = Some(base_timestamp);
        self.max_timestamp = self.max_timestamp.max(record.timestamp);
        Ok(())
    }

    #[inline(never)]
    fn grow(&mut self, size: u64) -> Result<()> {
        let more = (size as usize).wrapping_sub(self.bytes.len());
        if size > MAX_BATCH_SIZE || self.bytes.try_reserve(more).is_err() {
            return Err(self.in_next_record(too_large()));
        }
        let ahead = (size as usize + GROWTH_BYTES).min(MAX_BATCH_SIZE as usize);
        self.bytes.resize(ahead.min(self.bytes.capacity()), 0);
        Ok(())
    }

    #[inline]
    fn offset_delta(&self, offset: Option<i64>) -> Result<i32> {
        let least = i64::from(self.last_delta) + 1;
        let delta = offset.map_or(least, |offset| {
            offset.wrapping_sub(self.options.base_offset)
        });
        match i32::try_from(delta) {
            Ok(fitting) if delta >= least => Ok(fitting),
            _ => Err(self.bad_offset(delta)),
        }
    }

    #[cold]
    fn bad_offset(&self, delta: i64) -> Error {
        let offset = |delta: i64| self.options.base_offset.wrapping_add(delta);
        let message = format!(
            "expected an offset from {} to {}, found {}: offsets start at the base offset and rise",
            offset(i64::from(self.last_delta) + 1),
            offset(i32::MAX.into()),
            offset(delta)
        );
        self.in_next_record(invalid(message).in_field("offset"))
    }

    #[cold]
    fn in_next_record(&self, error: Error) -> Error {
        error.in_element(self.count).in_field("records")
    }

    /// Compresses the records, then writes the header and its CRC.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.bytes.truncate(self.size);
        let last_delta = (self.options.last_offset_delta).unwrap_or(self.last_delta.max(0));
        if last_delta < self.last_delta {
            let last = (self.options.base_offset).wrapping_add(self.last_delta.into());
            let message = format!("the batch cannot end before offset {last}, its last record's");
            return Err(invalid(message).in_field("lastOffset"));
        }
        if self.options.compression != Compression::None {
            let (header, records) = self.bytes.split_at(HEADER_SIZE);
            let mut compressed = header.to_vec();
            (self.options.compression).compress(records, &mut compressed)?;
            self.bytes = compressed;
        }
        if self.bytes.len() as u64 > MAX_BATCH_SIZE {
            return Err(too_large());
        }
        self.write_header(last_delta);
        Ok(self.bytes)
    }

    fn write_header(&mut self, last_delta: i32) {
        let (options, out) = (&self.options, self.bytes.as_mut_slice());
        let length = (out.len() - SIZE_PREFIX) as i32;
        let epoch = options.partition_leader_epoch;
        let base_timestamp = self.base_timestamp.unwrap_or(-1);
        let max_timestamp = options.max_timestamp.unwrap_or(self.max_timestamp);
        set(out, layout::BASE_OFFSET, options.base_offset.to_be_bytes());
        set(out, layout::LENGTH, length.to_be_bytes());
        set(out, layout::LEADER_EPOCH, epoch.to_be_bytes());
        set(out, layout::MAGIC, [2]);
        set(out, layout::ATTRIBUTES, options.attributes().to_be_bytes());
        set(out, layout::LAST_OFFSET_DELTA, last_delta.to_be_bytes());
        set(out, layout::BASE_TIMESTAMP, base_timestamp.to_be_bytes());
        set(out, layout::MAX_TIMESTAMP, max_timestamp.to_be_bytes());
        set(out, layout::PRODUCER_ID, options.producer_id.to_be_bytes());
        set(
            out,
            layout::PRODUCER_EPOCH,
            options.producer_epoch.to_be_bytes(),
        );
        set(
            out,
            layout::BASE_SEQUENCE,
            options.base_sequence.to_be_bytes(),
        );
        set(out, layout::RECORD_COUNT, (self.count as i32).to_be_bytes());
        let crc = crc::crc32c(&out[layout::ATTRIBUTES..]);
        set(out, layout::CRC, crc.to_be_bytes());
    }
}

#[inline]
fn sized_len(bytes: Option<&[u8]>) -> u64 {
    bytes.map_or(1, |bytes| {
        varlong_len(bytes.len() as i64) as u64 + bytes.len() as u64
    })
}

#[inline(always)]
fn put_sized(out: &mut Writer<'_>, bytes: Option<&[u8]>) {
    out.varlong(bytes.map_or(-1, |bytes| bytes.len() as i64));
    out.bytes(bytes.unwrap_or_default());
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidValue, message)
}

#[cold]
fn too_large() -> Error {
    let message = "the batch is too large: it must fit in memory and in 2 GiB";
    Error::new(ErrorKind::LimitExceeded, message)
}

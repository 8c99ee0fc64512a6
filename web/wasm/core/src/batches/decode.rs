//! Indexes batches: says where each key and value lies, and copies none of them.

use super::{CONTROL, DECOMPRESSED, DELETE_HORIZON, TRANSACTIONAL};
use super::{Workspace, address, with_workspace};
use kafka_xray_codec::records::{
    Batch, Batches, Compression, End, Header, Record, Records, SIZE_PREFIX, TimestampType,
};
use kafka_xray_codec::{Error, ErrorKind, Result};
use kafka_xray_wasm_support::Thrown;
use wasm_bindgen::prelude::*;

/// A step ends once it has decompressed this much, so that memory stays small and in the cache.
const DECOMPRESSED_PER_STEP: usize = 64 * 1024;

/// Why a step ended.
enum Stop {
    Complete,
    PartialBatch,
    ZeroTail,
    Paused,
}

#[repr(C)]
struct BatchRow {
    base_offset: i64,
    last_offset: i64,
    base_timestamp: i64,
    max_timestamp: i64,
    producer_id: i64,
    position: u32,
    size: u32,
    partition_leader_epoch: i32,
    magic: i32,
    crc: u32,
    compression: i32,
    timestamp_type: i32,
    flags: i32,
    producer_epoch: i32,
    base_sequence: i32,
    record_count: u32,
    unused_attributes: i32,
}

/// A start and a length, which is -1 for null.
type Span = [i32; 2];

#[repr(C)]
struct RecordRow {
    offset: i64,
    timestamp: i64,
    key: Span,
    value: Span,
    first_header: u32,
    header_count: u32,
}

/// A header, or one of the rows before a record's headers: its own timestamp under
/// `LogAppendTime`, then what a control record says.
#[repr(C, align(8))]
struct DetailRow(Span, Span);

#[derive(Default)]
pub(super) struct Index {
    batches: Vec<BatchRow>,
    records: Vec<RecordRow>,
    details: Vec<DetailRow>,
    decompressed: Vec<u8>,
    call: Call,
}

/// What lasts over all the steps of one `decodeBatches` call.
#[derive(Default)]
struct Call {
    elements: usize,
    decompressed_bytes: usize,
    zeros_from: Option<usize>,
}

struct Bounds {
    batch_bytes: usize,
    decompressed_bytes: usize,
    elements: usize,
}

/// Indexes the staged bytes between `from` and `to`, which lie at `position` in the caller's input.
/// Position 0 starts a new call. Gives the address of the answer.
#[wasm_bindgen]
pub fn index_batches(
    from: usize,
    to: usize,
    position: usize,
    max_batch_bytes: usize,
    max_decompressed_bytes: usize,
    max_elements: usize,
) -> Result<u32, Thrown> {
    let bounds = Bounds {
        batch_bytes: max_batch_bytes,
        decompressed_bytes: max_decompressed_bytes,
        elements: max_elements,
    };
    with_workspace(
        |Workspace {
             staging,
             index,
             answer,
             ..
         }| {
            let (stop, read, missing) = index.step(&staging[from..to], position, &bounds)?;
            *answer = [
                stop as u32,
                read as u32,
                missing as u32,
                address(&index.batches),
                index.batches.len() as u32,
                address(&index.records),
                index.records.len() as u32,
                address(&index.details),
                index.details.len() as u32,
                address(&index.decompressed),
                index.decompressed.len() as u32,
            ];
            Ok(address(answer))
        },
    )
}

impl Index {
    /// Gives why it stopped, the bytes of whole batches read, and the bytes a partial one lacks.
    fn step(
        &mut self,
        input: &[u8],
        position: usize,
        bounds: &Bounds,
    ) -> Result<(Stop, usize, usize)> {
        self.batches.clear();
        self.records.clear();
        self.details.clear();
        self.decompressed.clear();
        if position == 0 {
            self.call = Call::default();
        }
        if let Some(start) = self.call.zeros_from {
            if input.iter().any(|&byte| byte != 0) {
                // The zeros were no tail after all, but a batch of length 0.
                Batch::parse_at(&[0; SIZE_PREFIX], start)?;
            }
            return Ok((Stop::ZeroTail, 0, 0));
        }
        let mut batches = Batches::starting_at(input, position);
        while self.decompressed.len() < DECOMPRESSED_PER_STEP {
            let Some(batch) = batches.next() else { break };
            self.add_batch(&batch?, input, bounds)?;
        }
        let (stop, missing) = match batches.end() {
            None => (Stop::Paused, 0),
            Some(End::PartialBatch { missing }) => (Stop::PartialBatch, missing),
            Some(End::ZeroTail) => {
                self.call.zeros_from = Some(batches.position());
                (Stop::ZeroTail, 0)
            }
            Some(_) => (Stop::Complete, 0),
        };
        Ok((stop, batches.position() - position, missing))
    }

    fn add_batch(&mut self, batch: &Batch<'_>, input: &[u8], bounds: &Bounds) -> Result<()> {
        batch.verify_crc()?;
        let compression = batch.compression()?;
        let budget = match compression {
            Compression::None => usize::MAX,
            _ => bounds.decompressed_bytes - self.call.decompressed_bytes,
        };
        let earlier = self.decompressed.len();
        let records = Records::open(
            batch,
            &mut self.decompressed,
            budget.min(bounds.batch_bytes),
        )
        .map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded if budget < bounds.batch_bytes => over_budget(
                batch,
                bounds.decompressed_bytes,
                "bytes once decompressed, the limit (maxDecompressedBytes)",
            ),
            _ => error,
        })?;
        let mut row = batch_row(batch, compression);
        let mut origin = address(input);
        if records.is_decompressed() {
            self.call.decompressed_bytes += records.buffer().len();
            origin = address(records.buffer()) - earlier as u32;
            row.flags |= DECOMPRESSED;
        }

        let first = self.records.len();
        let mut tables = Tables {
            records: &mut self.records,
            details: &mut self.details,
            origin: Origin(origin),
        };
        let allowance = bounds.elements - self.call.elements;
        let Some(elements) = tables.add_records(batch, records, allowance)? else {
            let what = "batches, records and headers, the limit (maxElements)";
            return Err(over_budget(batch, bounds.elements, what));
        };
        self.call.elements += elements;

        let added = &self.records[first..];
        row.record_count = added.len() as u32;
        if let (0 | 1, Some(first), Some(last)) = (batch.magic(), added.first(), added.last()) {
            (row.base_offset, row.last_offset) = (first.offset, last.offset);
        }
        self.batches.push(row);
        Ok(())
    }
}

struct Tables<'a> {
    records: &'a mut Vec<RecordRow>,
    details: &'a mut Vec<DetailRow>,
    origin: Origin,
}

impl Tables<'_> {
    /// Gives the number of elements in the batch, or `None` if they exceed `allowance`.
    fn add_records(
        &mut self,
        batch: &Batch<'_>,
        mut records: Records<'_>,
        allowance: usize,
    ) -> Result<Option<usize>> {
        let is_append_time = batch.timestamp_type() == TimestampType::LogAppendTime;
        let is_control = batch.is_control();
        let first = (self.records.len(), self.details.len());
        let mut elements = 1;
        // Each element takes a byte, so a batch this small cannot pass the limit.
        if records.buffer().len() < allowance && !is_append_time && !is_control {
            self.add_plain_records(&mut records);
            elements += (self.records.len() - first.0) + (self.details.len() - first.1);
        }
        while let Some(record) = records.next() {
            let record = record?;
            elements += 1 + record.headers.len();
            if elements > allowance {
                break;
            }
            if is_append_time {
                let time = record.create_time();
                self.details
                    .push(DetailRow([time as i32, (time >> 32) as i32], [0; 2]));
            }
            if is_control {
                let control = records.control_of(&record)?;
                let epoch = control.coordinator_epoch.map_or([0; 2], |epoch| [1, epoch]);
                self.details.push(DetailRow(
                    [control.kind.0.into(), control.version.into()],
                    epoch,
                ));
            }
            let origin = self.origin;
            self.records
                .push(origin.record_row(&record, self.details.len()));
            self.details
                .extend(record.headers.map(|header| origin.header_row(header)));
        }
        Ok(Some(elements).filter(|&elements| elements <= allowance))
    }

    /// The usual case, in a loop of its own so that nothing else competes for registers.
    #[inline(never)]
    fn add_plain_records(&mut self, records: &mut Records<'_>) {
        let (origin, mut local) = (self.origin, records.clone());
        while let Some(record) =
            local.next_if_plain(|header| self.details.push(origin.header_row(header)))
        {
            let first_header = self.details.len() - record.headers.len();
            self.records.push(origin.record_row(&record, first_header));
        }
        *records = local;
    }
}

/// The address that spans count from.
#[derive(Clone, Copy)]
struct Origin(u32);

impl Origin {
    #[inline(always)]
    fn span(self, bytes: Option<&[u8]>) -> Span {
        bytes.map_or([0, -1], |bytes| {
            [(address(bytes) - self.0) as i32, bytes.len() as i32]
        })
    }

    #[inline(always)]
    fn record_row(self, record: &Record<'_>, first_header: usize) -> RecordRow {
        RecordRow {
            offset: record.offset,
            timestamp: record.timestamp,
            key: self.span(record.key),
            value: self.span(record.value),
            first_header: first_header as u32,
            header_count: record.headers.len() as u32,
        }
    }

    #[inline(always)]
    fn header_row(self, header: Header<'_>) -> DetailRow {
        DetailRow(self.span(Some(header.key)), self.span(header.value))
    }
}

fn batch_row(batch: &Batch<'_>, compression: Compression) -> BatchRow {
    let flag = |is_set: bool, flag: i32| if is_set { flag } else { 0 };
    BatchRow {
        base_offset: batch.base_offset(),
        last_offset: batch.last_offset(),
        base_timestamp: batch.base_timestamp(),
        max_timestamp: batch.max_timestamp(),
        producer_id: batch.producer_id(),
        position: batch.position() as u32,
        size: batch.size() as u32,
        partition_leader_epoch: batch.partition_leader_epoch(),
        magic: batch.magic().into(),
        crc: batch.crc(),
        compression: compression.id().into(),
        timestamp_type: batch.timestamp_type() as i32,
        flags: flag(batch.is_transactional(), TRANSACTIONAL)
            | flag(batch.is_control(), CONTROL)
            | flag(batch.delete_horizon().is_some(), DELETE_HORIZON),
        producer_epoch: batch.producer_epoch().into(),
        base_sequence: batch.base_sequence(),
        record_count: 0,
        unused_attributes: batch.unused_attributes().into(),
    }
}

#[cold]
fn over_budget(batch: &Batch<'_>, limit: usize, what: &str) -> Error {
    let message = format!(
        "the input holds more than {limit} {what}: decode it in pieces, or raise the limit"
    );
    Error::new(ErrorKind::LimitExceeded, message).at(batch.position())
}

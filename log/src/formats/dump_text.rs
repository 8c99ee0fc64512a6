//! The text that `kafka-dump-log.sh` prints, as it survives being pasted into a ticket.

use super::{dump_fields::Fields, dump_state};
use crate::{
    EndedTransaction, Status,
    batch::{BatchHead, Role},
    limits::{COSTLY_LINE, DUMP_LINES, exceeded},
};
use kafka_xray_codec::{
    Bytes, Result, messages::producer_snapshot::ProducerEntry, records::Compression,
};
use memchr::{memchr, memchr2, memchr2_iter, memmem};

/// Of a batch or a marker, with room for quote marks.
const LONGEST_LINE: usize = 1024;

/// What follows one "Dumping" line.
#[derive(Default)]
pub(crate) struct DumpedFile {
    pub path: Option<String>,
    pub batches: Vec<DumpedBatch>,
    pub aborts: Vec<EndedTransaction>,
    pub producers: Vec<ProducerEntry>,
    /// Lines that start like a batch, but cannot be read as one.
    pub broken: Vec<kafka_xray_codec::Error>,
}

pub(crate) struct DumpedBatch {
    pub head: BatchHead,
    pub is_valid: bool,
    /// Empty unless the dump was made with `--deep-iteration`.
    pub records: Vec<DumpedRecord>,
}

pub(crate) struct DumpedRecord {
    pub offset: i64,
    pub timestamp: i64,
    pub key: Option<Bytes>,
    pub value: Option<Bytes>,
    /// Separated by commas. A dump never shows their values.
    pub header_keys: Bytes,
    /// Whether the dump leaves out or alters any of the record's bytes.
    pub is_partial: bool,
}

/// Whether the start of a file looks like a dump.
pub(crate) fn recognises(text: &[u8]) -> bool {
    let head = text.get(..64).unwrap_or(text);
    let starts_dump = |line: &[u8]| {
        let line = unquoted(line);
        line.starts_with(b"Log starting offset: ") || is_batch(line)
    };
    !head.contains(&0) && text.split(|byte| b"\r\n".contains(byte)).any(starts_dump)
}

/// `lines` counts those kept, over all the dumps of one input.
pub(crate) fn parse(text: &Bytes, lines: &mut usize) -> Result<Vec<DumpedFile>> {
    let mut done = Vec::new();
    let mut file = DumpedFile::default();
    let mut position = 0;
    let mut in_batch = false;
    while let Some(rest) = text.get(position..).filter(|rest| !rest.is_empty()) {
        let mut length = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = unquoted(rest.get(..length).unwrap_or_default());
        if let Some(path) = line.strip_prefix(b"Dumping ") {
            *lines += COSTLY_LINE;
            done.push(std::mem::take(&mut file));
            file.path = Some(String::from_utf8_lossy(path.trim_ascii()).into());
        } else if is_batch(line) {
            length = unwrapped(rest, length, "isvalid");
            let batch = batch(text, unquoted(rest.get(..length).unwrap_or_default()));
            in_batch = batch.is_ok();
            *lines += if in_batch { 1 } else { COSTLY_LINE };
            match batch {
                Ok(batch) => file.batches.push(batch),
                Err(error) => file.broken.push(error.at(position)),
            }
        } else if record_line(line).is_some() {
            *lines += 1;
            if let Some(batch) = file.batches.last_mut().filter(|_| in_batch) {
                if batch.head.marker().is_some() {
                    length = unwrapped(rest, length, "coordinatorEpoch");
                }
                let (line, following) = rest.split_at(length);
                let line = record_line(unquoted(line)).unwrap_or_default();
                length += add_record(batch, text, line, following).unwrap_or(0);
            }
        } else if line.starts_with(b"version: ") {
            *lines += 1;
            file.aborts.extend(abort(&Fields::of(line)));
        } else if line.starts_with(b"producerId: ") {
            *lines += 1;
            file.producers.extend(producer(&Fields::of(line)));
        }
        if *lines > DUMP_LINES {
            return Err(exceeded(
                DUMP_LINES,
                "lines of dump; give the segments themselves",
            ));
        }
        position += length + 1;
    }
    done.push(file);
    Ok(done)
}

/// Where a line ends that mail may have wrapped between words, given the name of its last field.
fn unwrapped(rest: &[u8], length: usize, last_field: &str) -> usize {
    let is_whole = |fields: &Fields| fields.get::<String>(last_field).is_some();
    let line = rest.get(..length).unwrap_or_default();
    let label = memmem::find(line, last_field.as_bytes());
    if label.is_some_and(|at| at + last_field.len() + 2 < line.trim_ascii_end().len()) {
        return length;
    }
    let nearby = rest.get(..LONGEST_LINE).unwrap_or(rest);
    let next_batch = nearby
        .get(length..)
        .and_then(|it| memmem::find(it, b"baseOffset:"));
    let nearby = next_batch
        .and_then(|at| nearby.get(..length + at))
        .unwrap_or(nearby);
    let ends = memchr2_iter(b'\n', b'\r', nearby)
        .chain([nearby.len()])
        .take(16);
    let mut joined = ends.map(|end| (end, Fields::of(nearby.get(..end).unwrap_or_default())));
    let found = joined.find(|(_, fields)| is_whole(fields));
    found
        .filter(|(_, fields)| fields.is_regular())
        .map_or(length, |(end, _)| end.max(length))
}

/// Drops the indentation and quote marks that mail and tickets add.
fn unquoted(line: &[u8]) -> &[u8] {
    let marks = line
        .iter()
        .take_while(|byte| b" \t>".contains(byte))
        .count();
    line.get(marks..).unwrap_or_default()
}

fn is_batch(line: &[u8]) -> bool {
    // Batches of magic 0 and 1 start with "offset", as all records did before Kafka 2.1.
    line.starts_with(b"baseOffset:")
        || (line.starts_with(b"offset:") && memmem::find(line, b" magic: ").is_some())
}

fn record_line(line: &[u8]) -> Option<&[u8]> {
    let line = unquoted(line.strip_prefix(b"|")?);
    line.starts_with(b"offset:").then_some(line)
}

fn batch(text: &Bytes, line: &[u8]) -> Result<DumpedBatch> {
    let fields = Fields::of(line);
    let is_modern = line.starts_with(b"baseOffset:");
    let (base_offset, last_offset): (i64, i64) = if is_modern {
        (fields.require("baseOffset")?, fields.require("lastOffset")?)
    } else {
        (fields.require("offset")?, fields.require("offset")?)
    };
    let (producer_id, is_transactional) = if is_modern {
        (
            fields.require("producerId")?,
            fields.require("isTransactional")?,
        )
    } else {
        (
            fields.get("producerId").unwrap_or(-1),
            fields.get("isTransactional") == Some(true),
        )
    };
    // People trim the rest, but a line that ends sooner could be a marker's.
    if fields.get::<u64>("position").is_none() {
        fields.require::<bool>("isControl")?;
    }
    let span = last_offset.saturating_sub(base_offset).saturating_add(1);
    let count = fields
        .get("count")
        .or(u32::try_from(span).ok())
        .unwrap_or(0);
    let role = match (fields.get("isControl") == Some(true), is_transactional) {
        (true, true) if count > 0 => Role::Marker(Status::Unknown),
        (true, _) => Role::Control,
        (false, true) => Role::Transactional,
        (false, false) => Role::Plain,
    };
    let compression = fields.get::<String>("compresscodec");
    let mut batch = DumpedBatch {
        head: BatchHead {
            position: fields.get("position").unwrap_or(0),
            size: fields.get("size").unwrap_or(0),
            base_offset,
            last_offset,
            count,
            producer_id,
            producer_epoch: fields.get("producerEpoch").unwrap_or(-1),
            timestamp: fields.timestamp(),
            compression: compression
                .and_then(|name| Compression::from_name(&name.to_ascii_lowercase()))
                .unwrap_or(Compression::None),
            role,
        },
        is_valid: fields.get("isvalid") != Some(false),
        records: Vec::new(),
    };
    if fields.get::<i32>("keysize").is_some() {
        add_record(&mut batch, text, line, &[]);
    }
    Ok(batch)
}

/// Returns how many bytes of `following` belong to a payload that holds line breaks.
fn add_record(
    batch: &mut DumpedBatch,
    text: &Bytes,
    line: &[u8],
    following: &[u8],
) -> Option<usize> {
    let fields = Fields::of(line);
    let offset = fields.get("offset")?;
    let head = &mut batch.head;
    // The line of a compressed magic 0 or 1 batch gives only its last offset.
    let is_wrapper = head.producer_id < 0 && head.compression != Compression::None;
    if is_wrapper && batch.records.is_empty() && offset < head.base_offset {
        head.base_offset = offset;
    }
    let is_next = batch.records.last().is_none_or(|last| last.offset < offset);
    if !is_next || offset < head.base_offset || offset > head.last_offset {
        return None;
    }
    if head.marker().is_some()
        || (head.role == Role::Transactional && fields.get::<i32>("magic").is_some())
    {
        match fields.get::<String>("endTxnMarker").as_deref() {
            Some("COMMIT") => head.role = Role::Marker(Status::Committed),
            Some("ABORT") => head.role = Role::Marker(Status::Aborted),
            _ => {}
        }
    }
    let (key_size, value_size) = (fields.get::<usize>("keySize"), fields.get("valueSize"));
    let (key, value) = split_contents(fields.contents, key_size);
    let value = value.map(|value| unpadded(value, value_size));
    let extra = value
        .zip(value_size)
        .map_or(0, |(value, size)| continuation(value, size, following));
    let owned = |part: &[u8], extra: usize| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        text.slice(start..start + part.len() + extra)
    };
    let header_keys = fields
        .header_keys()
        .map(|it| owned(it, 0))
        .unwrap_or_default();
    let (key, value) = (key.map(|it| owned(it, 0)), value.map(|it| owned(it, extra)));
    let stored = key
        .as_deref()
        .zip(value.as_deref())
        .and_then(|(key, value)| dump_state::stored(key, value));
    let (key, value) = stored.map_or((key, value), |(key, value)| (Some(key), value));
    let sizes = [&key, &value].map(|part| part.as_ref().map(Bytes::len));
    batch.records.push(DumpedRecord {
        offset,
        timestamp: fields.timestamp(),
        is_partial: sizes != [key_size, value_size] || !header_keys.is_empty(),
        key,
        value,
        header_keys,
    });
    head.count = head.count.max(batch.records.len() as u32);
    Some(extra)
}

fn split_contents(contents: &[u8], key_size: Option<usize>) -> (Option<&[u8]>, Option<&[u8]>) {
    const PAYLOAD: &[u8] = b" payload: ";
    let Some(rest) = contents.strip_prefix(b" key: ") else {
        return (None, contents.strip_prefix(PAYLOAD));
    };
    // The size settles where a key ends, unless a decoder rewrote it.
    let fits = |&size: &usize| {
        rest.get(size..)
            .is_some_and(|it| it.is_empty() || it.starts_with(PAYLOAD))
    };
    let end = key_size
        .filter(fits)
        .or_else(|| memmem::find(rest, PAYLOAD));
    let (key, rest) = rest.split_at(end.unwrap_or(rest.len()));
    (Some(key), rest.strip_prefix(PAYLOAD))
}

/// Drops the spaces or the colour code that a copy from a terminal leaves after a payload.
fn unpadded(value: &[u8], size: Option<usize>) -> &[u8] {
    match size.and_then(|size| value.split_at_checked(size)) {
        Some((value, padding))
            if padding.trim_ascii().is_empty() || padding.starts_with(b"\x1b[") =>
        {
            value
        }
        _ => value,
    }
}

fn continuation(value: &[u8], size: usize, following: &[u8]) -> usize {
    let missing = size.saturating_sub(value.len());
    let Some((more, after)) = following.split_at_checked(missing) else {
        return 0;
    };
    // A payload that was shortened by hand must not swallow the lines after it.
    let is_dump = |line| is_batch(unquoted(line)) || record_line(unquoted(line)).is_some();
    let ends_line = after
        .first()
        .is_none_or(|&byte| memchr(byte, b"\r\n").is_some());
    if ends_line && !more.split(|byte| b"\r\n".contains(byte)).any(is_dump) {
        missing
    } else {
        0
    }
}

fn abort(fields: &Fields) -> Option<EndedTransaction> {
    Some(EndedTransaction {
        producer_id: fields.get("producerId")?,
        first_offset: fields.get("firstOffset")?,
        marker_offset: fields.get("lastOffset")?,
        last_stable_offset: fields.get("lastStableOffset")?,
    })
}

fn producer(fields: &Fields) -> Option<ProducerEntry> {
    // Printed as "OptionalLong[5]" or "OptionalLong.empty", and once as "Some(5)" or "None".
    let first: String = fields.get("currentTxnFirstOffset")?;
    let first = first.trim_matches(|it: char| !it.is_ascii_digit());
    Some(ProducerEntry {
        producer_id: fields.get("producerId")?,
        epoch: fields.get("producerEpoch")?,
        last_offset: fields.get("lastOffset").unwrap_or(-1),
        timestamp: fields.get("lastTimestamp").unwrap_or(-1),
        current_txn_first_offset: first.parse().unwrap_or(-1),
        ..Default::default()
    })
}

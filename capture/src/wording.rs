//! Numbers and names in sentences.

use crate::limits::MAX_NAME_BYTES;
use crate::phrase::{Phrase, counting};
use kafka_xray_codec::{Str, crc::crc32c};
use std::borrow::Cow;

/// An id or name from the wire. One that is very long keeps its start, and a checksum of its end.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    if bytes.len() <= MAX_NAME_BYTES {
        // The strict check is much the faster on short text.
        return str::from_utf8(bytes)
            .map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    }
    let start = String::from_utf8_lossy(&bytes[..MAX_NAME_BYTES / 2]);
    let end = crc32c(&bytes[bytes.len() - MAX_NAME_BYTES..]);
    format!("{start}... ({} bytes, {end:08x})", bytes.len()).into()
}

pub(crate) fn named(name: &Str) -> String {
    text(name.as_bytes()).into_owned()
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    counting(count as i64, noun).worded()
}

pub(crate) fn duration(millis: f64) -> String {
    if millis < 1000.0 {
        format!("{} ms", millis.round() as u64)
    } else {
        let tenths = (millis / 100.0).round() as u64;
        format!("{}.{} s", tenths / 10, tenths % 10)
    }
}

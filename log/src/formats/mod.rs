//! The files that lie beside the segments.

pub(crate) mod checkpoints;
pub(crate) mod dump_fields;
mod dump_state;
pub(crate) mod dump_text;
pub(crate) mod indexes;
pub(crate) mod snapshot;

use kafka_xray_codec::{Error, ErrorKind};
use std::borrow::Cow;

pub(crate) fn malformed(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Malformed, message)
}

/// Text as UTF-8 without a byte order mark. Windows shells save redirected output as UTF-16.
pub(crate) fn utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (rest, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, rest @ ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => (rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => return Cow::Borrowed(rest),
    };
    let units = rest.as_chunks().0.iter().copied().map(unit);
    let text = char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER));
    Cow::Owned(text.collect::<String>().into_bytes())
}

//! One record, and how magic 2 stores it.

use super::fields::{Cursor, Observer, OnlyHeaders};
use core::{fmt, iter::FusedIterator, ops::Range};

/// One record, borrowed from its batch or from the decompressed bytes.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// Its offset in the partition.
    pub offset: i64,
    /// What a consumer sees, in milliseconds since 1970: the broker's time under `LogAppendTime`,
    /// otherwise the producer's. -1 if there is none.
    pub timestamp: i64,
    /// The key, which may be null.
    pub key: Option<&'a [u8]>,
    /// The value. Null is a tombstone.
    pub value: Option<&'a [u8]>,
    /// The headers, in order. Keys may repeat.
    pub headers: Headers<'a>,
    pub(super) create_time: i64,
    pub(super) attributes: i8,
    pub(super) start: usize,
    pub(super) end: usize,
}

impl<'a> Record<'a> {
    /// The record's bytes, with its length: positions in the input, or in
    /// [`Records::buffer`](super::Records::buffer) if the batch was compressed.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The timestamp that the record itself stores, even where `LogAppendTime` overrides it.
    #[inline]
    pub fn create_time(&self) -> i64 {
        self.create_time
    }

    /// The record's attribute byte. Magic 2 uses none of its bits.
    #[inline]
    pub fn attributes(&self) -> i8 {
        self.attributes
    }

    /// Reads the record that `bytes` start with, and gives the bytes after it.
    #[inline(always)]
    pub(super) fn read(
        bytes: &'a [u8],
        start: usize,
        bases: &Bases,
        observer: &mut impl Observer<'a>,
    ) -> Option<(Self, &'a [u8])> {
        let mut cursor = Cursor::new(bytes, start, observer);
        let length = cursor.count("length")?;
        let after = cursor.confine(length)?;
        let attributes = cursor.fixed("attributes", 1)? as i8;
        let timestamp_delta = cursor.varlong("timestampDelta")?;
        let offset_delta = cursor.small_varint("offsetDelta")?;
        let key = cursor.nullable_bytes(["keyLength", "key"], Cursor::small_varint)?;
        let value = cursor.nullable_bytes(["valueLength", "value"], Cursor::small_varint)?;
        let headers = Headers {
            count: cursor.count("headerCount")?,
            bytes: cursor.rest,
        };
        for index in 0..headers.count {
            let Some(header) = Header::read(&mut cursor) else {
                cursor.observer.fault_in_header(index);
                return None;
            };
            cursor.observer.header(header);
        }
        cursor.finish()?;

        let create_time = bases.timestamp.wrapping_add(timestamp_delta);
        let record = Self {
            offset: bases.offset.wrapping_add(offset_delta.into()),
            timestamp: bases.append_time.unwrap_or(create_time),
            key,
            value,
            headers,
            create_time,
            attributes,
            start,
            end: cursor.position(),
        };
        Some((record, after))
    }
}

/// What a record takes from its batch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bases {
    pub offset: i64,
    pub timestamp: i64,
    pub append_time: Option<i64>,
}

/// One header of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    /// The name. Clients write UTF-8, but nothing enforces that.
    pub key: &'a [u8],
    /// The value, which may be null.
    pub value: Option<&'a [u8]>,
}

impl<'a> Header<'a> {
    #[inline(always)]
    fn read(cursor: &mut Cursor<'a, '_, impl Observer<'a>>) -> Option<Self> {
        let key_length = cursor.count("headerKeyLength")?;
        Some(Self {
            key: cursor.bytes("headerKey", key_length)?,
            value: cursor
                .nullable_bytes(["headerValueLength", "headerValue"], Cursor::small_varint)?,
        })
    }
}

/// A record's headers. They were checked when the record was read.
#[derive(Clone, Copy, Default)]
pub struct Headers<'a> {
    bytes: &'a [u8],
    count: usize,
}

impl<'a> Iterator for Headers<'a> {
    type Item = Header<'a>;

    #[inline]
    fn next(&mut self) -> Option<Header<'a>> {
        self.count = self.count.checked_sub(1)?;
        let mut observer = OnlyHeaders(|_| {});
        let mut cursor = Cursor::new(self.bytes, 0, &mut observer);
        let header = Header::read(&mut cursor)?;
        self.bytes = cursor.rest;
        Some(header)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count, Some(self.count))
    }
}

impl ExactSizeIterator for Headers<'_> {}
impl FusedIterator for Headers<'_> {}

impl fmt::Debug for Headers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(*self).finish()
    }
}

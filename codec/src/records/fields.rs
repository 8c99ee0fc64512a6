//! Reads fields while telling an observer where each one lies.

use super::layout::HEADER_FIELDS;
use super::{Batch, Compression, Header, legacy, malformed};
use crate::{Error, Result};
use alloc::format;
use core::ops::Range;

/// One part of a batch header or a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field<'a> {
    /// Its name, such as `timestampDelta`.
    pub name: &'static str,
    /// Its bytes, counted as a record's are.
    pub range: Range<usize>,
    /// What it holds.
    pub value: FieldValue<'a>,
}

/// What a [`Field`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldValue<'a> {
    /// A number of any width.
    Int(i64),
    /// A key or a value.
    Bytes(&'a [u8]),
}

impl<'a> Batch<'a> {
    /// Reports each field that comes before the payload.
    #[doc(hidden)]
    pub fn header_fields(&self, mut observe: impl FnMut(Field<'a>)) -> Result<()> {
        if self.is_legacy() {
            if self.compression()? != Compression::None {
                legacy::wrapped_bytes(self, &mut observe)?;
            }
            return Ok(());
        }
        explained(&mut observe, |observer| {
            let mut cursor = Cursor::new(self.bytes(), self.position(), observer);
            HEADER_FIELDS
                .iter()
                .try_for_each(|&(name, size)| cursor.fixed(name, size).map(drop))
        })
    }
}

/// Watches a record being read. What it leaves undefined compiles to nothing, so the one parser
/// serves both the fast path and the slow one that explains.
pub(super) trait Observer<'a> {
    fn field(&mut self, _: Field<'a>) {}
    fn header(&mut self, _: Header<'a>) {}
    /// Reading is about to fail.
    fn fault(&mut self, _: impl FnOnce() -> Error) {}
    /// The fault was in this header.
    fn fault_in_header(&mut self, _index: usize) {}
}

/// The fast path's observer.
pub(super) struct OnlyHeaders<F>(pub F);

impl<'a, F: FnMut(Header<'a>)> Observer<'a> for OnlyHeaders<F> {
    #[inline(always)]
    fn header(&mut self, header: Header<'a>) {
        self.0(header);
    }
}

pub(super) struct Explainer<'a, 'o> {
    observe: &'o mut dyn FnMut(Field<'a>),
    error: Option<Error>,
}

impl<'a> Observer<'a> for Explainer<'a, '_> {
    fn field(&mut self, field: Field<'a>) {
        (self.observe)(field);
    }

    fn fault(&mut self, error: impl FnOnce() -> Error) {
        self.error = Some(error());
    }

    fn fault_in_header(&mut self, index: usize) {
        self.error = self
            .error
            .take()
            .map(|error| error.in_element(index).in_field("headers"));
    }
}

/// Runs `read` on the slow path, which reports each field and says why it failed.
pub(super) fn explained<'a, T>(
    observe: &mut dyn FnMut(Field<'a>),
    read: impl FnOnce(&mut Explainer<'a, '_>) -> Option<T>,
) -> Result<T> {
    let mut explainer = Explainer {
        observe,
        error: None,
    };
    let value = read(&mut explainer);
    value.ok_or_else(|| {
        explainer
            .error
            .unwrap_or_else(|| malformed("the record is damaged", 0))
    })
}

/// Reads named fields. `None` is a failure, whose cause the observer has been offered.
///
/// The batch is whole, so a field that runs out of bytes is damaged: more input would not help.
pub(super) struct Cursor<'a, 'o, O> {
    pub rest: &'a [u8],
    end: usize,
    pub observer: &'o mut O,
}

impl<'a, 'o, O: Observer<'a>> Cursor<'a, 'o, O> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], position: usize, observer: &'o mut O) -> Self {
        Self {
            rest: bytes,
            end: position.wrapping_add(bytes.len()),
            observer,
        }
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.end.wrapping_sub(self.rest.len())
    }

    /// Reads a big-endian number of `size` bytes. All are signed but the CRC.
    #[inline(always)]
    pub fn fixed(&mut self, name: &'static str, size: usize) -> Option<i64> {
        let start = self.position();
        let Some(bytes) = self.rest.split_off(..size) else {
            return self.fail(|| overrun(name, start));
        };
        let sign = if name == "crc" {
            0
        } else {
            i64::from(*bytes.first()? as i8 >> 7)
        };
        let value = bytes
            .iter()
            .fold(sign, |value, &byte| value << 8 | i64::from(byte));
        self.report(name, start, FieldValue::Int(value));
        Some(value)
    }

    #[inline(always)]
    pub fn varint(&mut self, name: &'static str) -> Option<i32> {
        let start = self.position();
        // Like Kafka, drop the bits of a fifth byte that do not fit.
        let zigzag = self.base128(name, 5)? as u32;
        let value = (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32);
        self.report(name, start, FieldValue::Int(value.into()));
        Some(value)
    }

    /// A varint that is seldom negative or large.
    #[inline(always)]
    pub fn small_varint(&mut self, name: &'static str) -> Option<i32> {
        let start = self.position();
        let length;
        (length, self.rest) = match self.rest {
            [low, rest @ ..] if low & 0x81 == 0 => (i32::from(low >> 1), rest),
            [low, high @ 0..0x80, rest @ ..] if low & 0x81 == 0x80 => {
                (i32::from(low >> 1 & 0x3f) | i32::from(*high) << 6, rest)
            }
            _ => return self.varint(name),
        };
        self.report(name, start, FieldValue::Int(length.into()));
        Some(length)
    }

    #[inline(always)]
    pub fn varlong(&mut self, name: &'static str) -> Option<i64> {
        let start = self.position();
        let zigzag = self.base128(name, 10)?;
        let value = (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
        self.report(name, start, FieldValue::Int(value));
        Some(value)
    }

    #[inline(always)]
    fn base128(&mut self, name: &'static str, max_bytes: u32) -> Option<u64> {
        let value;
        (value, self.rest) = match self.rest {
            [low @ 0..0x80, rest @ ..] => (u64::from(*low), rest),
            [low, high @ 0..0x80, rest @ ..] => {
                (u64::from(low & 0x7f) | u64::from(*high) << 7, rest)
            }
            _ => return self.long_base128(name, max_bytes),
        };
        Some(value)
    }

    #[inline(always)]
    fn long_base128(&mut self, name: &'static str, max_bytes: u32) -> Option<u64> {
        let start = self.position();
        let (mut value, mut shift) = (0, 0);
        // Unrolled, this rare loop would be most of a record parser's code.
        let max_shift = core::hint::black_box(7 * max_bytes);
        while let Some(&byte) = self.rest.split_off_first() {
            value |= u64::from(byte & 0x7f) << shift;
            shift += 7;
            if byte < 0x80 {
                return Some(value);
            }
            if shift == max_shift {
                return self.fail(|| overlong(name, max_bytes, start));
            }
        }
        self.fail(|| overrun(name, start))
    }

    /// Reads a length or a count, neither of which can exceed the bytes that follow it.
    #[inline(always)]
    pub fn count(&mut self, name: &'static str) -> Option<usize> {
        let start = self.position();
        let count = self.small_varint(name)?;
        self.fitting(name, count, start)
    }

    #[inline(always)]
    fn fitting(&mut self, name: &'static str, count: i32, start: usize) -> Option<usize> {
        let left = self.rest.len();
        match usize::try_from(count) {
            Ok(count) if count <= left => Some(count),
            _ => self.fail(|| impossible(name, count, left, start)),
        }
    }

    /// Reads only the next `length` bytes from now on, and gives those after them.
    #[inline(always)]
    pub fn confine(&mut self, length: usize) -> Option<&'a [u8]> {
        let after;
        (self.rest, after) = self.rest.split_at_checked(length)?;
        self.end = self.end.wrapping_sub(after.len());
        Some(after)
    }

    #[inline(always)]
    pub fn bytes(&mut self, name: &'static str, length: usize) -> Option<&'a [u8]> {
        let start = self.position();
        let bytes = self.rest.split_off(..length)?;
        self.report(name, start, FieldValue::Bytes(bytes));
        Some(bytes)
    }

    /// Like Kafka, takes any negative length for null.
    #[inline(always)]
    pub fn nullable_bytes(
        &mut self,
        [length_name, name]: [&'static str; 2],
        read_length: impl FnOnce(&mut Self, &'static str) -> Option<i32>,
    ) -> Option<Option<&'a [u8]>> {
        let start = self.position();
        let length = read_length(self, length_name)?;
        if length < 0 {
            return Some(None);
        }
        let length = self.fitting(length_name, length, start)?;
        self.bytes(name, length).map(Some)
    }

    /// Fails if the record's length covers more than its fields do.
    #[inline(always)]
    pub fn finish(&mut self) -> Option<()> {
        let (left, at) = (self.rest.len(), self.position());
        if left == 0 {
            Some(())
        } else {
            self.fail(|| left_over(left, at))
        }
    }

    #[inline(always)]
    fn report(&mut self, name: &'static str, start: usize, value: FieldValue<'a>) {
        let range = start..self.position();
        self.observer.field(Field { name, range, value });
    }

    #[inline(always)]
    fn fail<T>(&mut self, error: impl FnOnce() -> Error) -> Option<T> {
        self.observer.fault(error);
        None
    }
}

#[cold]
fn overrun(name: &str, at: usize) -> Error {
    malformed("the record ends before this field does", at).in_field(name)
}

#[cold]
fn overlong(name: &str, max_bytes: u32, at: usize) -> Error {
    let message = format!("expected a varint of at most {max_bytes} bytes, found a longer one");
    malformed(message, at).in_field(name)
}

#[cold]
fn impossible(name: &str, count: i32, left: usize, at: usize) -> Error {
    let message = format!("expected 0 to {left}, the number of bytes left, found {count}");
    malformed(message, at).in_field(name)
}

#[cold]
fn left_over(left: usize, at: usize) -> Error {
    let message = format!("the record's length is {left} more than its fields take");
    malformed(message, at)
}

//! Reads fields while telling an observer where each one lies.

use super::layout::HEADER_FIELDS;
use super::{Batch, Compression, legacy, malformed};
use crate::{Error, ErrorKind, Result, wire::Reader};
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
        let mut cursor = Cursor {
            reader: Reader::starting_at(self.bytes(), self.position()),
            observe: &mut observe,
        };
        for &(name, size) in HEADER_FIELDS {
            cursor.int(name, |reader| match size {
                1 => reader.i8().map(i64::from),
                2 => reader.i16().map(i64::from),
                4 if name == "crc" => reader.u32().map(i64::from),
                4 => reader.i32().map(i64::from),
                _ => reader.i64(),
            })?;
        }
        Ok(())
    }
}

/// With an observer that does nothing, this compiles to plain reads.
pub(super) struct Cursor<'a, 'o, O> {
    pub reader: Reader<'a>,
    pub observe: &'o mut O,
}

impl<'a, O: FnMut(Field<'a>)> Cursor<'a, '_, O> {
    #[inline(always)]
    pub fn int<T: Copy + Into<i64>>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<T> {
        let start = self.reader.position();
        let value = read(&mut self.reader).map_err(|error| overrun(error, name))?;
        self.report(name, start, FieldValue::Int(value.into()));
        Ok(value)
    }

    /// Reads a length or a count, neither of which can exceed the bytes that follow it.
    /// `None` is a negative one.
    #[inline(always)]
    pub fn length(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Reader<'a>) -> Result<i32>,
    ) -> Result<Option<usize>> {
        let start = self.reader.position();
        let length = self.int(name, read)?;
        let left = self.reader.rest().len();
        match usize::try_from(length) {
            Ok(length) if length > left => Err(too_long(name, length, left, start)),
            length => Ok(length.ok()),
        }
    }

    #[inline(always)]
    pub fn required_length(&mut self, name: &'static str) -> Result<usize> {
        let start = self.reader.position();
        self.length(name, Reader::varint)?
            .ok_or_else(|| negative(name, start))
    }

    #[inline(always)]
    pub fn bytes(&mut self, name: &'static str, length: usize) -> Result<&'a [u8]> {
        let start = self.reader.position();
        let bytes = self.reader.take(length, name)?;
        self.report(name, start, FieldValue::Bytes(bytes));
        Ok(bytes)
    }

    /// Like Kafka, takes any negative length for null.
    #[inline(always)]
    pub fn nullable_bytes(
        &mut self,
        [length_name, name]: [&'static str; 2],
        read_length: impl FnOnce(&mut Reader<'a>) -> Result<i32>,
    ) -> Result<Option<&'a [u8]>> {
        match self.length(length_name, read_length)? {
            Some(length) => self.bytes(name, length).map(Some),
            None => Ok(None),
        }
    }

    /// Fails if the record's length covers more than its fields do.
    #[inline(always)]
    pub fn finish(&self) -> Result<()> {
        match self.reader.rest().len() {
            0 => Ok(()),
            left => Err(left_over(left, self.reader.position())),
        }
    }

    #[inline(always)]
    fn report(&mut self, name: &'static str, start: usize, value: FieldValue<'a>) {
        let range = start..self.reader.position();
        (self.observe)(Field { name, range, value });
    }
}

/// The batch is whole, so a field that runs out of bytes is damaged: more input would not help.
#[cold]
fn overrun(error: Error, name: &str) -> Error {
    let error = match (error.kind(), error.offset()) {
        (ErrorKind::Truncated, Some(at)) => malformed("the record ends before this field does", at),
        _ => error,
    };
    error.in_field(name)
}

#[cold]
fn too_long(name: &str, length: usize, left: usize, at: usize) -> Error {
    let message = format!("expected at most {left}, the number of bytes left, found {length}");
    malformed(message, at).in_field(name)
}

#[cold]
fn negative(name: &str, at: usize) -> Error {
    malformed("expected 0 or more, found a negative number", at).in_field(name)
}

#[cold]
fn left_over(left: usize, at: usize) -> Error {
    let message = format!("the record's length is {left} more than its fields take");
    malformed(message, at)
}

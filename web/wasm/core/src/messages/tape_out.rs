//! Lays a decoded message out for `tape-reader.ts`: every untagged field in order, defaults included,
//! and then the tagged ones that are present.

use kafka_xray_codec::{
    Error, ErrorKind, Result, Uuid,
    schema::{Field, Struct},
    visit::{self, Form, Scalar, Visitor},
};
use std::ops::Range;

const NULL: i32 = -1;
/// In place of a string's length: its UTF-16 units follow as words.
const SPELLED_OUT: i32 = -2;
/// After a struct's fields come its tagged ones, each behind its tag, and then this.
const END: i32 = -1;
const UNKNOWN_TAG: i32 = -2;

/// Spelling a string out takes a dozen times its size.
const MOST_SPELLED_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct TapeOut {
    words: Vec<i32>,
    longs: Vec<i64>,
    /// All strings, for one call to `TextDecoder`.
    text: Vec<u8>,
    spelled_bytes: usize,
}

impl TapeOut {
    pub fn clear(&mut self) {
        self.words.clear();
        self.longs.clear();
        self.text.clear();
        self.spelled_bytes = 0;
    }

    /// The addresses of the three columns, and the length of the last.
    pub fn columns(&self) -> Result<[usize; 4]> {
        if self.spelled_bytes > MOST_SPELLED_BYTES {
            let message = "more than 16 MiB of the message is strings that are not UTF-8";
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok([
            self.words.as_ptr() as usize,
            self.longs.as_ptr() as usize,
            self.text.as_ptr() as usize,
            self.text.len(),
        ])
    }

    #[inline(never)]
    fn string(&mut self, bytes: &[u8]) {
        if bytes.is_ascii() {
            self.words.push(bytes.len() as i32);
            self.text.extend_from_slice(bytes);
        } else {
            self.unicode(bytes);
        }
    }

    #[inline(never)]
    fn uuid(&mut self, id: Uuid) {
        self.string(&id.to_ascii());
    }

    /// A byte that is not UTF-8 becomes a lone surrogate, which encodes back to that byte.
    fn unicode(&mut self, bytes: &[u8]) {
        if let Ok(text) = str::from_utf8(bytes) {
            self.words.push(text.encode_utf16().count() as i32);
            self.text.extend_from_slice(bytes);
            return;
        }
        self.spelled_bytes += bytes.len();
        if self.spelled_bytes > MOST_SPELLED_BYTES {
            return;
        }
        self.words.push(SPELLED_OUT);
        for chunk in bytes.utf8_chunks() {
            self.words
                .extend(chunk.valid().encode_utf16().map(i32::from));
            self.words
                .extend(chunk.invalid().iter().map(|byte| 0xdc00 | i32::from(*byte)));
        }
        self.words.push(END);
    }

    /// Bytes stay where they are, in the caller's input.
    #[inline(always)]
    fn view(&mut self, length: usize, end: usize) {
        self.words.extend([length as i32, (end - length) as i32]);
    }
}

impl Visitor<'_> for TapeOut {
    #[inline]
    fn enter_struct(&mut self, _: &'static Struct, _: Range<usize>) {
        self.words.push(0);
    }

    #[inline]
    fn leave_struct(&mut self, _: usize) {
        self.words.push(END);
    }

    #[inline]
    fn enter_field(&mut self, field: &'static Field, _: Form, _: usize) {
        if let Some(tag) = field.tag {
            self.words.push(tag.into());
        }
    }

    #[inline(always)]
    fn absent_field(&mut self, field: &'static Field) {
        if field.tag.is_some() {
            return;
        }
        match Scalar::default_of(field) {
            Some(value) => self.scalar(value, 0..0),
            None => visit::default_value(field, self),
        }
    }

    #[inline(always)]
    fn scalar(&mut self, value: Scalar<'_>, bytes: Range<usize>) {
        match value {
            Scalar::Null => self.words.push(NULL),
            Scalar::Bool(flag) => self.words.push(flag.into()),
            Scalar::Int(number) => self.words.push(number),
            Scalar::Long(number) => self.longs.push(number),
            Scalar::Float(number) => self.longs.push(number.to_bits() as i64),
            Scalar::Uuid(id) => self.uuid(id),
            Scalar::String(text) => self.string(text),
            Scalar::Bytes(data) => self.view(data.len(), bytes.end),
        }
    }

    #[inline]
    fn enter_array(&mut self, length: usize, _: Range<usize>) {
        self.words.push(length as i32);
    }

    fn unknown_tag(&mut self, tag: u32, data: &[u8], bytes: Range<usize>) {
        self.words.extend([UNKNOWN_TAG, tag as i32]);
        self.view(data.len(), bytes.end);
    }
}

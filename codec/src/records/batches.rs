//! Finds the batches in a run of bytes.

use super::layout::{LENGTH, MAGIC, MIN_LENGTH, SIZE_PREFIX, get};
use super::{Batch, malformed};
use crate::Result;
use alloc::format;
use core::iter::FusedIterator;

/// Why [`Batches`] has no more batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// The last batch ends where the input does.
    Complete,
    /// The input stops inside a batch, as a fetch or a copy of a live segment often does.
    PartialBatch {
        /// At least this many more bytes are needed.
        missing: usize,
    },
    /// Only zeros are left, as in a segment made with `preallocate=true`.
    ZeroTail,
}

/// The batches in a segment or a `records` field. Checks lengths and magic, but not CRCs.
#[derive(Clone, Debug)]
pub struct Batches<'a> {
    rest: &'a [u8],
    position: usize,
    end: Option<End>,
    failed: bool,
}

impl<'a> Batches<'a> {
    /// Starts at position 0.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::starting_at(bytes, 0)
    }

    /// Reads `bytes`, which lie at `position` in a larger input.
    pub fn starting_at(bytes: &'a [u8], position: usize) -> Self {
        Self {
            rest: bytes,
            position,
            end: None,
            failed: false,
        }
    }

    /// Where the next batch starts: the end of the last whole one.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Why iteration ended. `None` until it has, and after an error.
    pub fn end(&self) -> Option<End> {
        self.end
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<Batch<'a>>> {
        if self.rest.is_empty() {
            return self.stop(End::Complete);
        }
        // Fewer than 12 zeros could be the start of a batch at a low offset.
        if self.rest.len() >= SIZE_PREFIX && self.rest.iter().all(|&byte| byte == 0) {
            return self.stop(End::ZeroTail);
        }
        let size = checked_size(self.rest, self.position)?.unwrap_or(SIZE_PREFIX);
        let Some((bytes, rest)) = self.rest.split_at_checked(size) else {
            let missing = size - self.rest.len();
            return self.stop(End::PartialBatch { missing });
        };
        let batch = Batch::from_checked(bytes, self.position);
        self.rest = rest;
        self.position = self.position.wrapping_add(size);
        Ok(Some(batch))
    }

    fn stop(&mut self, end: End) -> Result<Option<Batch<'a>>> {
        self.end = Some(end);
        Ok(None)
    }
}

impl<'a> Iterator for Batches<'a> {
    type Item = Result<Batch<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.failed || self.end.is_some() {
            return None;
        }
        let next = self.advance();
        self.failed = next.is_err();
        next.transpose()
    }
}

impl FusedIterator for Batches<'_> {}

/// The size of the whole batch that starts with `prefix`, so that a stream knows how much to read.
///
/// `None` means that `prefix` is shorter than [`SIZE_PREFIX`]. A length that no batch can have is
/// an error, and so is an unknown magic once `prefix` reaches it.
///
/// ```
/// let prefix = [0, 0, 0, 0, 0, 0, 0, 40, 0, 0, 1, 0];
/// assert_eq!(kafka_xray_codec::records::peek_size(&prefix), Ok(Some(268)));
/// ```
pub fn peek_size(prefix: &[u8]) -> Result<Option<usize>> {
    checked_size(prefix, 0)
}

#[inline]
pub(super) fn checked_size(prefix: &[u8], position: usize) -> Result<Option<usize>> {
    if prefix.len() < SIZE_PREFIX {
        return Ok(None);
    }
    let magic = prefix.get(MAGIC).copied().unwrap_or(0);
    let length = i32::from_be_bytes(get(prefix, LENGTH));
    let least = MIN_LENGTH.get(usize::from(magic)).copied();
    match (usize::try_from(length), least) {
        (Ok(length), Some(least)) if length >= least => Ok(Some(SIZE_PREFIX + length)),
        (Ok(length), None) if length >= MIN_LENGTH[0] => {
            let message = format!(
                "expected a record batch with magic 0, 1 or 2, found {magic}: these bytes are \
                 damaged, or a batch does not start here"
            );
            Err(malformed(message, position.wrapping_add(MAGIC)).in_field("magic"))
        }
        _ => {
            let least = least.unwrap_or(MIN_LENGTH[0]);
            let message = format!(
                "expected a batch length of at least {least}, found {length}: these bytes are \
                 damaged, or a batch does not start here"
            );
            Err(malformed(message, position.wrapping_add(LENGTH)).in_field("length"))
        }
    }
}

//! A queue of bytes that can be filled in place.

use std::ops::Deref;

#[derive(Default)]
pub(super) struct ByteQueue {
    /// Stays initialised past `end`, so that offering room costs nothing.
    bytes: Vec<u8>,
    start: usize,
    end: usize,
}

impl ByteQueue {
    /// Space for `length` more bytes. Follow it with [`fill`](Self::fill).
    pub(super) fn room(&mut self, length: usize) -> &mut [u8] {
        // Moving no more than was consumed keeps the total linear.
        if self.start >= self.len() {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.len());
        }
        if self.bytes.len() < self.end + length {
            self.bytes.resize(self.end + length, 0);
        }
        &mut self.bytes[self.end..][..length]
    }

    pub(super) fn fill(&mut self, length: usize) {
        self.end += length;
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.start += length;
    }
}

impl Deref for ByteQueue {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }
}

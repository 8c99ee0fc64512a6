//! Bit streams. Both DEFLATE and Zstandard fill each byte from its lowest bit.
//!
//! The readers give zeros past their end and are asked afterwards whether they got there, which
//! keeps error handling out of the inner loops.

use super::{Fault, Step};
use alloc::vec::Vec;

/// Reads from the first bit on.
#[derive(Clone, Copy)]
pub(super) struct ForwardBits<'a> {
    bytes: &'a [u8],
    /// The next bits, lowest first.
    ahead: u64,
    position: u64,
}

impl<'a> ForwardBits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            ahead: 0,
            position: 0,
        }
    }

    /// Makes the next 57 bits available.
    #[inline(always)]
    pub fn refill(&mut self) {
        let rest = self
            .bytes
            .get((self.position / 8) as usize..)
            .unwrap_or_default();
        let word = rest
            .first_chunk()
            .map_or_else(|| padded(rest), |word| u64::from_le_bytes(*word));
        self.ahead = word >> (self.position % 8);
    }

    #[inline(always)]
    pub fn peek(&self, count: u32) -> usize {
        (self.ahead & ((1 << count) - 1)) as usize
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.ahead >>= count;
        self.position += u64::from(count);
    }

    #[inline(always)]
    pub fn read(&mut self, count: u32) -> usize {
        let value = self.peek(count);
        self.skip(count);
        value
    }

    /// The bytes after the one being read. Fails if the reader has run past its end.
    pub fn rest(&self) -> Step<&'a [u8]> {
        let read = self.position.div_ceil(8) as usize;
        self.bytes.get(read..).ok_or(Fault::CutShort)
    }
}

/// Reads from the last bit back, as Zstandard's entropy coders do.
#[derive(Clone, Copy)]
pub(super) struct BackwardBits<'a> {
    bytes: &'a [u8],
    /// The next bits, highest first.
    ahead: u64,
    left: i32,
}

impl<'a> BackwardBits<'a> {
    /// `bytes` are at most one block. They end with a set bit, then padding.
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Step<Self> {
        let Some(last @ 1..) = bytes.last() else {
            return Err(Fault::Damaged("a bit stream has no end mark"));
        };
        let left = (bytes.len() as i32 - 1) * 8 + last.ilog2() as i32;
        let mut bits = Self {
            bytes,
            ahead: 0,
            left,
        };
        bits.refill();
        Ok(bits)
    }

    /// Makes the next 57 bits available.
    #[inline(always)]
    pub fn refill(&mut self) {
        let start = ((self.left - 57) >> 3) as usize;
        self.ahead = match self.bytes.get(start..).and_then(<[u8]>::first_chunk) {
            Some(word) => u64::from_le_bytes(*word) << (-self.left & 7),
            None if self.left > 0 => padded(self.bytes) << (64 - self.left),
            None => 0,
        };
    }

    #[inline(always)]
    pub fn peek(&self, count: u32) -> usize {
        (self.ahead >> 1 >> (63 - count)) as usize
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.ahead <<= count;
        self.left -= count as i32;
    }

    #[inline(always)]
    pub fn read(&mut self, count: u32) -> usize {
        let value = self.peek(count);
        self.skip(count);
        value
    }

    /// The same stream with `left` bits left. It needs a refill.
    #[inline(always)]
    pub fn at(self, left: i32) -> Self {
        Self { left, ..self }
    }

    /// The next 57 bits or more, unless the end is near.
    #[inline(always)]
    pub fn word(&self) -> Option<Word> {
        let start = ((self.left - 57) >> 3) as usize;
        let bytes = self.bytes.get(start..start.wrapping_add(8))?;
        Some(Word {
            bits: u64::from_le_bytes(bytes.try_into().ok()?),
            unread: self.left - 8 * start as i32,
        })
    }

    /// Negative once the reader has run past its end.
    #[inline(always)]
    pub fn left(&self) -> i32 {
        self.left
    }
}

/// Part of a backward stream, which is read in fewer instructions than the stream is.
pub(super) struct Word {
    bits: u64,
    /// How many low bits are still to be read. Once it is negative, what was read is wrong.
    pub unread: i32,
}

impl Word {
    /// Reads fewer than 32 bits.
    #[inline(always)]
    pub fn read(&mut self, count: u8) -> usize {
        static MASKS: [u32; 256] = {
            let (mut masks, mut count) = ([0; 256], 0);
            while count < 32 {
                masks[count] = (1 << count) - 1;
                count += 1;
            }
            masks
        };
        self.unread -= i32::from(count);
        (self.bits.wrapping_shr(self.unread as u32) as u32 & MASKS[usize::from(count)]) as usize
    }
}

/// The first 8 bytes, or as many as there are. Inlined because a call would cost the loops registers.
#[inline(always)]
fn padded(bytes: &[u8]) -> u64 {
    (bytes.iter().take(8).rev()).fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Writes what either reader reads.
pub(super) struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    pending: u64,
    count: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self {
            out,
            pending: 0,
            count: 0,
        }
    }

    /// Adds the low `count` bits of `value`, which are fewer than 32.
    #[inline(always)]
    pub fn put(&mut self, value: u32, count: u32) {
        self.pending |= u64::from(value & ((1 << count) - 1)) << self.count;
        self.count += count;
        if self.count >= 32 {
            self.out
                .extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.count -= 32;
        }
    }

    /// Adds zeros up to the start of a byte.
    pub fn align(&mut self) {
        self.put(0, self.count.wrapping_neg() % 8);
    }

    /// Pads the last byte with zeros.
    #[inline(always)]
    pub fn finish(self) {
        let length = self.count.div_ceil(8) as usize;
        self.out
            .extend_from_slice(&self.pending.to_le_bytes()[..length]);
    }

    /// Ends a stream that will be read backward.
    #[inline(always)]
    pub fn finish_with_mark(mut self) {
        self.put(1, 1);
        self.finish();
    }
}

//! Finds repeats for the encoders: one hash table, first match wins.

use alloc::vec::Vec;

/// No repeat starts in this many last bytes, or reaches the last five. LZ4 requires both.
const TAIL: usize = 12;
/// Positions are kept in 16 bits.
pub(super) const MAX_BLOCK: usize = 64 * 1024;
const HASH_BITS: u32 = 13;

/// Some literals, then a repeat of earlier bytes.
#[derive(Clone, Copy)]
pub(super) struct Sequence<'a> {
    /// The input from the first literal on, so that a writer may copy a whole chunk.
    pub source: &'a [u8],
    pub literals: usize,
    pub distance: usize,
    /// At least 4.
    pub length: usize,
}

/// Reports each sequence of a block of at most [`MAX_BLOCK`] bytes, and returns the literals after the last.
#[inline(always)]
pub(super) fn find<'a>(block: &'a [u8], mut emit: impl FnMut(Sequence<'a>)) -> &'a [u8] {
    let Some(last_start) = block.len().checked_sub(TAIL) else {
        return block;
    };
    let mut table = [0u16; 1 << HASH_BITS];
    let (mut anchor, mut at) = (0, 1);
    while at < last_start {
        let here = word(block, at);
        let slot = &mut table[hash(here)];
        let mut from = usize::from(core::mem::replace(slot, at as u16));
        let difference = word(block, from) ^ here;
        if difference as u32 != 0 {
            // Stride faster through bytes that do not compress.
            at += 1 + ((at - anchor) >> 5);
            continue;
        }
        let mut end = at + difference.trailing_zeros() as usize / 8;
        if difference == 0 {
            end += common_prefix(&block[from + 8..], &block[end..block.len() - 5]);
        }
        while at > anchor && from > 0 && block[at - 1] == block[from - 1] {
            (at, from) = (at - 1, from - 1);
        }
        emit(Sequence {
            source: &block[anchor..],
            literals: at - anchor,
            distance: at - from,
            length: end - at,
        });
        (anchor, at) = (end, end);
        table[hash(word(block, end - 2))] = (end - 2) as u16;
    }
    &block[anchor..]
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    let chunk = bytes.get(at..).and_then(<[u8]>::first_chunk);
    chunk.map_or(0, |chunk| u64::from_le_bytes(*chunk))
}

/// Hashes five bytes: a repeat of only four seldom pays for itself.
#[inline(always)]
fn hash(word: u64) -> usize {
    ((word << 24).wrapping_mul(0x9e37_79b1_85eb_ca87) >> (64 - HASH_BITS)) as usize
}

#[inline(always)]
fn common_prefix(earlier: &[u8], later: &[u8]) -> usize {
    let mut length = 0;
    for (a, b) in earlier
        .as_chunks::<8>()
        .0
        .iter()
        .zip(later.as_chunks::<8>().0)
    {
        let difference = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length
}

/// Writes into memory that the caller has sized for the worst case, with 16 bytes to spare.
pub(super) struct Sink<'a> {
    bytes: &'a mut [u8],
    end: usize,
}

impl Sink<'_> {
    /// Appends what `fill` writes, which is at most `most` bytes, and returns its length.
    #[inline(always)]
    pub fn append(out: &mut Vec<u8>, most: usize, fill: impl FnOnce(&mut Sink<'_>)) -> usize {
        let start = out.len();
        out.resize(start + most + 16, 0);
        let mut sink = Sink {
            bytes: &mut out[start..],
            end: 0,
        };
        fill(&mut sink);
        let length = sink.end;
        out.truncate(start + length);
        length
    }

    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes[self.end..self.end + N].copy_from_slice(&bytes);
        self.end += N;
    }

    /// Adds the first `length` bytes of `source`.
    #[inline(always)]
    pub fn literals(&mut self, source: &[u8], length: usize) {
        let target = &mut self.bytes[self.end..];
        match (source.first_chunk::<16>(), target.first_chunk_mut()) {
            (Some(source), Some(target)) if length <= 16 => *target = *source,
            _ => target[..length].copy_from_slice(&source[..length]),
        }
        self.end += length;
    }
}

//! Shrinks a long input to a short one with the same CRC, using only XOR (Sam Russell's Chorba method).
//!
//! Adding a multiple of the CRC's polynomial leaves the CRC alone. With a multiple that has few
//! terms, far apart, the leading bytes can be cancelled 16 at a time: each is added to the bytes at
//! a few fixed distances after it. That suits WebAssembly, which has SIMD but no CRC instruction.

use crate::wire::lane::{LANE, Lane, load, store, xor};

const STRIDE: usize = 8 * LANE;

/// A multiple of a CRC's polynomial, as the distances in bytes from its first term to the others.
///
/// `NEAR` is at least the longest distance and two strides. `WORK` is that and a block of input.
pub(super) struct Fold<const TERMS: usize, const NEAR: usize, const WORK: usize>(
    pub [usize; TERMS],
);

impl<const TERMS: usize, const NEAR: usize, const WORK: usize> Fold<TERMS, NEAR, WORK> {
    const HISTORY: usize = NEAR - STRIDE;
    const BLOCK: usize = WORK - NEAR;

    /// Carries `crc` over `bytes`. `plain` is any other way to do the same.
    #[inline(always)]
    pub fn update(self, crc: u32, bytes: &[u8], plain: impl Fn(u32, &[u8]) -> u32) -> u32 {
        if bytes.len() < NEAR + NEAR / 2 {
            return plain(crc, bytes);
        }
        let farthest = self.0[TERMS - 1];
        let (head, tail) = bytes.split_at((bytes.len() - farthest) / STRIDE * STRIDE);
        // What the earlier bytes had become when they were cancelled, then the block at hand.
        let mut work = [0; WORK];
        // The CRC so far is added to the first four bytes.
        work[Self::HISTORY - farthest..][..4].copy_from_slice(&crc.to_le_bytes());

        for block in head.chunks(Self::BLOCK) {
            for (index, stride) in block.as_chunks::<STRIDE>().0.iter().enumerate() {
                let Some(near) = work[index * STRIDE..].first_chunk_mut::<NEAR>() else {
                    break;
                };
                // Hiding the address keeps the distances in the load instructions themselves.
                let near = core::hint::black_box(near);
                for at in (0..STRIDE / LANE).map(|lane| lane * LANE) {
                    let sum = self.receive(&stride[at..], near, at);
                    store(sum, &mut near[Self::HISTORY + at..]);
                }
            }
            work.copy_within(block.len()..block.len() + Self::HISTORY, 0);
        }

        // The tail receives from the head, but is not cancelled itself.
        let (history, rest) = work.split_at_mut(Self::HISTORY);
        rest[..tail.len()].copy_from_slice(tail);
        for distance in self.0 {
            let (lanes, bytes) = history[Self::HISTORY - distance..].as_chunks::<LANE>();
            for (lane, target) in lanes.iter().zip(rest.as_chunks_mut::<LANE>().0) {
                store(xor(load(lane), load(target)), target);
            }
            let targets = &mut rest[distance - bytes.len()..];
            bytes
                .iter()
                .zip(targets)
                .for_each(|(byte, target)| *target ^= byte);
        }
        plain(0, &rest[..tail.len()])
    }

    /// Adds to `lane`, which is `at` bytes into its stride, what earlier bytes pass on to it.
    #[inline(always)]
    fn receive(&self, lane: &[u8], near: &[u8; NEAR], at: usize) -> Lane {
        let earlier = self
            .0
            .iter()
            .rev()
            .map(|distance| load(&near[Self::HISTORY + at - distance..]));
        earlier.fold(load(lane), xor)
    }
}

//! Shrinks a long input to a short one with the same CRC, using only XOR (Sam Russell's Chorba method).
//!
//! Adding a multiple of the CRC's polynomial leaves the CRC alone. With a multiple that has few
//! terms, far apart, the leading bytes can be cancelled 16 at a time: each is added to the bytes at
//! a few fixed distances after it. That suits WebAssembly, which has SIMD but no CRC instruction.

const LANE: usize = 16;
const BLOCK: usize = 4096;
/// At least the longest distance and a lane.
const HISTORY: usize = 448;

/// The CRC of `bytes`, before its final inversion. `FAR` is the longest distance, `near` are the
/// others, and `update` is any other way to compute the same CRC.
#[inline(always)]
pub(super) fn checksum<const FAR: usize>(
    bytes: &[u8],
    near: impl AsRef<[usize]>,
    update: impl Fn(u32, &[u8]) -> u32,
) -> u32 {
    if bytes.len() < FAR + HISTORY {
        return update(!0, bytes);
    }
    let (head, tail) = bytes.split_at((bytes.len() - FAR) / LANE * LANE);
    // What the earlier bytes had become when they were cancelled, then the block at hand.
    let mut work = [0; HISTORY + BLOCK];
    // A CRC starts by inverting its first four bytes.
    work[HISTORY - FAR..][..4].fill(0xff);
    let carried = |work: &[u8; HISTORY + BLOCK], at: usize| {
        let lane = |distance: usize| load(&work[HISTORY + at - distance..]);
        (near.as_ref().iter()).fold(lane(FAR), |sum, &distance| xor(sum, lane(distance)))
    };

    for block in head.chunks(BLOCK) {
        let lanes = block.as_chunks::<LANE>().0;
        for index in 0..lanes.len().min(BLOCK / LANE) {
            let sum = xor(load(&lanes[index]), carried(&work, index * LANE));
            store(sum, &mut work[HISTORY + index * LANE..]);
        }
        work.copy_within(block.len()..block.len() + HISTORY, 0);
    }

    // The tail receives from the head, but is not cancelled itself.
    work[HISTORY..2 * HISTORY].fill(0);
    let mut rest = [0; HISTORY];
    rest[..tail.len()].copy_from_slice(tail);
    for (index, lane) in rest.as_chunks_mut::<LANE>().0.iter_mut().enumerate() {
        store(xor(load(lane), carried(&work, index * LANE)), lane);
    }
    update(0, &rest[..tail.len()])
}

#[inline(always)]
fn load(bytes: &[u8]) -> Lane {
    lane::from_bits(
        bytes
            .first_chunk()
            .map_or(0, |lane| u128::from_le_bytes(*lane)),
    )
}

#[inline(always)]
fn store(lane: Lane, bytes: &mut [u8]) {
    bytes[..LANE].copy_from_slice(&lane::to_bits(lane).to_le_bytes());
}

use lane::{Lane, xor};

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod lane {
    use core::arch::wasm32::{u64x2, u64x2_extract_lane};
    pub use core::arch::wasm32::{v128 as Lane, v128_xor as xor};

    #[inline(always)]
    pub fn from_bits(bits: u128) -> Lane {
        u64x2(bits as u64, (bits >> 64) as u64)
    }

    #[inline(always)]
    pub fn to_bits(lane: Lane) -> u128 {
        u128::from(u64x2_extract_lane::<0>(lane)) | u128::from(u64x2_extract_lane::<1>(lane)) << 64
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod lane {
    pub use core::convert::{identity as from_bits, identity as to_bits};

    pub type Lane = u128;

    #[inline(always)]
    pub fn xor(a: Lane, b: Lane) -> Lane {
        a ^ b
    }
}

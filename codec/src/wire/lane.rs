//! Sixteen bytes at once: in a SIMD register in WebAssembly, and in a wide integer elsewhere.

pub use target::{Lane, differences, xor};

pub const LANE: usize = 16;

/// The first sixteen of `bytes`.
#[inline(always)]
pub fn load(bytes: &[u8]) -> Lane {
    target::from_bits(
        bytes
            .first_chunk()
            .map_or(0, |lane| u128::from_le_bytes(*lane)),
    )
}

#[inline(always)]
pub fn store(lane: Lane, bytes: &mut [u8]) {
    bytes[..LANE].copy_from_slice(&target::to_bits(lane).to_le_bytes());
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod target {
    use core::arch::wasm32::{u8x16_bitmask, u8x16_ne, u64x2, u64x2_extract_lane, v128, v128_xor};

    pub type Lane = v128;

    #[inline(always)]
    pub fn xor(a: Lane, b: Lane) -> Lane {
        v128_xor(a, b)
    }

    /// Zero if they are equal. Otherwise its lowest set bit is that of the first byte to differ.
    #[inline(always)]
    pub fn differences(a: Lane, b: Lane) -> u32 {
        u8x16_bitmask(u8x16_ne(a, b)).into()
    }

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
mod target {
    pub use core::convert::{identity as from_bits, identity as to_bits};

    pub type Lane = u128;

    #[inline(always)]
    pub fn xor(a: Lane, b: Lane) -> Lane {
        a ^ b
    }

    #[inline(always)]
    pub fn differences(a: Lane, b: Lane) -> u32 {
        (1 << ((a ^ b).trailing_zeros() / 8)) & 0xffff
    }
}

//! What both directions of DEFLATE (RFC 1951) must agree on.

pub(super) const MAX_BITS: usize = 15;
/// The 256 bytes, the end of a block, and the lengths of repeats.
pub(super) const MAX_SYMBOLS: usize = 288;
pub(super) const END_OF_BLOCK: usize = 256;
pub(super) const MAX_REPEAT: usize = 258;

// The kinds of block.
pub(super) const STORED: usize = 0;
pub(super) const FIXED: usize = 1;
pub(super) const DYNAMIC: usize = 2;

/// The order in which a dynamic block gives the code for its code lengths.
pub(super) const ORDER: [u8; 19] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

pub(super) const FIXED_DISTANCES: [u8; 32] = [5; 32];

pub(super) fn fixed_literals() -> [u8; MAX_SYMBOLS] {
    let mut lengths = [8; MAX_SYMBOLS];
    lengths[144..256].fill(9);
    lengths[256..280].fill(7);
    lengths
}

//! The plain way: table look-ups, eight bytes at a time.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32};

/// Filled at first use: as constants, the tables would add 16 KB that no download can compress.
/// Threads that race to fill one write the same numbers.
pub(super) struct Table<const POLYNOMIAL: u32> {
    /// Row `n` holds the CRC of each byte followed by `n` zeros.
    rows: [[AtomicU32; 256]; 8],
    is_filled: AtomicBool,
}

impl<const POLYNOMIAL: u32> Table<POLYNOMIAL> {
    pub const fn new() -> Self {
        Self {
            rows: [const { [const { AtomicU32::new(0) }; 256] }; 8],
            is_filled: AtomicBool::new(false),
        }
    }

    #[cold]
    fn fill(&self) {
        for byte in 0..256 {
            let mut crc = byte as u32;
            for row in &self.rows {
                crc = (0..8).fold(crc, |crc, _| (crc >> 1) ^ ((crc & 1) * POLYNOMIAL));
                row[byte].store(crc, Relaxed);
            }
        }
        self.is_filled.store(true, Release);
    }

    #[inline(never)]
    pub fn update(&self, mut crc: u32, bytes: &[u8]) -> u32 {
        if !self.is_filled.load(Acquire) {
            self.fill();
        }
        let look_up = |row: usize, byte: u8| self.rows[row][usize::from(byte)].load(Relaxed);
        let (chunks, tail) = bytes.as_chunks::<8>();
        for &[a, b, c, d, e, f, g, h] in chunks {
            let [a, b, c, d] = (u32::from_le_bytes([a, b, c, d]) ^ crc).to_le_bytes();
            let later = look_up(3, e) ^ look_up(2, f) ^ look_up(1, g) ^ look_up(0, h);
            crc = later ^ (look_up(7, a) ^ look_up(6, b)) ^ (look_up(5, c) ^ look_up(4, d));
        }
        tail.iter()
            .fold(crc, |crc, byte| look_up(0, crc as u8 ^ byte) ^ (crc >> 8))
    }
}

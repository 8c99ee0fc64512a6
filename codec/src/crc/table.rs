//! The plain way: table look-ups, `N` bytes at a time.

/// Row `n` holds the CRC of each byte followed by `n` zeros.
pub(super) struct Table<const N: usize>([[u32; 256]; N]);

impl<const N: usize> Table<N> {
    pub const fn new(polynomial: u32) -> Self {
        let mut rows = [[0; 256]; N];
        let mut byte = 0;
        while byte < 256 {
            let (mut crc, mut bits) = (byte as u32, 0);
            while bits < 8 * N {
                crc = (crc >> 1) ^ ((crc & 1) * polynomial);
                rows[bits / 8][byte] = crc;
                bits += 1;
            }
            byte += 1;
        }
        Self(rows)
    }

    pub fn update(&self, mut crc: u32, bytes: &[u8]) -> u32 {
        let (chunks, tail) = bytes.as_chunks::<N>();
        for chunk in chunks {
            let carried = u64::from(crc).to_le_bytes();
            crc = 0;
            for index in (0..N).rev() {
                crc ^= self.0[N - 1 - index][usize::from(chunk[index] ^ carried[index])];
            }
        }
        let step = |crc: u32, byte: &u8| self.0[0][usize::from(crc as u8 ^ byte)] ^ (crc >> 8);
        tail.iter().fold(crc, step)
    }
}

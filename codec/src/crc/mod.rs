//! Checksums.

mod fold;
mod table;

use table::Table;

static CASTAGNOLI: Table<8> = Table::new(0x82f6_3b78);
static IEEE: Table<4> = Table::new(0xedb8_8320);

/// CRC-32C, which protects magic 2 batches.
pub fn crc32c(bytes: &[u8]) -> u32 {
    // x^209 + x^144 + x^54 + x^39 + x^14 + 1, in units of two bytes.
    !fold::checksum::<418>(bytes, [130, 310, 340, 390], |crc, rest| {
        CASTAGNOLI.update(crc, rest)
    })
}

/// CRC-32, which protects magic 0 and 1 messages, and gzip.
pub fn crc32(bytes: &[u8]) -> u32 {
    // x^300 + x^155 + x^117 + x^89 + 1, in bytes.
    !fold::checksum::<300>(bytes, [145, 183, 211], |crc, rest| IEEE.update(crc, rest))
}

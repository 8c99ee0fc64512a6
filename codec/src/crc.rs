//! Checksums.

/// CRC-32C, which protects magic 2 batches.
pub fn crc32c(bytes: &[u8]) -> u32 {
    static TABLE: [u32; 256] = table(0x82f6_3b78);
    checksum(&TABLE, bytes)
}

/// CRC-32, which protects magic 0 and 1 messages.
pub fn crc32(bytes: &[u8]) -> u32 {
    static TABLE: [u32; 256] = table(0xedb8_8320);
    checksum(&TABLE, bytes)
}

fn checksum(table: &[u32; 256], bytes: &[u8]) -> u32 {
    let step = |crc: u32, byte: &u8| table[usize::from(crc as u8 ^ byte)] ^ crc >> 8;
    !bytes.iter().fold(!0, step)
}

const fn table(polynomial: u32) -> [u32; 256] {
    let mut table = [0; 256];
    let mut step = 0;
    while step < 256 * 8 {
        let crc = if step % 8 == 0 {
            step as u32 / 8
        } else {
            table[step / 8]
        };
        table[step / 8] = crc >> 1 ^ (crc & 1) * polynomial;
        step += 1;
    }
    table
}

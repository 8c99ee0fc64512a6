use alloc::vec::Vec;

/// Appends the varint of compact lengths and tags.
#[inline]
pub fn put_unsigned_varint(out: &mut Vec<u8>, value: u32) {
    put_base128(out, value.into());
}

/// Appends a 64-bit zigzag varint.
#[inline]
pub fn put_varlong(out: &mut Vec<u8>, value: i64) {
    put_base128(out, zigzag(value));
}

/// How many bytes [`put_varlong`] appends.
#[inline]
pub fn varlong_len(value: i64) -> usize {
    base128_len(zigzag(value))
}

#[inline]
pub(super) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
fn base128_len(value: u64) -> usize {
    match value {
        0..0x80 => 1,
        0x80..0x4000 => 2,
        _ => value.ilog2() as usize / 7 + 1,
    }
}

#[inline(always)]
fn put_base128(out: &mut Vec<u8>, value: u64) {
    base128(value, |byte| out.push(byte));
}

#[inline(always)]
pub(super) fn base128(mut value: u64, mut put: impl FnMut(u8)) {
    while value >= 0x80 {
        put(value as u8 | 0x80);
        value >>= 7;
    }
    put(value as u8);
}

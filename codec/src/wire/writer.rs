use super::varint::{base128, zigzag};

/// A cursor over room that was sized beforehand. Unlike a `Vec`, it can stay in registers.
pub(crate) struct Writer<'o> {
    room: &'o mut [u8],
    position: usize,
}

impl<'o> Writer<'o> {
    #[inline(always)]
    pub(crate) fn new(room: &'o mut [u8]) -> Self {
        Self { room, position: 0 }
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self, byte: u8) {
        self.room[self.position] = byte;
        self.position += 1;
    }

    #[inline(always)]
    pub(crate) fn varlong(&mut self, value: i64) {
        base128(zigzag(value), |byte| self.byte(byte));
    }

    #[inline(always)]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        copy_short(bytes, &mut self.room[self.position..][..bytes.len()]);
        self.position += bytes.len();
    }
}

/// `copy_from_slice` for what is usually short. Copies of a fixed size need no call, and most keys
/// and names fit in two that overlap.
#[inline(always)]
pub(crate) fn copy_short(from: &[u8], to: &mut [u8]) {
    #[inline(always)]
    fn ends<const N: usize>(from: &[u8], to: &mut [u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..][..N]);
    }
    match from.len() {
        4..8 => ends::<4>(from, to),
        8..16 => ends::<8>(from, to),
        16..32 => ends::<16>(from, to),
        _ => to.copy_from_slice(from),
    }
}

//! gzip (RFC 1952).

mod alphabet;
mod chains;
mod deflate;
mod inflate;

use super::output::Output;
use super::{Fault, Step, ensure, take, take_array, take_number};
use crate::crc::crc32;
use alloc::vec::Vec;

/// The format's two bytes, then the method: DEFLATE.
const MAGIC: [u8; 3] = [0x1f, 0x8b, 8];
const HEADER_CRC: u8 = 0x02;
const EXTRA: u8 = 0x04;
const NAME: u8 = 0x08;
const COMMENT: u8 = 0x10;
const UNKNOWN_SYSTEM: u8 = 0xff;

#[inline(never)]
pub(super) fn decompress(mut input: &[u8], output: &mut Output<'_>) -> Step {
    // The last member ends with its length. That is only a hint until it has been checked.
    let declared = input
        .last_chunk()
        .map_or(0, |length| u32::from_le_bytes(*length));
    let expected = (declared as usize).min(input.len().saturating_mul(32));
    loop {
        read_header(&mut input)?;
        let start = output.position();
        inflate::inflate(&mut input, expected, output)?;
        let content = output.since(start);
        let (crc, length) = (take_number(&mut input, 4)?, take_number(&mut input, 4)?);
        ensure(crc == crc32(content).into(), "it fails its own checksum")?;
        ensure(
            length == content.len() as u64 % (1 << 32),
            "it is not as long as it declares",
        )?;
        // Java ignores whatever follows a member, unless it is another.
        if !input.starts_with(&MAGIC) {
            return Ok(());
        }
    }
}

fn read_header(input: &mut &[u8]) -> Step {
    let start = *input;
    ensure(
        take_array(input)? == MAGIC,
        "it does not start with 1f 8b 08",
    )?;
    let [flags, ..] = take_array::<7>(input)?;
    if flags & EXTRA != 0 {
        let length = take_number(input, 2)?;
        take(input, length as usize)?;
    }
    for _ in [NAME, COMMENT].into_iter().filter(|text| flags & text != 0) {
        let length = input.iter().position(|&byte| byte == 0);
        take(input, length.ok_or(Fault::CutShort)? + 1)?;
    }
    if flags & HEADER_CRC != 0 {
        let crc = crc32(&start[..start.len() - input.len()]) as u16;
        ensure(
            take_array(input)? == crc.to_le_bytes(),
            "its header fails its checksum",
        )?;
    }
    Ok(())
}

#[inline(never)]
pub(super) fn compress(input: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&MAGIC);
    // No flags, time or hints.
    out.extend_from_slice(&[0, 0, 0, 0, 0, 0, UNKNOWN_SYSTEM]);
    deflate::deflate(input, out);
    out.extend_from_slice(&crc32(input).to_le_bytes());
    out.extend_from_slice(&(input.len() as u32).to_le_bytes());
}

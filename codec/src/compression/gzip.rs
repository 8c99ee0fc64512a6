//! gzip.

use super::output::Output;
use super::{Fault, Step};
use alloc::vec::Vec;
use zlib_rs::{Deflate, DeflateFlush, Inflate, InflateFlush, Status};

/// zlib's way to ask for a 32 KiB window and the gzip wrapper.
const GZIP_WINDOW: u8 = 15 + 16;
const LEVEL: i32 = 6;

pub(super) fn decompress(mut input: &[u8], output: &mut Output<'_>) -> Step {
    loop {
        read_member(&mut input, output)?;
        // Java ignores whatever follows a member, unless it is another.
        if !input.starts_with(&[0x1f, 0x8b]) {
            return Ok(());
        }
    }
}

fn read_member(input: &mut &[u8], output: &mut Output<'_>) -> Step {
    let mut stream = Inflate::new(true, GZIP_WINDOW);
    let member = *input;
    loop {
        let before = stream.total_out() as usize;
        let room = before.max(input.len().min(1 << 20) * 6).max(1024);
        let status = output.write(output.position(), room, |window| {
            let status = stream.decompress(input, window.split().1, InflateFlush::Finish);
            window.advance(stream.total_out() as usize - before);
            status.map_err(|_| Fault::Damaged(stream.error_message().unwrap_or("it is not gzip")))
        })?;
        *input = &member[stream.total_in() as usize..];
        match status {
            Status::StreamEnd => return Ok(()),
            _ if stream.total_out() as usize > before => {}
            _ if input.is_empty() => return Err(Fault::CutShort),
            _ => return Err(Fault::TooLarge),
        }
    }
}

pub(super) fn compress(input: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + zlib_rs::compress_bound(input.len()) + 18, 0);
    let mut stream = Deflate::new(LEVEL, true, GZIP_WINDOW);
    let status = stream.compress(input, &mut out[start..], DeflateFlush::Finish);
    debug_assert_eq!(status, Ok(Status::StreamEnd));
    out.truncate(start + stream.total_out() as usize);
}

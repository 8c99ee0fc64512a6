//! Zstandard.

use super::output::Output;
use super::{Fault, Step};
use alloc::vec::Vec;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::encoding::CompressionLevel;

pub(super) fn decompress(mut input: &[u8], output: &mut Output<'_>) -> Step {
    let mut decoder = FrameDecoder::new();
    loop {
        (decoder.reset(&mut input)).map_err(|_| Fault::Damaged("a frame's header is not valid"))?;
        while !decoder.is_finished() {
            decoder
                .decode_blocks(&mut input, BlockDecodingStrategy::UptoBlocks(1))
                .map_err(|_| Fault::Damaged("a block is not valid"))?;
            output.append(&decoder.collect().unwrap_or_default())?;
        }
        if input.is_empty() {
            return Ok(());
        }
    }
}

pub(super) fn compress(input: &[u8], out: &mut Vec<u8>) {
    ruzstd::encoding::compress(input, out, CompressionLevel::Fastest);
}

//! The LZ4 frame format.

use super::matcher::{self, Sink};
use super::output::{Output, Window};
use super::{Fault, Step, ensure, next_frame, take, take_array};
use alloc::vec::Vec;
use twox_hash::XxHash32;

const MAGIC: u32 = 0x184d_2204;
const VERSION_1: u8 = 0x40;
const INDEPENDENT_BLOCKS: u8 = 0x20;
const BLOCK_CHECKSUMS: u8 = 0x10;
const CONTENT_SIZE: u8 = 0x08;
const CONTENT_CHECKSUM: u8 = 0x04;
const DICTIONARY: u8 = 0x01;
const BLOCKS_OF_64_KIB: u8 = 0x40;
/// Set in a block's length when it is not compressed.
const STORED: u32 = 1 << 31;
const MAX_EXPANSION: usize = 255;
const MIN_MATCH: usize = 4;

#[inline(never)]
pub(super) fn decompress(mut input: &[u8], batch_magic: i8, output: &mut Output<'_>) -> Step {
    if input.is_empty() {
        return Err(Fault::CutShort);
    }
    while let Some(magic) = next_frame(&mut input)? {
        ensure(magic == MAGIC, "a frame does not start with 04 22 4d 18")?;
        let frame = Frame::read(&mut input, batch_magic)?;
        frame.read_blocks(&mut input, output)?;
    }
    Ok(())
}

struct Frame {
    flags: u8,
    max_block: usize,
    content_size: Option<u64>,
}

impl Frame {
    fn read(input: &mut &[u8], batch_magic: i8) -> Step<Self> {
        let start = *input;
        let [flags, sizes] = take_array(input)?;
        ensure(flags & 0xc2 == VERSION_1, "a frame has an unknown version")?;
        ensure(flags & DICTIONARY == 0, "a frame needs a dictionary")?;
        ensure(sizes & 0xcf == 0x40, "a frame has an unknown block size")?;
        let content_size = (flags & CONTENT_SIZE != 0).then(|| take_array(input));
        let content_size = content_size.transpose()?.map(u64::from_le_bytes);
        let descriptor = &start[..start.len() - input.len()];
        let [checksum] = take_array(input)?;
        // Kafka computed this over the wrong bytes until magic 1 (KIP-57).
        let is_intact = batch_magic == 0 || checksum == descriptor_checksum(descriptor);
        ensure(is_intact, "a frame's header fails its checksum")?;
        Ok(Self {
            flags,
            max_block: 1 << (8 + 2 * (sizes >> 4)),
            content_size,
        })
    }

    fn read_blocks(&self, input: &mut &[u8], output: &mut Output<'_>) -> Step {
        let start = output.position();
        while let word @ 1.. = u32::from_le_bytes(take_array(input)?) {
            let block = take(input, (word & !STORED) as usize)?;
            ensure(
                block.len() <= self.max_block,
                "a block is longer than it may be",
            )?;
            self.verify(BLOCK_CHECKSUMS, input, block)?;
            if word & STORED != 0 {
                output.append(block)?;
                continue;
            }
            let is_independent = self.flags & INDEPENDENT_BLOCKS != 0;
            let history = if is_independent {
                output.position()
            } else {
                start
            };
            let room = self.max_block.min(block.len() * MAX_EXPANSION);
            output.write(history, room, |window| read_sequences(block, window))?;
        }
        let content = output.since(start);
        let is_whole = (self.content_size).is_none_or(|size| size == content.len() as u64);
        ensure(is_whole, "a frame is not as long as it declares")?;
        self.verify(CONTENT_CHECKSUM, input, content)
    }

    fn verify(&self, flag: u8, input: &mut &[u8], covered: &[u8]) -> Step {
        if self.flags & flag == 0 {
            return Ok(());
        }
        let stored = u32::from_le_bytes(take_array(input)?);
        ensure(
            stored == XxHash32::oneshot(0, covered),
            "it fails its own checksum",
        )
    }
}

fn descriptor_checksum(descriptor: &[u8]) -> u8 {
    (XxHash32::oneshot(0, descriptor) >> 8) as u8
}

#[inline(always)]
fn read_sequences(mut input: &[u8], window: &mut Window<'_>) -> Step {
    loop {
        let [token] = take_array(&mut input)?;
        let literals = read_length(token >> 4, &mut input)?;
        window.literals(&mut input, literals)?;
        if input.is_empty() {
            return Ok(());
        }
        let distance = u16::from_le_bytes(take_array(&mut input)?);
        let length = read_length(token & 15, &mut input)?;
        window.repeat(distance.into(), length + MIN_MATCH)?;
    }
}

/// Blocks are at most 4 MiB, so this cannot overflow.
#[inline(always)]
fn read_length(nibble: u8, input: &mut &[u8]) -> Step<usize> {
    let mut length = usize::from(nibble);
    let mut goes_on = nibble == 15;
    while goes_on {
        let [byte] = take_array(input)?;
        length += usize::from(byte);
        goes_on = byte == 255;
    }
    Ok(length)
}

/// Writes independent blocks, the only kind that Kafka reads.
#[inline(never)]
pub(super) fn compress(input: &[u8], out: &mut Vec<u8>) {
    let descriptor = [VERSION_1 | INDEPENDENT_BLOCKS, BLOCKS_OF_64_KIB];
    out.extend_from_slice(&MAGIC.to_le_bytes());
    out.extend_from_slice(&descriptor);
    out.push(descriptor_checksum(&descriptor));
    for block in input.chunks(matcher::MAX_BLOCK) {
        let start = out.len();
        out.extend_from_slice(&[0; 4]);
        let most = block.len() + block.len() / 255 + 16;
        let mut word = Sink::append(out, most, |sink| put_sequences(sink, block)) as u32;
        if word as usize >= block.len() {
            out.truncate(start + 4);
            out.extend_from_slice(block);
            word = block.len() as u32 | STORED;
        }
        out[start..start + 4].copy_from_slice(&word.to_le_bytes());
    }
    out.extend_from_slice(&[0; 4]);
}

#[inline(always)]
fn put_sequences(sink: &mut Sink<'_>, block: &[u8]) {
    let tail = matcher::find(block, |sequence| {
        let length = sequence.length - MIN_MATCH;
        sink.put([nibble(sequence.literals) << 4 | nibble(length)]);
        put_rest_of_length(sink, sequence.literals);
        sink.literals(sequence.source, sequence.literals);
        sink.put((sequence.distance as u16).to_le_bytes());
        put_rest_of_length(sink, length);
    });
    sink.put([nibble(tail.len()) << 4]);
    put_rest_of_length(sink, tail.len());
    sink.literals(tail, tail.len());
}

#[inline(always)]
fn nibble(length: usize) -> u8 {
    length.min(15) as u8
}

#[inline(always)]
fn put_rest_of_length(sink: &mut Sink<'_>, length: usize) {
    let Some(mut rest) = length.checked_sub(15) else {
        return;
    };
    while rest >= 255 {
        sink.put([255]);
        rest -= 255;
    }
    sink.put([rest as u8]);
}

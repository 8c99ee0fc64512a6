//! The Huffman code of a block's literals.
//!
//! It is described by weights: a byte of weight `w` owns `1 << (w - 1)` slots of a look-up table,
//! the lightest first, and weight 0 is a byte that does not occur.

use super::fse::{Distribution, Encoder, State};
use crate::compression::bits::{BackwardBits, BitWriter};
use crate::compression::{Fault, Step, code_lengths, ensure, take, take_array};
use alloc::vec::Vec;

const MAX_BITS: u32 = 11;
pub(super) const SLOTS: usize = 1 << MAX_BITS;
const WEIGHTS_LOG: u32 = 6;
/// A description that starts with more than this lists its weights in half a byte each.
const MAX_CODED_WEIGHTS: usize = 127;
const INVALID: &str = "a Huffman code is not valid";

type Weights = [u8; 256];

/// Visits each byte that occurs, with its first slot and its length in bits. `log` is the longest.
#[inline(always)]
fn for_each_code(weights: &Weights, log: u32, mut visit: impl FnMut(u8, usize, u32)) {
    let slots = |weight: u8| 1 << (u32::from(weight) + MAX_BITS - log) >> 1;
    let used = || (0..=255).zip(*weights).filter(|(_, weight)| *weight > 0);
    let mut next = [0; 16];
    used().for_each(|(_, weight)| next[usize::from(weight + 1) % 16] += slots(weight));
    (1..16).for_each(|weight| next[weight] += next[weight - 1]);
    for (byte, weight) in used() {
        let first = &mut next[usize::from(weight) % 16];
        visit(byte, *first, log + 1 - u32::from(weight));
        *first += slots(weight);
    }
}

/// For each value of the next 11 bits: a byte, and the length of its code.
pub(super) struct Table(pub [[u8; 2]; SLOTS]);

impl Table {
    pub fn read(&mut self, input: &mut &[u8]) -> Step {
        let mut weights = [0; 256];
        let count = read_weights(input, &mut weights)?;
        // The last weight is left out: it is what brings the total to a power of two.
        let total: u32 = weights.iter().map(|&weight| 1 << weight >> 1).sum();
        let log = total.checked_ilog2().ok_or(Fault::Damaged(INVALID))? + 1;
        let last: u32 = (1 << log) - total;
        ensure(log <= MAX_BITS && last.is_power_of_two(), INVALID)?;
        weights[count] = last.ilog2() as u8 + 1;
        for_each_code(&weights, log, |byte, first, length| {
            self.0[first..][..1 << (MAX_BITS - length)].fill([byte, length as u8]);
        });
        Ok(())
    }

    pub fn decode_one_stream(&self, input: &[u8], out: &mut [u8]) -> Step {
        self.finish(BackwardBits::new(input)?, out)
    }

    pub fn decode_four_streams(&self, input: &[u8], out: &mut [u8]) -> Step {
        let mut rest = input;
        let mut sizes = take(&mut rest, 6)?;
        let quarter = out.len().div_ceil(4);
        ensure(
            3 * quarter <= out.len(),
            "there are too few literals for four streams",
        )?;
        let mut next = || {
            let start = 8 * (input.len() - rest.len()) as i32;
            let size =
                take_array(&mut sizes).map_or(rest.len(), |size| u16::from_le_bytes(size).into());
            Step::Ok((start, BackwardBits::new(take(&mut rest, size)?)?))
        };
        let streams = [next()?, next()?, next()?, next()?];
        let mut places = streams.map(|(start, bits)| start + bits.left());
        let done = (self.decode_in_turns(input, &mut places, out)).ok_or(Fault::CutShort)?;
        for (index, (start, bits)) in streams.into_iter().enumerate() {
            let end = out.len().min((index + 1) * quarter);
            let out = &mut out[index * quarter + done..end];
            self.finish(bits.at(places[index] - start), out)?;
        }
        Ok(())
    }

    /// The streams take turns, so that the processor can work on all at once. `places` count bits
    /// from the start of `input`. Gives how many bytes each stream has written.
    #[inline(never)]
    fn decode_in_turns(
        &self,
        input: &[u8],
        places: &mut [i32; 4],
        out: &mut [u8],
    ) -> Option<usize> {
        let quarter = out.len().div_ceil(4);
        let (mut at, mut done) = (*places, 0);
        while 3 * quarter + done + 5 <= out.len() && at.iter().all(|&place| place >= 57) {
            for (stream, place) in at.iter_mut().enumerate() {
                let word = input.get(((*place - 57) >> 3) as usize..)?.first_chunk()?;
                let five = out
                    .get_mut(stream * quarter + done..)?
                    .first_chunk_mut::<5>()?;
                // A set bit below those that are read shows how far they have been shifted.
                let mut ahead = u64::from_le_bytes(*word) << (-*place & 7) | 1;
                for byte in five {
                    let [symbol, length] = self.0[(ahead >> (64 - MAX_BITS)) as usize];
                    *byte = symbol;
                    ahead = ahead.wrapping_shl(length.into());
                }
                *place -= ahead.trailing_zeros() as i32;
            }
            done += 5;
        }
        *places = at;
        Some(done)
    }

    fn finish(&self, mut bits: BackwardBits<'_>, out: &mut [u8]) -> Step {
        for five in out.chunks_mut(5) {
            bits.refill();
            five.iter_mut()
                .for_each(|byte| *byte = self.next(&mut bits));
        }
        ensure(bits.left() == 0, "the literals do not fill their stream")
    }

    #[inline(always)]
    fn next(&self, bits: &mut BackwardBits<'_>) -> u8 {
        let [byte, length] = self.0[bits.peek(MAX_BITS)];
        bits.skip(length.into());
        byte
    }
}

/// Gives how many there are, which is at most 255.
fn read_weights(input: &mut &[u8], weights: &mut Weights) -> Step<usize> {
    let [header] = take_array(input)?;
    if let Some(count @ 1..) = usize::from(header).checked_sub(MAX_CODED_WEIGHTS) {
        let pairs = take(input, count.div_ceil(2))?;
        for (index, weight) in weights[..count].iter_mut().enumerate() {
            *weight = pairs[index / 2] >> (4 - index % 2 * 4) & 15;
        }
        return Ok(count);
    }
    let mut coded = take(input, header.into())?;
    let distribution = Distribution::read(&mut coded, WEIGHTS_LOG, MAX_BITS as usize + 2)?;
    let mut table = [State::default(); 1 << WEIGHTS_LOG];
    distribution.fill(&mut table, |weight| (weight as u32, 0));
    let mut bits = BackwardBits::new(coded)?;
    // Two decoders take turns until the bits run out.
    let mut states = [(); 2].map(|()| table[bits.read(distribution.log())]);
    for index in 0..254 {
        let state = &mut states[index % 2];
        weights[index] = state.base as u8;
        bits.refill();
        *state = table[usize::from(state.next) + bits.read(state.next_bits.into())];
        if bits.left() < 0 {
            weights[index + 1] = states[(index + 1) % 2].base as u8;
            return Ok(index + 2);
        }
    }
    Err(Fault::Damaged(INVALID))
}

/// Writes a code for `literals`, then them in four streams. Gives up if no code can be described.
pub(super) fn encode(literals: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let (weights, log) = choose_weights(literals);
    let last = weights.iter().rposition(|&weight| weight > 0)?;
    write_weights(&weights[..last], out)?;
    let mut codes = [(0, 0); 256];
    for_each_code(&weights, log, |byte, first, length| {
        codes[usize::from(byte)] = (first as u32 >> (MAX_BITS - length), length);
    });
    let sizes = out.len();
    out.extend_from_slice(&[0; 6]);
    for (index, quarter) in literals.chunks(literals.len().div_ceil(4)).enumerate() {
        let start = out.len();
        let mut bits = BitWriter::new(out);
        for &byte in quarter.iter().rev() {
            let (code, length) = codes[usize::from(byte)];
            bits.put(code, length);
        }
        bits.finish_with_mark();
        if index < 3 {
            let size = (out.len() - start) as u16;
            out[sizes + 2 * index..][..2].copy_from_slice(&size.to_le_bytes());
        }
    }
    Some(())
}

/// Gives the weights and the longest code's length.
fn choose_weights(literals: &[u8]) -> (Weights, u32) {
    let (mut counts, mut lengths) = ([0; 256], [0; 256]);
    literals
        .iter()
        .for_each(|&byte| counts[usize::from(byte)] += 1);
    code_lengths::choose(&counts, MAX_BITS, &mut lengths);
    let log = lengths.iter().copied().fold(0, u8::max);
    (
        lengths.map(|length| if length == 0 { 0 } else { log + 1 - length }),
        log.into(),
    )
}

fn write_weights(weights: &[u8], out: &mut Vec<u8>) -> Option<()> {
    if let Ok(header) = u8::try_from(MAX_CODED_WEIGHTS + weights.len()) {
        out.push(header);
        out.extend(
            weights
                .chunks(2)
                .map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0)),
        );
        return Some(());
    }
    let distribution = Distribution::of(weights.iter().copied(), WEIGHTS_LOG);
    if distribution.is_trivial() {
        return None;
    }
    let header = out.len();
    out.push(0);
    distribution.write(out);
    let encoder = Encoder::new(&distribution);
    let mut bits = BitWriter::new(out);
    let mut states = [0; 2];
    for (index, &weight) in weights.iter().enumerate().rev() {
        states[index % 2] = match states[index % 2] {
            0 => encoder.last_state(weight),
            later => encoder.put(weight, later, &mut bits),
        };
    }
    encoder.put_first(states[1], &mut bits);
    encoder.put_first(states[0], &mut bits);
    bits.finish_with_mark();
    let size = out.len() - header - 1;
    out[header] = size as u8;
    (size <= MAX_CODED_WEIGHTS).then_some(())
}

//! Reads a compressed block: its literals, then the sequences that place them between repeats.

use super::codes::{CODES, RECENT};
use super::fse::{Distribution, MAX_STATES, State};
use super::{COMPRESSED, MAX_BLOCK, RAW, RUN, huffman};
use crate::compression::bits::BackwardBits;
use crate::compression::output::Window;
use crate::compression::{Fault, Step, ensure, take, take_array, take_number};
use alloc::vec::Vec;

/// What one block of a frame leaves to the next.
pub(super) struct BlockReader {
    literals: Literals,
    sequences: Sequences,
}

impl BlockReader {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            literals: Literals {
                table: huffman::Table([[0; 2]; huffman::SLOTS]),
                has_table: false,
                buffer: Vec::new(),
            },
            sequences: Sequences {
                tables: [[State::default(); MAX_STATES]; 3],
                logs: [None; 3],
                recent: [0; RECENT],
            },
        }
    }

    /// Starts a frame.
    pub fn reset(&mut self) {
        self.literals.has_table = false;
        self.sequences.logs = [None; 3];
        self.sequences.recent = [1, 4, 8];
    }

    #[inline(always)]
    pub fn read(&mut self, mut block: &[u8], window: &mut Window<'_>) -> Step {
        let mut literals = self.literals.read(&mut block)?;
        let count = match take_array(&mut block)? {
            [count @ 0..128] => count.into(),
            [255] => take_number(&mut block, 2)? as usize + 0x7f00,
            [high] => usize::from(high - 128) << 8 | take_number(&mut block, 1)? as usize,
        };
        if count == 0 {
            ensure(block.is_empty(), "a block has bytes after its end")?;
        } else {
            self.sequences.read_tables(&mut block)?;
            literals = self.sequences.run(block, count, literals, window)?;
        }
        let left = literals.len();
        window.literals(&mut literals, left)
    }
}

struct Literals {
    table: huffman::Table,
    has_table: bool,
    buffer: Vec<u8>,
}

impl Literals {
    fn read<'a, 'b: 'a>(&'a mut self, block: &mut &'b [u8]) -> Step<&'a [u8]> {
        let first = *block.first().ok_or(Fault::CutShort)?;
        let (kind, format) = (first & 3, usize::from(first >> 2 & 3));
        let (count, stored) = if kind == RAW || kind == RUN {
            let (bytes, shift) = [(1, 3), (2, 4), (1, 3), (3, 4)][format];
            let count = take_number(block, bytes)? as usize >> shift;
            (count, if kind == RAW { count } else { 1 })
        } else {
            let (bytes, width) = [(3, 10), (3, 10), (4, 14), (5, 18)][format];
            let sizes = take_number(block, bytes)? >> 4;
            ((sizes % (1 << width)) as usize, (sizes >> width) as usize)
        };
        ensure(count <= MAX_BLOCK, "a block has too many literals")?;
        let mut stored = take(block, stored)?;
        if kind == RAW {
            return Ok(stored);
        }
        self.buffer.resize(count, 0);
        if kind == RUN {
            self.buffer.fill(stored[0]);
            return Ok(&self.buffer);
        }
        if kind == COMPRESSED {
            self.table.read(&mut stored)?;
            self.has_table = true;
        }
        ensure(self.has_table, "a block reuses a table that does not exist")?;
        match format {
            0 => self.table.decode_one_stream(stored, &mut self.buffer)?,
            _ => self.table.decode_four_streams(stored, &mut self.buffer)?,
        }
        Ok(&self.buffer)
    }
}

struct Sequences {
    /// In the order of [`CODES`].
    tables: [[State; MAX_STATES]; 3],
    logs: [Option<u32>; 3],
    /// The last distances, newest first.
    recent: [usize; RECENT],
}

impl Sequences {
    fn read_tables(&mut self, block: &mut &[u8]) -> Step {
        let [modes] = take_array(block)?;
        ensure(modes & 3 == 0, "a block has an unknown flag")?;
        for (index, codes) in CODES.iter().enumerate() {
            let symbols = codes.extra_bits.len();
            let distribution = match modes >> (6 - 2 * index) & 3 {
                RAW => Distribution::new(codes.default_log, codes.default_shares),
                RUN => {
                    let [symbol] = take_array(block)?;
                    ensure(
                        usize::from(symbol) < symbols,
                        "a sequence has an unknown code",
                    )?;
                    Distribution::only(symbol)
                }
                COMPRESSED => Distribution::read(block, codes.max_log, symbols)?,
                _ => continue,
            };
            distribution.fill(&mut self.tables[index], |code| {
                (codes.bases[code], codes.extra_bits[code])
            });
            self.logs[index] = Some(distribution.log());
        }
        Ok(())
    }

    /// Gives the literals that are left after the last sequence.
    #[inline(always)]
    fn run<'a>(
        &mut self,
        stream: &[u8],
        mut count: usize,
        mut literals: &'a [u8],
        window: &mut Window<'_>,
    ) -> Step<&'a [u8]> {
        let [Some(a), Some(b), Some(c)] = self.logs else {
            return Err(Fault::Damaged("a block reuses a table that does not exist"));
        };
        let mut bits = BackwardBits::new(stream)?;
        let states = [bits.read(a), bits.read(b), bits.read(c)];
        let mut decoder = Decoder {
            bits,
            states,
            left_after_values: 0,
        };
        // Two short loops keep their variables in registers, where one long one would not.
        let mut buffer = [[0; 3]; 128];
        while count > 0 {
            let sequences = &mut buffer[..count.min(128)];
            count -= sequences.len();
            decoder.decode(&self.tables, sequences);
            let mut recent = self.recent;
            for &mut [literal_count, offset_value, length] in sequences {
                recent = with_offset(recent, offset_value, literal_count);
                window.literals(&mut literals, literal_count)?;
                window.repeat(recent[0], length)?;
            }
            self.recent = recent;
        }
        ensure(
            decoder.left_after_values == 0,
            "the sequences do not fill their stream",
        )?;
        Ok(literals)
    }
}

struct Decoder<'a> {
    bits: BackwardBits<'a>,
    states: [usize; 3],
    /// The last sequence has no next states, so the stream must end just before them.
    left_after_values: i32,
}

impl Decoder<'_> {
    #[inline(never)]
    fn decode(&mut self, tables: &[[State; MAX_STATES]; 3], sequences: &mut [[usize; 3]]) {
        let (mut bits, mut states) = (self.bits, self.states);
        for sequence in sequences {
            let [literal, offset, repeat] =
                [0, 1, 2].map(|index| &tables[index][states[index] % MAX_STATES]);
            bits.refill();
            let before = bits.left();
            sequence[1] = value(offset, &mut bits);
            sequence[2] = value(repeat, &mut bits);
            // The next states take up to 26 bits.
            if before - bits.left() + i32::from(literal.extra_bits) > 31 {
                bits.refill();
            }
            sequence[0] = value(literal, &mut bits);
            self.left_after_values = bits.left();
            states[0] = next_state(literal, &mut bits);
            states[2] = next_state(repeat, &mut bits);
            states[1] = next_state(offset, &mut bits);
        }
        (self.bits, self.states) = (bits, states);
    }
}

#[inline(always)]
fn value(state: &State, bits: &mut BackwardBits<'_>) -> usize {
    state.base as usize + bits.read(state.extra_bits.into())
}

#[inline(always)]
fn next_state(state: &State, bits: &mut BackwardBits<'_>) -> usize {
    usize::from(state.next) + bits.read(state.next_bits.into())
}

/// Puts the distance that `offset_value` means first among the recent ones.
#[inline(always)]
fn with_offset(
    [a, b, c]: [usize; RECENT],
    offset_value: usize,
    literals: usize,
) -> [usize; RECENT] {
    if offset_value > RECENT {
        return [offset_value - RECENT, a, b];
    }
    // With no literals between, the newest distance would only have made the last repeat longer.
    match offset_value + usize::from(literals == 0) {
        1 => [a, b, c],
        2 => [b, a, c],
        3 => [c, a, b],
        _ => [a.wrapping_sub(1), a, b],
    }
}

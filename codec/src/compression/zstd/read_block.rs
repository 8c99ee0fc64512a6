//! Reads a compressed block: its literals, then the sequences that place them between repeats.

use super::codes::{CODES, RECENT};
use super::fse::{Distribution, MAX_STATES, State};
use super::{COMPRESSED, MAX_BLOCK, RAW, RUN, huffman};
use crate::compression::bits::BackwardBits;
use crate::compression::output::Window;
use crate::compression::{Fault, Step, ensure, take, take_array, take_number};
use alloc::vec::Vec;
use core::hint::select_unpredictable as pick;

/// What the three next states take together.
const MAX_STATE_BITS: i32 = 26;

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
    #[inline(never)]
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
    tables: Tables,
    logs: [Option<u32>; 3],
    /// The last distances, newest first.
    recent: [usize; RECENT],
}

impl Sequences {
    #[inline(never)]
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
        // Short loops keep their variables in registers, where one long one would not.
        let mut buffer = [[0; 3]; 128];
        while count > 0 {
            let sequences = &mut buffer[..count.min(128)];
            count -= sequences.len();
            decoder.decode(&self.tables, sequences);
            self.recent = resolve(self.recent, sequences);
            window.sequences(&mut literals, sequences)?;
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

type Tables = [[State; MAX_STATES]; 3];

impl Decoder<'_> {
    fn decode(&mut self, tables: &Tables, mut sequences: &mut [[usize; 3]]) {
        // The last is left to the careful way, which notes where its values end.
        while let Some(others) = sequences.len().checked_sub(1) {
            let done = self.decode_usual(tables, &mut sequences[..others]);
            self.decode_one(tables, &mut sequences[done]);
            sequences = &mut sequences[done + 1..];
        }
    }

    /// Decodes sequences for as long as each fits in one word. Gives how many that were.
    #[inline(never)]
    fn decode_usual(&mut self, tables: &Tables, sequences: &mut [[usize; 3]]) -> usize {
        let (mut bits, mut states) = (self.bits, self.states);
        let mut done = 0;
        while let (Some(sequence), Some(mut word)) = (sequences.get_mut(done), bits.word()) {
            let [literal, offset, repeat] = current(tables, states);
            let before = word.unread;
            sequence[1] = offset.base as usize + word.read(offset.extra_bits);
            sequence[2] = repeat.base as usize + word.read(repeat.extra_bits);
            sequence[0] = literal.base as usize + word.read(literal.extra_bits);
            if word.unread < MAX_STATE_BITS {
                break;
            }
            states[0] = usize::from(literal.next) + word.read(literal.next_bits);
            states[2] = usize::from(repeat.next) + word.read(repeat.next_bits);
            states[1] = usize::from(offset.next) + word.read(offset.next_bits);
            bits = bits.at(bits.left() - (before - word.unread));
            done += 1;
        }
        (self.bits, self.states) = (bits, states);
        done
    }

    #[inline(never)]
    fn decode_one(&mut self, tables: &Tables, sequence: &mut [usize; 3]) {
        let ([literal, offset, repeat], bits) = (current(tables, self.states), &mut self.bits);
        bits.refill();
        sequence[1] = value(offset, bits);
        sequence[2] = value(repeat, bits);
        bits.refill();
        sequence[0] = value(literal, bits);
        self.left_after_values = bits.left();
        self.states[0] = next_state(literal, bits);
        self.states[2] = next_state(repeat, bits);
        self.states[1] = next_state(offset, bits);
    }
}

#[inline(always)]
fn current(tables: &Tables, states: [usize; 3]) -> [&State; 3] {
    [0, 1, 2].map(|index| &tables[index][states[index] % MAX_STATES])
}

#[inline(always)]
fn value(state: &State, bits: &mut BackwardBits<'_>) -> usize {
    state.base as usize + bits.read(state.extra_bits.into())
}

#[inline(always)]
fn next_state(state: &State, bits: &mut BackwardBits<'_>) -> usize {
    usize::from(state.next) + bits.read(state.next_bits.into())
}

/// Turns offset values into distances, and gives the recent ones afterwards.
#[inline(never)]
fn resolve(
    [mut a, mut b, mut c]: [usize; RECENT],
    sequences: &mut [[usize; 3]],
) -> [usize; RECENT] {
    for [literals, offset, _] in sequences {
        // With no literals between, the newest distance would only have made the last repeat longer.
        let rank = offset.saturating_add(usize::from(*literals == 0));
        // Which it is is as good as random, so choose without a branch.
        let mut distance = pick(rank == 1, a, a.wrapping_sub(1));
        distance = pick(rank == 2, b, distance);
        distance = pick(rank == 3, c, distance);
        *offset = pick(*offset > RECENT, offset.wrapping_sub(RECENT), distance);
        (a, b, c) = (*offset, pick(rank > 1, a, b), pick(rank > 2, b, c));
    }
    [a, b, c]
}

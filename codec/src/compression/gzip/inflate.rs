//! Reads DEFLATE (RFC 1951) straight into the output, with no window of its own.

use super::alphabet::{
    DYNAMIC, END_OF_BLOCK, FIXED, FIXED_DISTANCES, MAX_BITS, MAX_REPEAT, MAX_SYMBOLS, ORDER,
    STORED, fixed_literals,
};
use crate::compression::bits::ForwardBits;
use crate::compression::output::{Output, Window};
use crate::compression::{Fault, Step, ensure, take, take_array};

const INVALID: &str = "a Huffman code is not valid";

/// `expected` is a guess at the length of the result.
pub(super) fn inflate(input: &mut &[u8], expected: usize, output: &mut Output<'_>) -> Step {
    let start = output.position();
    let mut bits = ForwardBits::new(input);
    let mut codes = Codes {
        literals: Code::EMPTY,
        distances: Code::EMPTY,
        are_fixed: false,
    };
    let mut is_last = false;
    while !is_last {
        bits.refill();
        is_last = bits.read(1) == 1;
        let outcome = match bits.read(2) {
            STORED => copy_stored(&mut bits, output),
            kind @ (FIXED | DYNAMIC) => {
                let read = if kind == FIXED {
                    codes.use_fixed()
                } else {
                    codes.read(&mut bits)
                };
                read.and_then(|()| codes.decode_block(&mut bits, start, expected, output))
            }
            _ => Err(Fault::Damaged("a block has an unknown type")),
        };
        // Whatever went wrong past the end of the input, the end is the cause.
        *input = bits.rest()?;
        outcome?;
    }
    Ok(())
}

fn copy_stored(bits: &mut ForwardBits<'_>, output: &mut Output<'_>) -> Step {
    let mut rest = bits.rest()?;
    let length = u16::from_le_bytes(take_array(&mut rest)?);
    let inverse = u16::from_le_bytes(take_array(&mut rest)?);
    ensure(length == !inverse, "a stored block's two lengths differ")?;
    output.append(take(&mut rest, length.into())?)?;
    *bits = ForwardBits::new(rest);
    Ok(())
}

struct Codes {
    /// Literals, the end of the block, and the lengths of repeats.
    literals: Code<1024>,
    distances: Code<256>,
    are_fixed: bool,
}

impl Codes {
    fn use_fixed(&mut self) -> Step {
        if !core::mem::replace(&mut self.are_fixed, true) {
            self.literals.build(&fixed_literals(), &LITERALS)?;
            self.distances.build(&FIXED_DISTANCES, &DISTANCES)?;
        }
        Ok(())
    }

    fn read(&mut self, bits: &mut ForwardBits<'_>) -> Step {
        self.are_fixed = false;
        let (literals, distances) = (bits.read(5) + 257, bits.read(5) + 1);
        ensure(literals <= 286 && distances <= 30, INVALID)?;
        let mut lengths = [0; 19];
        for symbol in &ORDER[..bits.read(4) + 4] {
            bits.refill();
            lengths[usize::from(*symbol)] = bits.read(3) as u8;
        }
        // The code lengths have a code of their own.
        self.distances.build(&lengths, &LITERALS)?;
        let mut lengths = [0; MAX_SYMBOLS + 32];
        let lengths = &mut lengths[..literals + distances];
        read_lengths(&self.distances, bits, lengths)?;
        ensure(lengths[END_OF_BLOCK] != 0, INVALID)?;
        self.literals.build(&lengths[..literals], &LITERALS)?;
        self.distances.build(&lengths[literals..], &DISTANCES)
    }

    fn decode_block(
        &self,
        bits: &mut ForwardBits<'_>,
        start: usize,
        expected: usize,
        output: &mut Output<'_>,
    ) -> Step {
        loop {
            let written = output.position() - start;
            let room = expected.checked_sub(written).unwrap_or(written) + 2 * MAX_REPEAT;
            // At the limit there is no more room to come back for.
            let margin = if room > output.allowance() {
                0
            } else {
                MAX_REPEAT + 2
            };
            let mut local = *bits;
            let outcome = output.write(start, room, |window| {
                self.decode(&mut local, margin, window)
            });
            *bits = local;
            bits.rest()?;
            if outcome? {
                return Ok(());
            }
        }
    }

    /// Gives whether the block ended, as opposed to the room falling below `margin`.
    #[inline(always)]
    fn decode(
        &self,
        bits: &mut ForwardBits<'_>,
        margin: usize,
        window: &mut Window<'_>,
    ) -> Step<bool> {
        while window.room() >= margin as isize {
            bits.refill();
            let mut entry = self.literals.next(bits);
            // One refill is enough for three literals, or for a length and its distance.
            if entry.is(LITERAL) {
                window.push(entry.base() as u8)?;
                entry = self.literals.next(bits);
                if entry.is(LITERAL) {
                    window.push(entry.base() as u8)?;
                    entry = self.literals.next(bits);
                    if entry.is(LITERAL) {
                        window.push(entry.base() as u8)?;
                        continue;
                    }
                }
                bits.refill();
            }
            if !entry.is(RANGE) {
                return ensure(entry.is(END), INVALID).map(|()| true);
            }
            let length = entry.base() + bits.read(entry.extra_bits());
            let entry = self.distances.next(bits);
            // An entry that is not valid has a base of 0, which is refused as a distance.
            window.repeat(entry.base() + bits.read(entry.extra_bits()), length)?;
        }
        Ok(false)
    }
}

fn read_lengths(code: &Code<256>, bits: &mut ForwardBits<'_>, mut lengths: &mut [u8]) -> Step {
    let mut previous = None;
    while !lengths.is_empty() {
        bits.refill();
        let entry = code.next(bits);
        ensure(entry.is(LITERAL), INVALID)?;
        let (length, count) = match entry.base() {
            16 => (previous.ok_or(Fault::Damaged(INVALID))?, 3 + bits.read(2)),
            17 => (0, 3 + bits.read(3)),
            18 => (0, 11 + bits.read(7)),
            length => (length as u8, 1),
        };
        let run = lengths
            .split_off_mut(..count)
            .ok_or(Fault::Damaged(INVALID))?;
        run.iter_mut().for_each(|each| *each = length);
        previous = Some(length);
    }
    Ok(())
}

/// A symbol's meaning. From the lowest byte: its code's length, its kind with its extra bits, and
/// two bytes of base value. Zero is no symbol.
#[derive(Clone, Copy)]
struct Entry(u32);

const LITERAL: u32 = 0x8000;
const RANGE: u32 = 0x4000;
const END: u32 = 0x2000;

impl Entry {
    #[inline(always)]
    fn is(self, kind: u32) -> bool {
        self.0 & kind != 0
    }

    #[inline(always)]
    fn length(self) -> u32 {
        self.0 & 63
    }

    #[inline(always)]
    fn extra_bits(self) -> u32 {
        self.0 >> 8 & 15
    }

    #[inline(always)]
    fn base(self) -> usize {
        self.0 as usize >> 16
    }
}

static LITERALS: [Entry; MAX_SYMBOLS] = {
    let mut entries = with_ranges([Entry(0); MAX_SYMBOLS], END_OF_BLOCK + 1, 28, 3, 4);
    let mut byte = 0;
    while byte < 256 {
        entries[byte] = Entry((byte as u32) << 16 | LITERAL);
        byte += 1;
    }
    entries[END_OF_BLOCK] = Entry(END);
    entries[285] = Entry((MAX_REPEAT as u32) << 16 | RANGE);
    entries
};

static DISTANCES: [Entry; 32] = with_ranges([Entry(0); 32], 0, 30, 1, 2);

/// Lays ranges end to end from `base`. After the first two groups, each group's are twice as wide.
const fn with_ranges<const N: usize>(
    mut entries: [Entry; N],
    first: usize,
    count: usize,
    mut base: u32,
    group: usize,
) -> [Entry; N] {
    let mut index = 0;
    while index < count {
        let extra_bits = (index / group).saturating_sub(1) as u32;
        entries[first + index] = Entry(base << 16 | RANGE | extra_bits << 8);
        base += 1 << extra_bits;
        index += 1;
    }
    entries
}

/// A canonical Huffman code. Short codes are looked up among `N` slots; long ones are searched for.
struct Code<const N: usize> {
    slots: [Entry; N],
    /// How many codes have each length.
    counts: [u16; MAX_BITS + 1],
    /// In the order of their codes.
    sorted: [Entry; MAX_SYMBOLS],
}

impl<const N: usize> Code<N> {
    const EMPTY: Self = Self {
        slots: [Entry(0); N],
        counts: [0; MAX_BITS + 1],
        sorted: [Entry(0); MAX_SYMBOLS],
    };

    fn build(&mut self, lengths: &[u8], meanings: &[Entry]) -> Step {
        self.sort(lengths, meanings)?;
        // Codes are stored first bit lowest, so a table one bit wider is the same table twice.
        self.slots[0] = Entry(0);
        let (mut code, mut sorted) = (0u16, self.sorted.iter());
        for length in 1..=N.ilog2() as usize {
            self.slots
                .copy_within(..1 << (length - 1), 1 << (length - 1));
            for entry in sorted.by_ref().take(self.counts[length].into()) {
                self.slots[usize::from(code.reverse_bits()) % N] = *entry;
                code = code.wrapping_add(1 << (16 - length));
            }
        }
        Ok(())
    }

    fn sort(&mut self, lengths: &[u8], meanings: &[Entry]) -> Step {
        let used = || {
            lengths
                .iter()
                .zip(meanings)
                .filter(|(length, _)| **length != 0)
        };
        self.counts = [0; MAX_BITS + 1];
        used().for_each(|(length, _)| self.counts[usize::from(length & 15)] += 1);
        let (mut starts, mut total, mut unused) = ([0; MAX_BITS + 1], 0, 1 << MAX_BITS);
        for (length, &count) in self.counts.iter().enumerate() {
            starts[length] = usize::from(total);
            total += count;
            unused -= i32::from(count) << (MAX_BITS - length);
        }
        // Like zlib, accept gaps only in a code that has no symbol, or one of one bit.
        ensure(
            unused == 0 || (unused > 0 && total == self.counts[1]),
            INVALID,
        )?;
        for (&length, meaning) in used() {
            let start = &mut starts[usize::from(length & 15)];
            self.sorted[*start] = Entry(meaning.0 | u32::from(length));
            *start += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn next(&self, bits: &mut ForwardBits<'_>) -> Entry {
        let mut entry = self.slots[bits.peek(N.ilog2())];
        if entry.0 == 0 {
            entry = self.search(bits.peek(MAX_BITS as u32));
        }
        bits.skip(entry.length());
        entry
    }

    #[cold]
    fn search(&self, mut ahead: usize) -> Entry {
        // `rank` is the code's place among those of the length at hand.
        let (mut rank, mut start) = (0, 0);
        for count in self.counts[1..].iter().map(|&count| usize::from(count)) {
            rank = rank * 2 + (ahead & 1);
            if rank < count {
                return self.sorted[start + rank];
            }
            (rank, start, ahead) = (rank - count, start + count, ahead >> 1);
        }
        Entry(0)
    }
}

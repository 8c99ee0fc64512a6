//! Writes DEFLATE.

use super::alphabet::{
    DYNAMIC, END_OF_BLOCK, FIXED, FIXED_DISTANCES, MAX_BITS, MAX_REPEAT, MAX_SYMBOLS, ORDER,
    STORED, fixed_literals,
};
use super::chains::{Chains, Repeat};
use crate::compression::bits::BitWriter;
use crate::compression::code_lengths;
use alloc::vec::Vec;

/// A block ends with the token that reaches this, and so would still fit in one stored block.
const BLOCK: usize = 60_000;
/// A repeat this long is taken without looking for a better one at the next byte.
const GOOD_REPEAT: usize = 32;
/// Distance symbols are numbered from here, so that one table holds both codes.
const DISTANCES: usize = MAX_SYMBOLS;
const SYMBOLS: usize = DISTANCES + 32;

/// A symbol, and the bits that follow its code.
#[derive(Clone, Copy)]
struct Token {
    symbol: u16,
    extra: u16,
    extra_bits: u8,
}

impl Token {
    fn new(symbol: usize, extra: usize, extra_bits: u32) -> Self {
        Self {
            symbol: symbol as u16,
            extra: extra as u16,
            extra_bits: extra_bits as u8,
        }
    }

    /// `1 << group_log` symbols share each number of extra bits.
    fn ranged(first_symbol: usize, value: usize, group_log: u32) -> Self {
        let extra_bits = (value | 1).ilog2().saturating_sub(group_log);
        Self::new(
            first_symbol + ((extra_bits as usize) << group_log) + (value >> extra_bits),
            value,
            extra_bits,
        )
    }
}

pub(super) fn deflate(input: &[u8], out: &mut Vec<u8>) {
    let (mut bits, mut chains, mut tokens) = (BitWriter::new(out), Chains::new(input), Vec::new());
    let (mut at, mut repeat) = (0, Repeat::default());
    loop {
        let start = at;
        tokens.clear();
        while at < input.len().min(start + BLOCK) {
            (at, repeat) = add_tokens(input, at, repeat, &mut chains, &mut tokens);
        }
        tokens.push(Token::new(END_OF_BLOCK, 0, 0));
        bits.put(u32::from(at == input.len()), 1);
        write_block(&input[start..at], &tokens, &mut bits);
        if at == input.len() {
            return bits.finish();
        }
    }
}

/// Adds a literal or a repeat. Gives the next position, and the repeat there if one is known.
#[inline(always)]
fn add_tokens(
    input: &[u8],
    at: usize,
    known: Repeat,
    chains: &mut Chains<'_>,
    tokens: &mut Vec<Token>,
) -> (usize, Repeat) {
    let Repeat { length, distance } = if known.length > 0 {
        known
    } else {
        chains.longest(at, 0)
    };
    let better = match length {
        1..GOOD_REPEAT => chains.longest(at + 1, length),
        _ => Repeat::default(),
    };
    if length == 0 || better.length > 0 {
        tokens.push(Token::new(input[at].into(), 0, 0));
        return (at + 1, better);
    }
    let length_token = match length {
        MAX_REPEAT => Token::new(285, 0, 0),
        _ => Token::ranged(END_OF_BLOCK + 1, length - 3, 2),
    };
    tokens.extend([length_token, Token::ranged(DISTANCES, distance - 1, 1)]);
    (at + length, better)
}

/// Writes whichever kind of block is shortest.
fn write_block(plain: &[u8], tokens: &[Token], bits: &mut BitWriter<'_>) {
    let (mut own, mut fixed) = ([0; SYMBOLS], [0; SYMBOLS]);
    let counts = count(tokens);
    code_lengths::choose(&counts[..DISTANCES], MAX_BITS as u32, &mut own[..DISTANCES]);
    code_lengths::choose(&counts[DISTANCES..], MAX_BITS as u32, &mut own[DISTANCES..]);
    fixed[..DISTANCES].copy_from_slice(&fixed_literals());
    fixed[DISTANCES..].copy_from_slice(&FIXED_DISTANCES);
    let description = Description::of(&own);

    let (own_cost, fixed_cost) = (
        description.cost() + cost(tokens, &own),
        cost(tokens, &fixed),
    );
    if own_cost.min(fixed_cost) > 8 * (plain.len() + 5) {
        bits.put(STORED as u32, 2);
        bits.align();
        bits.put(plain.len() as u32, 16);
        bits.put(!plain.len() as u32, 16);
        plain.iter().for_each(|&byte| bits.put(byte.into(), 8));
    } else if fixed_cost <= own_cost {
        bits.put(FIXED as u32, 2);
        write_tokens(tokens, &fixed, bits);
    } else {
        bits.put(DYNAMIC as u32, 2);
        description.write(bits);
        write_tokens(tokens, &own, bits);
    }
}

fn count(tokens: &[Token]) -> [u32; SYMBOLS] {
    let mut counts = [0; SYMBOLS];
    tokens
        .iter()
        .for_each(|token| counts[usize::from(token.symbol)] += 1);
    counts
}

/// In bits.
#[inline(never)]
fn cost(tokens: &[Token], lengths: &[u8; SYMBOLS]) -> usize {
    tokens
        .iter()
        .map(|token| usize::from(lengths[usize::from(token.symbol)] + token.extra_bits))
        .sum()
}

#[inline(never)]
fn write_tokens(tokens: &[Token], lengths: &[u8; SYMBOLS], bits: &mut BitWriter<'_>) {
    let mut codes = [0; SYMBOLS];
    for alphabet in [0..DISTANCES, DISTANCES..SYMBOLS] {
        // Codes rise with their length, then with their symbol. They are written first bit lowest.
        let mut next = [0u16; MAX_BITS + 2];
        let used = || {
            alphabet
                .clone()
                .map(|symbol| (symbol, usize::from(lengths[symbol])))
                .filter(|(_, length)| *length > 0)
        };
        used().for_each(|(_, length)| next[length + 1] += 1 << (MAX_BITS - length));
        (1..=MAX_BITS).for_each(|length| next[length] += next[length - 1]);
        for (symbol, length) in used() {
            codes[symbol] = (next[length] << 1).reverse_bits();
            next[length] += 1 << (MAX_BITS - length);
        }
    }
    for token in tokens {
        let (code, length) = (
            codes[usize::from(token.symbol)],
            lengths[usize::from(token.symbol)],
        );
        bits.put(
            u32::from(code) | u32::from(token.extra) << length,
            (length + token.extra_bits).into(),
        );
    }
}

/// How a dynamic block gives its code lengths: in runs, which have a code of their own.
struct Description {
    literals: usize,
    distances: usize,
    runs: Vec<Token>,
    run_lengths: [u8; SYMBOLS],
}

impl Description {
    fn of(lengths: &[u8; SYMBOLS]) -> Self {
        let (literals, distances) = lengths.split_at(DISTANCES);
        let used = |lengths: &[u8]| {
            lengths
                .iter()
                .rposition(|&length| length > 0)
                .map_or(0, |last| last + 1)
        };
        let (literals, distances) = (&literals[..used(literals)], &distances[..used(distances)]);
        let mut runs = Vec::new();
        for run in literals.chunk_by(u8::eq).chain(distances.chunk_by(u8::eq)) {
            add_run(run[0].into(), run.len(), &mut runs);
        }
        let mut run_lengths = [0; SYMBOLS];
        code_lengths::choose(&count(&runs)[..ORDER.len()], 7, &mut run_lengths);
        Self {
            literals: literals.len(),
            distances: distances.len(),
            runs,
            run_lengths,
        }
    }

    fn cost(&self) -> usize {
        14 + 3 * ORDER.len() + cost(&self.runs, &self.run_lengths)
    }

    fn write(&self, bits: &mut BitWriter<'_>) {
        bits.put(self.literals as u32 - 257, 5);
        bits.put(self.distances as u32 - 1, 5);
        bits.put(ORDER.len() as u32 - 4, 4);
        for symbol in ORDER {
            bits.put(self.run_lengths[usize::from(symbol)].into(), 3);
        }
        write_tokens(&self.runs, &self.run_lengths, bits);
    }
}

fn add_run(length: usize, count: usize, runs: &mut Vec<Token>) {
    let mut left = count;
    while left > 0 {
        let (symbol, least, extra_bits) = match (length, left) {
            (0, 11..) => (18, 11, 7),
            (0, 3..) => (17, 3, 3),
            (_, 3..) if left < count => (16, 3, 2),
            _ => (length, 1, 0),
        };
        let extra = (left - least).min((1 << extra_bits) - 1);
        runs.push(Token::new(symbol, extra, extra_bits));
        left -= least + extra;
    }
}

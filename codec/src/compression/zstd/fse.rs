//! Finite state entropy, which codes a block's sequences and its Huffman weights.

use crate::compression::bits::{BitWriter, ForwardBits};
use crate::compression::{Step, ensure};
use alloc::vec::Vec;

pub(super) const MAX_STATES: usize = 512;
pub(super) const MAX_SYMBOLS: usize = 64;
const MIN_LOG: u32 = 5;

/// How many of the `1 << log` states each symbol owns. A share of -1 is one state, for a rare symbol.
pub(super) struct Distribution {
    log: u32,
    shares: [i16; MAX_SYMBOLS],
}

impl Distribution {
    pub fn new(log: u32, known: &[i16]) -> Self {
        let mut shares = [0; MAX_SYMBOLS];
        shares[..known.len()].copy_from_slice(known);
        Self { log, shares }
    }

    /// One symbol, which takes no bits.
    pub fn only(symbol: u8) -> Self {
        let mut distribution = Self::new(0, &[]);
        distribution.shares[usize::from(symbol) % MAX_SYMBOLS] = 1;
        distribution
    }

    /// Scales the counts of `symbols`. `log` is at least 6, so that each can have a state.
    pub fn of(symbols: impl ExactSizeIterator<Item = u8>, log: u32) -> Self {
        let total = symbols.len();
        let mut counts = [0; MAX_SYMBOLS];
        symbols.for_each(|symbol| counts[usize::from(symbol) % MAX_SYMBOLS] += 1);
        let mut shares = counts
            .map(|count: usize| (((count << log) + total / 2) / total).max(count.min(1)) as i16);
        let mut spare = (1 << log) - shares.iter().sum::<i16>();
        while let (true, Some(largest)) = (spare != 0, shares.iter_mut().max()) {
            let change = spare.max(-(*largest + 3) / 4);
            *largest += change;
            spare -= change;
        }
        Self { log, shares }
    }

    pub fn log(&self) -> u32 {
        self.log
    }

    /// Whether one symbol owns every state, which the format has another way to say.
    pub fn is_trivial(&self) -> bool {
        self.shares.contains(&(1 << self.log))
    }

    pub fn read(input: &mut &[u8], max_log: u32, symbols: usize) -> Step<Self> {
        let mut bits = ForwardBits::new(input);
        bits.refill();
        let mut distribution = Self::new(bits.read(4) as u32 + MIN_LOG, &[]);
        ensure(distribution.log <= max_log, "an entropy table is too large")?;
        let (mut left, mut symbol) = (1 << distribution.log, 0);
        while left > 0 {
            ensure(symbol < symbols, "an entropy table has too many symbols")?;
            bits.refill();
            let (width, short) = share_coding(left);
            let mut value = bits.read(width);
            if value >= short && bits.read(1) == 1 {
                value += (1 << width) - short;
            }
            distribution.shares[symbol] = value as i16 - 1;
            left -= value.abs_diff(1);
            symbol += 1;
            let mut zeros = if value == 1 { 3 } else { 0 };
            while zeros == 3 && symbol < symbols {
                bits.refill();
                zeros = bits.read(2);
                symbol += zeros;
            }
        }
        *input = bits.rest()?;
        Ok(distribution)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let mut bits = BitWriter::new(out);
        bits.put(self.log - MIN_LOG, 4);
        let (mut left, mut shares) = (1 << self.log, &self.shares[..]);
        while let (1.., Some(&share)) = (left, shares.split_off_first()) {
            let (width, short) = share_coding(left);
            match (share + 1) as usize {
                value if value < short => bits.put(value as u32, width),
                value if value >> width == 0 => bits.put(value as u32, width + 1),
                value => bits.put((value + short) as u32, width + 1),
            }
            left -= usize::from(share.unsigned_abs());
            let mut zeros = if share == 0 { 3 } else { 0 };
            while zeros == 3 {
                zeros = shares
                    .iter()
                    .take(3)
                    .take_while(|&&share| share == 0)
                    .count();
                bits.put(zeros as u32, 2);
                shares = &shares[zeros..];
            }
        }
        bits.finish();
    }

    /// Visits each state with its symbol and its rank, which runs from that symbol's share to just
    /// under twice that.
    #[inline(always)]
    fn for_each_state(&self, mut visit: impl FnMut(usize, usize, u32)) {
        let symbols = self.spread();
        let mut ranks = self.shares.map(i16::unsigned_abs);
        for (state, &symbol) in symbols.iter().take(1 << self.log).enumerate() {
            let symbol = usize::from(symbol) % MAX_SYMBOLS;
            visit(state, symbol, ranks[symbol].into());
            ranks[symbol] += 1;
        }
    }

    /// Gives rare symbols the last states, and scatters the others over the rest.
    fn spread(&self) -> [u8; MAX_STATES] {
        let size = 1 << self.log;
        let mut symbols = [0; MAX_STATES];
        let mut common = size;
        for (symbol, _) in (0..).zip(self.shares).filter(|(_, share)| *share < 0) {
            common -= 1;
            symbols[common] = symbol;
        }
        let (mut state, step) = (0, size / 2 + size / 8 + 3);
        for (symbol, share) in (0..).zip(self.shares) {
            for _ in 0..share {
                symbols[state % MAX_STATES] = symbol;
                state = (state + step) & (size - 1);
                while state >= common {
                    state = (state + step) & (size - 1);
                }
            }
        }
        symbols
    }

    /// Fills a decoder's table. `meaning` gives a symbol's least value and its extra bits.
    #[inline(always)]
    pub fn fill(&self, states: &mut [State], meaning: impl Fn(usize) -> (u32, u8)) {
        self.for_each_state(|state, symbol, rank| {
            let (base, extra_bits) = meaning(symbol);
            let next_bits = self.log - rank.ilog2();
            let next = ((rank << next_bits) - (1 << self.log)) as u16;
            states[state] = State {
                base,
                next,
                next_bits: next_bits as u8,
                extra_bits,
            };
        });
    }
}

/// With `left` states to give out: the width of a share, and how many values need no further bit.
fn share_coding(left: usize) -> (u32, usize) {
    let width = (left + 1).ilog2();
    (width, (2 << width) - 2 - left)
}

/// What a decoder does in one state.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub base: u32,
    /// The next state is this, plus `next_bits` from the stream.
    pub next: u16,
    pub next_bits: u8,
    pub extra_bits: u8,
}

/// Codes symbols, last first.
pub(super) struct Encoder {
    log: u32,
    shares: [u16; MAX_SYMBOLS],
    /// Where each symbol's states start in `states`.
    starts: [u16; MAX_SYMBOLS],
    /// Each with `1 << log` added.
    states: [u16; MAX_STATES],
}

impl Encoder {
    pub fn new(distribution: &Distribution) -> Self {
        let shares = distribution.shares.map(i16::unsigned_abs);
        let mut total = 0;
        let starts = shares.map(|share| {
            total += share;
            total - share
        });
        let mut states = [0; MAX_STATES];
        distribution.for_each_state(|state, symbol, rank| {
            let index = starts[symbol] + rank as u16 - shares[symbol];
            states[usize::from(index)] = state as u16 + (1 << distribution.log);
        });
        Self {
            log: distribution.log,
            shares,
            starts,
            states,
        }
    }

    /// The state in which a decoder meets the last symbol.
    pub fn last_state(&self, symbol: u8) -> u32 {
        self.state(usize::from(symbol), 0)
    }

    /// Writes the way from a state of `symbol` to `later`, and gives that state.
    #[inline(always)]
    pub fn put(&self, symbol: u8, later: u32, bits: &mut BitWriter<'_>) -> u32 {
        let symbol = usize::from(symbol) % MAX_SYMBOLS;
        let share = u32::from(self.shares[symbol]);
        let most = self.log - (share | 1).ilog2();
        let count = most - u32::from(later >> most < share);
        bits.put(later, count);
        self.state(symbol, (later >> count) - share)
    }

    /// Writes the state that a decoder starts in.
    #[inline(always)]
    pub fn put_first(&self, state: u32, bits: &mut BitWriter<'_>) {
        bits.put(state, self.log);
    }

    #[inline(always)]
    fn state(&self, symbol: usize, index: u32) -> u32 {
        self.states[(usize::from(self.starts[symbol]) + index as usize) % MAX_STATES].into()
    }
}

//! Finds the longest of several earlier matches. People choose gzip for its ratio, so it gets a
//! more thorough search than the other codecs.

use super::alphabet::MAX_REPEAT;
use crate::compression::matcher::common_prefix;
use alloc::{vec, vec::Vec};

const WINDOW: usize = 32 * 1024;
const MIN_REPEAT: usize = 4;
const CANDIDATES: usize = 24;

#[derive(Clone, Copy, Default)]
pub(super) struct Repeat {
    /// Zero if there is none.
    pub length: usize,
    pub distance: usize,
}

/// For each hash of four bytes, a list of the places that have it, latest first.
pub(super) struct Chains<'a> {
    input: &'a [u8],
    /// Positions are kept in 16 bits. A stale one only wastes a comparison.
    latest: Vec<u16>,
    previous: Vec<u16>,
    added: usize,
}

impl<'a> Chains<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        let size = input.len().min(WINDOW).next_power_of_two();
        Self {
            input,
            latest: vec![0; size],
            previous: vec![0; size],
            added: 0,
        }
    }

    /// The longest repeat at `at`, if it is longer than `to_beat`. `at` must rise from call to call.
    pub fn longest(&mut self, at: usize, to_beat: usize) -> Repeat {
        let mut best = Repeat::default();
        let later = &self.input[at..self.input.len().min(at + MAX_REPEAT)];
        let mut needed = MIN_REPEAT.max(to_beat + 1);
        if later.len() < needed {
            return best;
        }
        self.add_through(at);
        let (mask, mut distance) = (self.previous.len() - 1, 0);
        for _ in 0..if to_beat == 0 {
            CANDIDATES
        } else {
            CANDIDATES / 2
        } {
            let further =
                usize::from((at as u16).wrapping_sub(self.previous[(at - distance) & mask]));
            if further <= distance || further > at.min(WINDOW) {
                break;
            }
            distance = further;
            let earlier = &self.input[at - distance..];
            // Most candidates already differ where they would have to outdo the best.
            if earlier[needed - 4..needed] != later[needed - 4..needed] {
                continue;
            }
            let length = common_prefix(earlier, later);
            if length >= needed {
                (best, needed) = (Repeat { length, distance }, length + 1);
                if length == later.len() {
                    break;
                }
            }
        }
        best
    }

    #[inline(always)]
    fn add_through(&mut self, last: usize) {
        let mask = self.previous.len() - 1;
        for (at, four) in (self.added..).zip(self.input[self.added..last + 4].windows(4)) {
            let word = u32::from_le_bytes([four[0], four[1], four[2], four[3]]);
            let latest = &mut self.latest[(word.wrapping_mul(0x9e37_79b1) >> 17) as usize & mask];
            self.previous[at & mask] = core::mem::replace(latest, at as u16);
        }
        self.added = last + 1;
    }
}

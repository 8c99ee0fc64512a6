//! Finds where a frame starts, in bytes that begin anywhere.

use crate::limits::MAX_CANDIDATE_BYTES;
use std::collections::VecDeque;

/// Places that look like a frame's start and wait for the rest of it.
const MAX_CANDIDATES: usize = 32;
/// Bytes that may be decoded on trial for each byte searched, which keeps the search linear.
const TRIAL_BYTES_PER_BYTE: usize = 8;

/// How much some bytes look like the start of a frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// A frame, if all of it decodes.
    Possible,
    /// A frame, if all of it decodes or a TCP segment starts here too.
    Strong,
}

/// The kind of frame that one direction of a connection carries.
pub(super) trait Expectation {
    /// The bytes that `likeness` needs, size included.
    fn header_bytes(&self) -> usize;
    fn likeness(&self, start: &[u8]) -> Likeness;
    fn decodes(&self, frame: &[u8]) -> bool;
    /// Whether a frame that begins where the last one ended may be trusted with its size.
    fn may_follow(&self, start: &[u8]) -> bool;
}

/// Positions count from the start of the caller's buffer.
#[derive(Default)]
pub(super) struct Search {
    scanned: usize,
    segment_starts: VecDeque<usize>,
    candidates: Vec<std::ops::Range<usize>>,
    trial_budget: usize,
}

impl Search {
    pub(super) fn add_segment(&mut self, start: usize, length: usize) {
        self.segment_starts.push_back(start);
        let allowance = length.saturating_mul(TRIAL_BYTES_PER_BYTE);
        self.trial_budget = self.trial_budget.saturating_add(allowance);
    }

    /// Looks through what is new in `buffer`, and gives the start of the first frame.
    pub(super) fn find(&mut self, buffer: &[u8], expected: &dyn Expectation) -> Option<usize> {
        if let Some(start) = self.try_candidates(buffer, expected) {
            return Some(start);
        }
        let end = (buffer.len() + 1).saturating_sub(expected.header_bytes());
        while self.scanned < end {
            let start = self.scanned;
            self.scanned += 1;
            let is_aligned = self.segment_starts.front() == Some(&start);
            if is_aligned {
                self.segment_starts.pop_front();
            }
            // Sizes have a small first byte, which rules out most places at once.
            if buffer[start] >= 0x10 || !is_aligned && buffer[start] != 0 {
                continue;
            }
            match expected.likeness(&buffer[start..]) {
                Likeness::None => {}
                Likeness::Strong if is_aligned => return Some(start),
                _ if self.consider(start, buffer, expected) => return Some(start),
                _ => {}
            }
        }
        None
    }

    /// Forgets the bytes that can start no frame, and gives their count for the caller to drop.
    pub(super) fn release(&mut self) -> usize {
        let count = self
            .candidates
            .first()
            .map_or(self.scanned, |first| first.start);
        self.scanned -= count;
        self.segment_starts
            .iter_mut()
            .for_each(|start| *start -= count);
        for candidate in &mut self.candidates {
            *candidate = candidate.start - count..candidate.end - count;
        }
        count
    }

    fn consider(&mut self, start: usize, buffer: &[u8], expected: &dyn Expectation) -> bool {
        let Some(length) = declared_length(&buffer[start..]).filter(|n| *n <= MAX_CANDIDATE_BYTES)
        else {
            return false;
        };
        if let Some(frame) = buffer.get(start..start + length) {
            return self.passes_trial(frame, expected);
        }
        if self.candidates.len() == MAX_CANDIDATES {
            self.candidates.pop();
        }
        self.candidates.push(start..start + length);
        false
    }

    fn try_candidates(&mut self, buffer: &[u8], expected: &dyn Expectation) -> Option<usize> {
        let whole = self
            .candidates
            .extract_if(.., |range| range.end <= buffer.len());
        let whole: Vec<_> = whole.collect();
        let found = whole
            .into_iter()
            .find(|range| self.passes_trial(&buffer[range.clone()], expected));
        found.map(|range| range.start)
    }

    fn passes_trial(&mut self, frame: &[u8], expected: &dyn Expectation) -> bool {
        let Some(left) = self.trial_budget.checked_sub(frame.len()) else {
            return false;
        };
        self.trial_budget = left;
        expected.decodes(frame)
    }
}

/// The length of the frame that starts here, with its size.
pub(super) fn declared_length(start: &[u8]) -> Option<usize> {
    usize::try_from(i32::from_be_bytes(*start.first_chunk()?))
        .ok()
        .map(|size| size + 4)
}

//! Where decompressed bytes go. Every codec writes through here, so none can pass the limit.

use super::{Fault, Step, ensure};
use alloc::vec::Vec;

/// Copies move whole chunks of this size, which is far faster than moving an exact length.
const CHUNK: usize = 16;
/// Spare bytes after the room, for the last chunks of a copy to spill into.
const SLACK: usize = 2 * CHUNK;

/// Decompressed bytes, appended to a vector.
pub(super) struct Output<'a> {
    /// Initialised beyond `end`, until [`finish`](Self::finish).
    bytes: &'a mut Vec<u8>,
    end: usize,
    max_end: usize,
}

impl<'a> Output<'a> {
    pub fn new(bytes: &'a mut Vec<u8>, max_bytes: usize) -> Self {
        let end = bytes.len();
        let max_end = end.saturating_add(max_bytes).min(usize::MAX - SLACK);
        Self {
            bytes,
            end,
            max_end,
        }
    }

    /// Where the next byte will go.
    pub fn position(&self) -> usize {
        self.end
    }

    /// What has been written from `position` on.
    pub fn since(&self, position: usize) -> &[u8] {
        self.bytes.get(position..self.end).unwrap_or_default()
    }

    /// How many more bytes the limit allows.
    pub fn allowance(&self) -> usize {
        self.max_end - self.end
    }

    pub fn append(&mut self, bytes: &[u8]) -> Step {
        self.write(self.end, bytes.len(), |window| {
            window.literals(bytes, bytes.len())
        })
    }

    /// Lets `fill` add at most `room` bytes, which may repeat those from position `history` on.
    /// Running out of room is damage, unless it was the limit that made the room smaller.
    #[inline(always)]
    pub fn write<T>(
        &mut self,
        history: usize,
        room: usize,
        fill: impl FnOnce(&mut Window<'_>) -> Step<T>,
    ) -> Step<T> {
        let is_limited = room > self.allowance();
        let stop = self.end + room.min(self.allowance()) + SLACK;
        self.grow(stop)?;
        let mut window = Window {
            bytes: &mut self.bytes[history..stop],
            end: self.end - history,
        };
        let outcome = fill(&mut window);
        self.end = history + window.end;
        outcome.map_err(|fault| match fault {
            Fault::TooLarge if !is_limited => Fault::Damaged("a block is longer than it may be"),
            fault => fault,
        })
    }

    fn grow(&mut self, length: usize) -> Step {
        if let Some(more @ 1..) = length.checked_sub(self.bytes.len()) {
            self.bytes
                .try_reserve(more)
                .map_err(|_| Fault::OutOfMemory)?;
            self.bytes.resize(length, 0);
        }
        Ok(())
    }

    pub fn finish(self) {
        self.bytes.truncate(self.end);
    }
}

/// Earlier output, then room for more, then slack.
pub(super) struct Window<'a> {
    bytes: &'a mut [u8],
    end: usize,
}

impl Window<'_> {
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.bytes.len() - SLACK - self.end
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) -> Step {
        if self.room() == 0 {
            return Err(Fault::TooLarge);
        }
        self.bytes[self.end] = byte;
        self.end += 1;
        Ok(())
    }

    /// Adds `byte`, `length` times.
    pub fn run(&mut self, byte: u8, length: usize) -> Step {
        if length > self.room() {
            return Err(Fault::TooLarge);
        }
        self.bytes[self.end..][..length].fill(byte);
        self.end += length;
        Ok(())
    }

    /// Adds the first `length` bytes of `source`.
    #[inline(always)]
    pub fn literals(&mut self, source: &[u8], length: usize) -> Step {
        if length > source.len() {
            return Err(Fault::CutShort);
        }
        if length > self.room() {
            return Err(Fault::TooLarge);
        }
        let target = &mut self.bytes[self.end..];
        match (source.first_chunk::<SLACK>(), target.first_chunk_mut()) {
            (Some(source), Some(target)) if length <= SLACK => *target = *source,
            _ => target[..length].copy_from_slice(&source[..length]),
        }
        self.end += length;
        Ok(())
    }

    /// Adds `length` bytes that start `distance` back, and may run on into what this adds.
    #[inline(always)]
    pub fn repeat(&mut self, distance: usize, length: usize) -> Step {
        let is_inside = distance.wrapping_sub(1) < self.end;
        ensure(is_inside, "it repeats bytes from before its start")?;
        if length > self.room() {
            return Err(Fault::TooLarge);
        }
        let (mut to, stop) = (self.end, self.end + length);
        self.end = stop;
        if distance < CHUNK {
            repeat_pattern(&mut self.bytes[to - distance..stop], distance);
            return Ok(());
        }
        loop {
            let span = &mut self.bytes[to - distance..to + CHUNK];
            span.copy_within(..CHUNK, distance);
            to += CHUNK;
            if to >= stop {
                return Ok(());
            }
        }
    }
}

/// Fills `bytes` with its first `period` bytes.
fn repeat_pattern(bytes: &mut [u8], period: usize) {
    if bytes.len() <= 64 {
        for index in period..bytes.len() {
            bytes[index] = bytes[index - period];
        }
        return;
    }
    let mut filled = period;
    while filled < bytes.len() {
        let length = filled.min(bytes.len() - filled);
        bytes.copy_within(..length, filled);
        filled += length;
    }
}

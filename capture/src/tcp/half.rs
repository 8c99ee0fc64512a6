//! One direction of a TCP connection.

use super::{Chunk, Loss, Stamp};
use std::collections::BTreeMap;

/// How far a sequence number may lie from the stream's and still belong to this connection.
const FARTHEST_BACK: i64 = 32 << 20;
const FARTHEST_AHEAD: i64 = 256 << 20;
/// What keeping a segment costs besides its bytes.
pub(super) const OVERHEAD_BYTES: usize = 128;

/// A segment that waits for its turn.
pub(super) struct Held {
    pub(super) stamp: Stamp,
    pub(super) acknowledged: Option<u32>,
    pub(super) payload: Vec<u8>,
    pub(super) cut: u32,
    pub(super) fin: bool,
}

/// Positions are sequence numbers that do not wrap.
#[derive(Default)]
pub(super) struct Half {
    /// The end of what the sender is known to have sent.
    sent: Option<i64>,
    /// The next position to deliver. Without a SYN it stays unknown until reordering has settled.
    next: Option<i64>,
    first: i64,
    syn: Option<u32>,
    /// By position, then packet number.
    held: BTreeMap<(i64, u64), Held>,
    pub(super) held_bytes: usize,
    /// When a segment without data last showed that the sender is past `next`.
    overtaken: Option<Stamp>,
    /// The peer's latest acknowledgement.
    pub(super) acknowledged: Option<u32>,
    pub(super) finished: bool,
}

impl Half {
    fn position(&self, sequence: u32) -> i64 {
        let near = self.sent.unwrap_or(sequence.into());
        near + i64::from(sequence.wrapping_sub(near as u32) as i32)
    }

    pub(super) fn is_in_window(&self, sequence: u32) -> bool {
        let window = |sent| sent - FARTHEST_BACK..=sent + FARTHEST_AHEAD;
        self.sent
            .is_none_or(|sent| window(sent).contains(&self.position(sequence)))
    }

    /// Whether this direction has already carried the byte at `sequence`.
    pub(super) fn has_carried(&self, sequence: u32) -> bool {
        let position = self.position(sequence);
        self.next
            .is_some_and(|next| (self.first - 1..next).contains(&position))
    }

    /// Whether this SYN is ours, repeated or late, rather than the start of another connection.
    pub(super) fn owns_syn(&self, sequence: u32) -> bool {
        let start = self.position(sequence.wrapping_add(1));
        match (self.syn, self.next, self.held.keys().next()) {
            (Some(syn), ..) => syn == sequence,
            (None, Some(_), _) => start == self.first,
            (None, None, Some((held, _))) => (0..1 << 20).contains(&(held - start)),
            (None, None, None) => true,
        }
    }

    pub(super) fn synchronise(&mut self, sequence: u32) {
        self.syn.get_or_insert(sequence);
        self.start_at(self.position(sequence.wrapping_add(1)));
    }

    fn start_at(&mut self, position: i64) {
        if self.next.is_none() {
            (self.next, self.first) = (Some(position), position);
            self.sent = self.sent.max(Some(position));
        }
    }

    /// Counts `length` bytes as delivered, if they are the next and none beyond them is known of.
    pub(super) fn extend(&mut self, sequence: u32, length: usize) -> bool {
        let position = self.position(sequence);
        let is_next = self.next == Some(position) && self.sent == self.next;
        if is_next {
            self.sent = Some(position + length as i64);
            self.next = self.sent;
        }
        is_next
    }

    pub(super) fn hold(&mut self, sequence: u32, segment: Held) {
        let position = self.position(sequence);
        let end = position + segment.payload.len() as i64 + i64::from(segment.cut);
        self.sent = self.sent.max(Some(end));
        self.held_bytes += segment.payload.len() + OVERHEAD_BYTES;
        self.held.insert((position, segment.stamp.packet), segment);
    }

    /// Learns from a segment without data how far the sender has got.
    pub(super) fn observe(&mut self, sequence: u32, stamp: Stamp) {
        let position = self.position(sequence);
        // One past the end is a FIN that was not captured.
        if self.next.is_some() && !self.finished && Some(position - 1) > self.sent {
            self.sent = Some(position);
            self.overtaken.get_or_insert(stamp);
        }
    }

    /// The first held segment, if nothing is missing before it.
    pub(super) fn ready(&self) -> Option<&Held> {
        let ((position, _), segment) = self.held.first_key_value()?;
        (Some(*position) <= self.next).then_some(segment)
    }

    /// Since when something has been waiting in this direction.
    pub(super) fn waiting_since(&self) -> Option<Stamp> {
        self.held
            .values()
            .next()
            .map(|held| held.stamp)
            .or(self.overtaken)
    }

    /// Whether the peer, in acknowledging `sequence`, has seen more than was delivered here.
    pub(super) fn is_behind(&self, sequence: u32) -> bool {
        match (self.next, self.held.keys().next()) {
            _ if self.finished || !self.is_in_window(sequence) => false,
            (Some(next), _) | (None, Some(&(next, _))) => self.position(sequence) > next,
            (None, None) => false,
        }
    }

    /// Whether the peer lacks the missing bytes too, so that they will be sent again.
    pub(super) fn expects_retransmission(&self) -> bool {
        self.next.is_some() && !self.acknowledged.is_some_and(|seen| self.is_behind(seen))
    }

    /// Delivers whatever is new in the first held segment.
    pub(super) fn release(&mut self, deliver: &mut impl FnMut(Stamp, Chunk<'static>)) {
        let (Some(((position, _), mut segment)), Some(next)) = (self.held.pop_first(), self.next)
        else {
            return;
        };
        if self.held.is_empty() {
            // An emptied map keeps its node, which adds up over many idle connections.
            self.held = BTreeMap::new();
        }
        self.held_bytes -= segment.payload.len() + OVERHEAD_BYTES;
        let captured_end = position + segment.payload.len() as i64;
        let end = captured_end + i64::from(segment.cut);
        if captured_end > next {
            segment.payload.drain(..(next - position) as usize);
            deliver(segment.stamp, Chunk::Bytes(segment.payload.into()));
        }
        let cut = end - captured_end.max(next);
        if cut > 0 {
            deliver(segment.stamp, Chunk::Missing(cut as u64, Loss::SnapLength));
        }
        if segment.fin && !self.finished {
            self.finished = true;
            // An acknowledgement captured early may have counted the FIN as a byte.
            self.sent = Some(end);
            deliver(segment.stamp, Chunk::Fin);
        }
        self.advance_to(end.max(next));
    }

    /// Stops waiting for the bytes before the first held segment.
    pub(super) fn skip(&mut self, deliver: &mut impl FnMut(Stamp, Chunk<'static>)) {
        let resume = self
            .held
            .keys()
            .next()
            .map(|(position, _)| *position)
            .or(self.sent);
        let (Some(resume), Some(stamp)) = (resume, self.waiting_since()) else {
            return;
        };
        match self.next {
            Some(next) if resume > next => {
                deliver(stamp, Chunk::Missing((resume - next) as u64, Loss::Packets));
            }
            _ => self.start_at(resume),
        }
        self.advance_to(resume);
    }

    fn advance_to(&mut self, position: i64) {
        self.next = Some(position);
        if self.next >= self.sent {
            self.overtaken = None;
        }
    }
}

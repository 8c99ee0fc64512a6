//! Cuts one direction of a connection into frames, and recovers when bytes are missing.

use super::search::{Expectation, Likeness, Search, declared_length};
use crate::limits::MAX_UNFINISHED_BYTES;
use crate::tcp::Loss;
use bytes::Bytes;
use kafka_xray_codec::stream::Splitter;
use kafka_xray_codec::{Error, ErrorKind};

/// Enough of a frame that was given up to hold its header.
const SHED_KEEPS_BYTES: usize = 4096;

/// Why a frame's place was unknown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    MidStream,
    /// The connection's first bytes are not a request.
    Opening,
    Loss(Loss),
    BadFrame,
}

pub(super) enum Piece {
    Frame(Bytes),
    /// The start of a frame whose rest is not in the capture.
    Partial(Bytes, Error),
    /// Four bytes that cannot be the size of a frame.
    BadSize(Bytes, Error),
    Skipped(Skip),
}

#[derive(Clone, Copy)]
pub(super) struct Skip {
    pub(super) cause: Cause,
    pub(super) captured: u64,
    pub(super) missing: u64,
}

pub(super) struct Framer {
    splitter: Splitter,
    /// Bytes still to come of a frame that was given up.
    discard: u64,
    /// Set while the next frame's place is unknown.
    lost: Option<(Search, Skip)>,
    /// Captured bytes that are in no piece.
    pub(super) skipped: u64,
    pub(super) missing: u64,
    /// The part of `skipped` that TLS kept.
    undecrypted: u64,
    pub(super) is_untouched: bool,
}

impl Framer {
    pub(super) fn new() -> Self {
        let mut framer = Self {
            splitter: Splitter::default(),
            discard: 0,
            lost: None,
            skipped: 0,
            missing: 0,
            undecrypted: 0,
            is_untouched: true,
        };
        framer.lose_place(Cause::MidStream);
        framer
    }

    /// The capture has this direction from its first byte.
    pub(super) fn open(&mut self) {
        if let Some((_, skip)) = &mut self.lost
            && self.is_untouched
        {
            skip.cause = Cause::Opening;
        }
    }

    /// This direction turns out to carry responses, none of which can have come yet.
    pub(super) fn expect_responses(&mut self) {
        self.drop_buffered();
        if self.is_opening() {
            self.lost = None;
        }
    }

    /// Whether the next byte is the first of its direction.
    pub(super) fn is_opening(&self) -> bool {
        self.is_untouched
            && self
                .lost
                .as_ref()
                .is_some_and(|lost| lost.1.cause == Cause::Opening)
    }

    pub(super) fn has_place(&self) -> bool {
        self.lost.is_none()
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.is_untouched = false;
        let discarded = self.discard.min(bytes.len() as u64);
        self.discard -= discarded;
        self.skipped += discarded;
        let bytes = &bytes[discarded as usize..];
        if let Some((search, _)) = &mut self.lost {
            search.add_segment(self.splitter.buffered().len(), bytes.len());
        }
        self.splitter.push(bytes);
    }

    pub(super) fn next(&mut self, expected: &dyn Expectation) -> Option<Piece> {
        if let Some((search, _)) = &mut self.lost {
            let found = search.find(self.splitter.buffered(), expected);
            let count = found.unwrap_or_else(|| search.release());
            self.skip(count);
            found?;
            if let Some(skipped) = self.end_skip() {
                return Some(skipped);
            }
        }
        let error = match self.is_suspect(expected) {
            Some(error) => error,
            None => match self.splitter.next_frame() {
                Ok(frame) => return frame.map(Piece::Frame),
                Err(error) => Error::new(error.kind(), error.message()),
            },
        };
        let size = self.splitter.take(4);
        self.lose_place(Cause::BadFrame);
        Some(Piece::BadSize(size, error.at(0)))
    }

    /// Trusting a wrong size would swallow the frames that follow.
    fn is_suspect(&self, expected: &dyn Expectation) -> Option<Error> {
        let start = self.splitter.buffered();
        let size = declared_length(start)? - 4;
        (!expected.may_follow(start)).then(|| {
            let message = format!("found a size of {size} bytes, but no header that fits it");
            Error::new(ErrorKind::Malformed, message)
        })
    }

    /// Accepts the frame that the search is waiting on, if its header alone is convincing.
    pub(super) fn trust_header(&mut self, expected: &dyn Expectation) -> Option<Option<Piece>> {
        (expected.likeness(self.splitter.buffered()) == Likeness::Strong).then(|| self.end_skip())
    }

    /// Accounts for bytes that were sent but not captured.
    pub(super) fn gap(&mut self, length: u64, loss: Loss) -> Option<Piece> {
        self.is_untouched = false;
        self.missing += length;
        let partial = self.take_partial(why_cut(loss));
        // A gap that ends inside a frame of known size loses only that frame.
        let beyond = length.saturating_sub(self.discard);
        self.discard = self.discard.saturating_sub(length);
        if beyond > 0 {
            if self.lost.is_none() {
                self.lose_place(Cause::Loss(loss));
            }
            self.drop_buffered();
            if let Some((_, skip)) = &mut self.lost {
                skip.missing += beyond;
            }
        }
        partial
    }

    /// Accounts for `length` bytes of TLS. How much of the stream they held is unknown.
    pub(super) fn interrupt(&mut self, length: u64, loss: Loss) -> Option<Piece> {
        let partial = self.take_partial(why_cut(loss));
        self.discard = 0;
        if self.lost.is_none() || self.is_untouched {
            self.lose_place(Cause::Loss(loss));
        }
        self.is_untouched = false;
        self.drop_buffered();
        let (captured, missing) = match loss {
            Loss::Undecrypted => (length, 0),
            _ => (0, length),
        };
        self.undecrypted += captured;
        self.skipped += captured;
        self.missing += missing;
        if let Some((_, skip)) = &mut self.lost {
            skip.captured += captured;
            skip.missing += missing;
        }
        partial
    }

    /// Bytes that were sent, and that nothing here has seen.
    pub(super) fn unseen(&self) -> u64 {
        self.missing + self.undecrypted
    }

    pub(super) fn unfinished(&self) -> &[u8] {
        self.splitter.buffered()
    }

    pub(super) fn buffered(&self) -> usize {
        self.splitter.buffered().len()
    }

    /// Gives up the frame being read, to free its memory.
    pub(super) fn shed(&mut self) -> Option<Piece> {
        if self.lost.is_some() {
            self.drop_buffered();
        }
        let Piece::Partial(mut bytes, _) = self.take_partial("")? else {
            return None;
        };
        self.skipped += bytes.len().saturating_sub(SHED_KEEPS_BYTES) as u64;
        bytes.truncate(SHED_KEEPS_BYTES);
        let message = format!(
            "unfinished frames hold more than {} MiB over all connections",
            MAX_UNFINISHED_BYTES >> 20
        );
        Some(Piece::Partial(
            bytes,
            Error::new(ErrorKind::LimitExceeded, message),
        ))
    }

    /// What is left when no more bytes will come.
    pub(super) fn finish(&mut self, why: &str) -> Option<Piece> {
        if self.lost.is_some() {
            self.drop_buffered();
            return self.end_skip();
        }
        self.take_partial(why).or_else(|| {
            let rest = self.splitter.take(self.splitter.buffered().len());
            let message = format!("the frame stops inside its size: {why}");
            (!rest.is_empty())
                .then(|| Piece::BadSize(rest, Error::new(ErrorKind::Truncated, message)))
        })
    }

    fn take_partial(&mut self, why: &str) -> Option<Piece> {
        let length = declared_length(self.splitter.buffered()).filter(|_| self.lost.is_none())?;
        let have = self.splitter.buffered().len();
        self.discard = length.saturating_sub(have) as u64;
        let message =
            format!("the capture has only the first {have} of this frame's {length} bytes: {why}");
        Some(Piece::Partial(
            self.splitter.take(have),
            Error::new(ErrorKind::Truncated, message),
        ))
    }

    fn lose_place(&mut self, cause: Cause) {
        let mut search = Search::default();
        let buffered = self.splitter.buffered().len();
        if buffered > 0 {
            search.add_segment(0, buffered);
        }
        self.lost = Some((
            search,
            Skip {
                cause,
                captured: 0,
                missing: 0,
            },
        ));
    }

    fn drop_buffered(&mut self) {
        self.skip(self.splitter.buffered().len());
        if let Some((search, _)) = &mut self.lost {
            *search = Search::default();
        }
    }

    fn skip(&mut self, count: usize) {
        self.splitter.take(count);
        self.skipped += count as u64;
        if let Some((_, skip)) = &mut self.lost {
            skip.captured += count as u64;
        }
    }

    fn end_skip(&mut self) -> Option<Piece> {
        let (_, skip) = self.lost.take()?;
        (skip.captured + skip.missing > 0).then_some(Piece::Skipped(skip))
    }
}

fn why_cut(loss: Loss) -> &'static str {
    match loss {
        Loss::Packets => "a packet of it is missing",
        Loss::SnapLength => "the snap length cut it (capture with tcpdump -s 0)",
        Loss::Undecrypted => "a TLS record of it cannot be decrypted",
    }
}

//! Cuts a connection's bytes into frames, and pairs each response with its request.
//!
//! A response names neither its API nor its version, so it can only be decoded with the help of
//! the request that has the same correlation id.
//!
//! ```
//! use kafka_xray_codec::ApiKey;
//! use kafka_xray_codec::stream::{Conversation, Direction, FrameKind};
//!
//! let mut conversation = Conversation::new();
//! conversation.push(Direction::Request, b"\0\0\0\x0a\0\x12\0\0\0\0\0\x07\xff\xff");
//! conversation.next_frame(Direction::Request)?;
//!
//! conversation.push(Direction::Response, b"\0\0\0\x0a\0\0\0\x07");
//! assert!(conversation.next_frame(Direction::Response)?.is_none());
//! conversation.push(Direction::Response, b"\0\0\0\0\0\0");
//! let frame = conversation.next_frame(Direction::Response)?.unwrap();
//! assert!(matches!(frame.kind, FrameKind::Message(m) if m.api_key == ApiKey::API_VERSIONS));
//! # Ok::<(), kafka_xray_codec::Error>(())
//! ```

mod pairing;
mod request;
mod splitter;

use crate::{ApiKey, Bytes, Error, ErrorKind, Limits, Result};
use alloc::{format, vec::Vec};
#[doc(hidden)]
pub use {pairing::Pairing, request::RequestStart, splitter::Splitter};

/// Which way bytes travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "lowercase")
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Direction {
    /// From the client to the broker.
    Request,
    /// From the broker to the client.
    Response,
}

/// One size-prefixed frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// What it is.
    pub kind: FrameKind,
    /// All of it, with its size.
    pub bytes: Bytes,
}

/// What a [`Frame`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameKind {
    /// A request, or the response to one. Its body has not been checked.
    Message(Exchange),
    /// A headerless token, as sent after SaslHandshake v0. It may hold a password.
    SaslToken,
    /// A response that no request awaits, or a frame too short for a header.
    Unpaired,
}

/// What a request and its response have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchange {
    /// The request's API, which may be one that this crate does not know.
    pub api_key: ApiKey,
    /// The version of both bodies.
    pub api_version: i16,
    /// The number that both carry.
    pub correlation_id: i32,
    /// False only for Produce with acks=0.
    pub expects_response: bool,
}

/// Both directions of one connection, from its first byte.
#[derive(Debug)]
pub struct Conversation {
    splitters: [Splitter; 2],
    pairing: Pairing<()>,
    max_in_flight: usize,
}

impl Default for Conversation {
    fn default() -> Self {
        Self::with_limits(&Limits::DEFAULT)
    }
}

impl Conversation {
    /// A conversation under the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// `max_frame_bytes` bounds each frame, and `max_elements` the requests that await a response.
    pub fn with_limits(limits: &Limits) -> Self {
        Self {
            splitters: [Splitter::new(limits), Splitter::new(limits)],
            pairing: Pairing::default(),
            max_in_flight: limits.max_elements,
        }
    }

    /// Adds the next bytes of one direction, cut anywhere.
    pub fn push(&mut self, direction: Direction, bytes: &[u8]) {
        self.splitters[direction as usize].push(bytes);
    }

    /// The next whole frame of one direction, or `None` until more is pushed. Take a request
    /// before its response.
    ///
    /// An error means that the stream cannot be split any further, and every later call repeats
    /// it. Its offset counts from the start of that direction.
    pub fn next_frame(&mut self, direction: Direction) -> Result<Option<Frame>> {
        let splitter = &mut self.splitters[direction as usize];
        let is_full = self.pairing.in_flight() >= self.max_in_flight;
        if direction == Direction::Request && is_full && !splitter.buffered().is_empty() {
            let message = format!("more than {} requests await a response", self.max_in_flight);
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let Some(bytes) = splitter.next_frame()? else {
            return Ok(None);
        };
        let kind = match direction {
            Direction::Request => self.pairing.request(&bytes),
            Direction::Response => self.pairing.response(&bytes).0,
        };
        if let (Direction::Request, FrameKind::Message(exchange)) = (direction, kind) {
            self.pairing.await_response(exchange, ());
        }
        Ok(Some(Frame { kind, bytes }))
    }

    /// How many pushed bytes of one direction are in no frame yet.
    pub fn buffered(&self, direction: Direction) -> usize {
        self.splitters[direction as usize].buffered().len()
    }

    /// The requests that still await a response, in the order they were sent.
    pub fn unanswered(&self) -> Vec<Exchange> {
        self.pairing.unanswered()
    }
}

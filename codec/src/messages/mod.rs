//! A struct for every request, response and stored format.
//!
//! Names are Kafka's, with fields in snake_case. A struct holds the fields of all its versions;
//! those that a version lacks decode as their defaults. Nested structs live in a module named after
//! their message. End a literal with `..Default::default()`, since new Kafka releases add fields.
//!
//! ```
//! use kafka_xray_codec::{ErrorKind, Message, messages::ListTransactionsRequest};
//!
//! let request = ListTransactionsRequest {
//!     transactional_id_pattern: Some("payments-.*".into()),
//!     ..Default::default()
//! };
//! assert!(request.encode(2).is_ok());
//! // Version 1 has no pattern, and listing everything instead would be wrong.
//! assert_eq!(request.encode(1).unwrap_err().kind(), ErrorKind::UnsupportedVersion);
//! ```

#[macro_use]
mod macros;
mod header;
#[rustfmt::skip]
#[path = "generated/structs.rs"]
mod structs;
#[rustfmt::skip]
#[path = "generated/tables.rs"]
pub(crate) mod tables;
mod value;

pub use header::{RequestHeader, ResponseHeader};
pub use structs::*;
pub use tables::{AnyRequest, AnyResponse};
pub(crate) use value::{FieldValue, Structure, read_field};

use crate::{
    ApiKey, Bytes, Limits, Result, schema,
    walk::{Decoder, Encoder},
};
use alloc::vec::Vec;

/// A request body, a response body or a stored format, on its own: without a size or header.
pub trait Message: Structure {
    /// The message's versions and fields.
    const SCHEMA: &'static schema::Message;

    /// Decodes all of `bytes`, sharing payloads with it rather than copying them.
    #[inline]
    fn decode(bytes: &Bytes, version: i16) -> Result<Self> {
        let mut message = Self::default();
        fill(&mut message, bytes, version)?.finish()?;
        Ok(message)
    }

    /// Decodes the start of `bytes`, and says how many bytes that took. Stored formats are read
    /// this way, since a newer writer may have added fields.
    fn decode_prefix(bytes: &Bytes, version: i16) -> Result<(Self, usize)> {
        let mut message = Self::default();
        let length = fill(&mut message, bytes, version)?.reader.position();
        Ok((message, length))
    }

    /// Encodes the message, refusing a value that `version` cannot carry.
    fn encode(&self, version: i16) -> Result<Vec<u8>> {
        let mut out = Vec::with_capacity(crate::frame::INITIAL_CAPACITY);
        self.encode_into(&mut out, version).map(|()| out)
    }

    /// Appends the message to `out`, which is unchanged on failure.
    #[inline]
    fn encode_into(&self, out: &mut Vec<u8>, version: i16) -> Result<()> {
        let start = out.len();
        self.write_struct(&mut Encoder::new(out, Self::SCHEMA, version)?)
            .inspect_err(|_| out.truncate(start))
    }
}

#[inline(always)]
fn fill<'a, M: Message>(message: &mut M, bytes: &'a Bytes, version: i16) -> Result<Decoder<'a>> {
    let mut decoder = Decoder::sharing(bytes, &Limits::DEFAULT);
    decoder.begin(M::SCHEMA, version)?;
    message.fill(&mut decoder).map(|()| decoder)
}

/// The body of a request to one API.
pub trait ApiRequest: Message + crate::frame::Body {
    /// The API.
    const API_KEY: ApiKey;
    /// The body of the answer.
    type Response: ApiResponse;
}

/// The body of a response from one API.
pub trait ApiResponse: Message + crate::frame::Body {
    /// The API.
    const API_KEY: ApiKey;
}

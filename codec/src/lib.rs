//! A codec for the Apache Kafka wire protocol.

#![cfg_attr(not(feature = "typescript"), no_std)]

extern crate alloc;

mod error;
mod limits;
#[doc(hidden)]
pub mod wire;

pub use bytes::Bytes;
pub use error::{Error, ErrorKind, Result};
pub use limits::Limits;

//! A codec for the Apache Kafka wire protocol.

#![cfg_attr(not(feature = "typescript"), no_std)]

extern crate alloc;

mod compression;
#[doc(hidden)]
pub mod crc;
mod error;
pub mod inspect;
pub mod isolation;
mod limits;
pub mod records;
pub mod stream;
pub mod transaction;
#[doc(hidden)]
pub mod wire;

pub use bytes::Bytes;
pub use error::{Error, ErrorKind, Result};
pub use limits::Limits;

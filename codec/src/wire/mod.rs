//! Wire primitives, shared with the other kafka-xray crates. Not part of the stable API.

pub(crate) mod lane;
mod reader;
mod varint;
mod writer;

pub use reader::Reader;
pub use varint::{put_unsigned_varint, put_varlong, varlong_len};
pub(crate) use writer::{Writer, copy_short};

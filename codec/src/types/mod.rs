//! The value types that messages are made of.

mod codes;
mod string;
mod uuid;

pub use codes::{ApiKey, ErrorCode};
pub use string::Str;
pub use uuid::Uuid;

/// A tagged field that this release does not know. It is kept, and written again on encoding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaggedField {
    /// The number that names the field.
    pub tag: u32,
    /// The field's bytes, after its size.
    pub data: bytes::Bytes,
}

//! Bounds on schemas and values, which may both be hostile.

/// The text of one schema.
pub(crate) const SCHEMA_BYTES: usize = 4 << 20;
/// Types one inside another in an Avro schema, and files that import one another.
pub(crate) const SCHEMA_DEPTH: usize = 200;
/// The fields of an Avro schema, with each record written out wherever it is used.
pub(crate) const EXPANDED_FIELDS: usize = 1_000_000;
/// A name in a schema. Each is repeated for every field of every value.
const NAME_BYTES: usize = 1_000;
/// Records, unions and lists one inside another in a value.
pub(crate) const VALUE_DEPTH: usize = 100;
/// The fields and elements of one Avro or Protobuf value.
pub(crate) const ELEMENTS: usize = 1_000_000;
/// What a Protobuf message counts for among them, since it takes more room.
pub(crate) const MESSAGE_COST: usize = 10;
/// One value, written as JSON.
pub(crate) const JSON_BYTES: usize = 32 << 20;
/// Schema ids that are looked up.
pub(crate) const SCHEMA_IDS: usize = 10_000;

/// Nulls and defaults take no bytes, so a short value could otherwise take long to read.
pub(crate) fn elements_for(bytes: usize) -> usize {
    bytes.saturating_mul(64).saturating_add(4096).min(ELEMENTS)
}

pub(crate) const TOO_MANY_ELEMENTS: &str = "it holds more fields and elements than the limit";

pub(crate) fn check_name_length(length: usize) -> Result<(), String> {
    match length > NAME_BYTES {
        true => Err(format!("a name is longer than {NAME_BYTES} bytes")),
        false => Ok(()),
    }
}

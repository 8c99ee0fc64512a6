//! The records that coordinators keep in internal topics: an int16, then a message.

use kafka_xray_codec::records::{BatchBuilder, BatchOptions, NewRecord};
use kafka_xray_codec::{Bytes, Message, Result};

/// A record to write. Without a value it is a tombstone.
pub(super) struct Entry {
    key: Vec<u8>,
    value: Option<Vec<u8>>,
}

impl Entry {
    /// A key's prefix is its type; every type has only version 0.
    pub fn tombstone(key_type: i16, key: &impl Message) -> Result<Self> {
        let key = prefixed(key_type, &key.encode(0)?);
        Ok(Self { key, value: None })
    }

    pub fn new(
        key_type: i16,
        key: &impl Message,
        version: i16,
        value: &impl Message,
    ) -> Result<Self> {
        let value = Some(prefixed(version, &value.encode(version)?));
        Ok(Self {
            value,
            ..Self::tombstone(key_type, key)?
        })
    }
}

fn prefixed(prefix: i16, message: &[u8]) -> Vec<u8> {
    [&prefix.to_be_bytes(), message].concat()
}

pub(super) fn batch(entries: &[Entry], options: BatchOptions, timestamp: i64) -> Result<Vec<u8>> {
    let mut builder = BatchBuilder::new(options);
    for entry in entries {
        builder.push(NewRecord {
            timestamp,
            key: Some(&entry.key),
            value: entry.value.as_deref(),
            ..Default::default()
        })?;
    }
    builder.finish()
}

/// The key, if it has this type.
pub(super) fn key<M: Message>(bytes: Option<&[u8]>, key_type: i16) -> Option<M> {
    let message = bytes?.strip_prefix(&key_type.to_be_bytes())?;
    M::decode(&Bytes::copy_from_slice(message), 0).ok()
}

/// The value, unless the record is a tombstone.
pub(super) fn value<M: Message>(bytes: Option<&[u8]>) -> Option<M> {
    let (version, message) = bytes?.split_first_chunk()?;
    M::decode(
        &Bytes::copy_from_slice(message),
        i16::from_be_bytes(*version),
    )
    .ok()
}

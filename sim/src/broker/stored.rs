//! The records that coordinators keep in internal topics.

use kafka_xray_codec::records::{BatchBuilder, BatchOptions, NewRecord};
use kafka_xray_codec::stored::{encode_key, encode_value};
use kafka_xray_codec::{Message, Result};

/// A record to write. Without a value it is a tombstone.
pub(super) struct Entry {
    key: Vec<u8>,
    value: Option<Vec<u8>>,
}

impl Entry {
    pub fn tombstone(key_type: i16, key: &impl Message) -> Result<Self> {
        let key = encode_key(key_type, key)?;
        Ok(Self { key, value: None })
    }

    pub fn new(
        key_type: i16,
        key: &impl Message,
        version: i16,
        value: &impl Message,
    ) -> Result<Self> {
        let value = Some(encode_value(version, value)?);
        Ok(Self {
            value,
            ..Self::tombstone(key_type, key)?
        })
    }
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

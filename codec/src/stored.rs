//! The records of Kafka's internal topics.
//!
//! A key starts with an int16 that names its type, and is always at version 0. A value starts with
//! an int16 that is its version. A null value is a tombstone.
//!
//! ```
//! use kafka_xray_codec::stored::InternalTopic;
//!
//! let offset_commit = InternalTopic::ConsumerOffsets.record_type(1).unwrap();
//! assert_eq!(offset_commit.value.name, "OffsetCommitValue");
//! ```

use crate::{Bytes, Result, messages::tables, schema::Message};
use alloc::vec::Vec;

/// A topic in which a coordinator keeps its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InternalTopic {
    /// `__consumer_offsets`: committed offsets and groups.
    ConsumerOffsets,
    /// `__transaction_state`: each transactional id's state.
    TransactionState,
}

/// One kind of record in an internal topic.
#[derive(Debug)]
#[non_exhaustive]
pub struct RecordType {
    /// The int16 that starts the key.
    pub id: i16,
    /// What follows it in the key.
    pub key: &'static Message,
    /// What follows the version in the value.
    pub value: &'static Message,
}

impl InternalTopic {
    /// The topic's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::ConsumerOffsets => "__consumer_offsets",
            Self::TransactionState => "__transaction_state",
        }
    }

    /// Every kind of record that the topic holds.
    pub fn record_types(self) -> &'static [RecordType] {
        match self {
            Self::ConsumerOffsets => tables::CONSUMER_OFFSETS,
            Self::TransactionState => tables::TRANSACTION_STATE,
        }
    }

    /// The kind of record whose key starts with `id`. Kafka skips unknown ones.
    pub fn record_type(self, id: i16) -> Option<&'static RecordType> {
        self.record_types().iter().find(|kind| kind.id == id)
    }
}

/// The key of a record of this type.
#[doc(hidden)]
pub fn encode_key(type_id: i16, key: &impl crate::Message) -> Result<Vec<u8>> {
    Ok([&type_id.to_be_bytes()[..], &key.encode(0)?].concat())
}

/// The value of a record, at this version.
#[doc(hidden)]
pub fn encode_value(version: i16, value: &impl crate::Message) -> Result<Vec<u8>> {
    Ok([&version.to_be_bytes()[..], &value.encode(version)?].concat())
}

/// A record's key, if it has one of this type that can be read.
#[doc(hidden)]
pub fn decode_key<M: crate::Message>(bytes: Option<&[u8]>, type_id: i16) -> Option<M> {
    let key = bytes?.strip_prefix(&type_id.to_be_bytes())?;
    M::decode(&Bytes::copy_from_slice(key), 0).ok()
}

/// A record's value, if it has one that can be read.
#[doc(hidden)]
pub fn decode_value<M: crate::Message>(bytes: Option<&[u8]>) -> Option<M> {
    let (version, value) = bytes?.split_first_chunk()?;
    M::decode(&Bytes::copy_from_slice(value), i16::from_be_bytes(*version)).ok()
}

//! `.index`, `.timeindex` and `.txnindex` files.

use super::malformed;
use crate::EndedTransaction;
use kafka_xray_codec::{Result, wire::Reader};

pub(crate) const OFFSET_ENTRY_SIZE: usize = 8;
pub(crate) const TIME_ENTRY_SIZE: usize = 12;
pub(crate) const ABORT_ENTRY_SIZE: usize = 34;

/// An offset, and its byte position (`.index`) or the largest timestamp so far (`.timeindex`).
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexEntry {
    pub offset: i64,
    pub value: i64,
}

/// Every slot of an `.index`, padding included.
pub(crate) fn offset_slots(bytes: &[u8], base: i64) -> impl DoubleEndedIterator<Item = IndexEntry> {
    let slots = bytes.as_chunks::<OFFSET_ENTRY_SIZE>().0.iter();
    slots.map(move |&[a, b, c, d, position @ ..]| IndexEntry {
        offset: base.wrapping_add(i32::from_be_bytes([a, b, c, d]).into()),
        value: i32::from_be_bytes(position).into(),
    })
}

/// Every slot of a `.timeindex`, padding included.
pub(crate) fn time_slots(bytes: &[u8], base: i64) -> impl DoubleEndedIterator<Item = IndexEntry> {
    let slots = bytes.as_chunks::<TIME_ENTRY_SIZE>().0.iter();
    slots.map(move |&[timestamp @ .., a, b, c, d]| IndexEntry {
        offset: base.wrapping_add(i32::from_be_bytes([a, b, c, d]).into()),
        value: i64::from_be_bytes(timestamp),
    })
}

impl IndexEntry {
    /// The indexes of the active segment are filled out with zeros.
    pub fn is_padding(self, base: i64) -> bool {
        self.offset == base && self.value == 0
    }
}

impl EndedTransaction {
    /// The bytes that a `.txnindex` file holds for this transaction, if it aborted.
    pub fn to_index_entry(&self) -> [u8; ABORT_ENTRY_SIZE] {
        let mut entry = [0; ABORT_ENTRY_SIZE];
        let fields = [
            self.producer_id,
            self.first_offset,
            self.marker_offset,
            self.last_stable_offset,
        ];
        for (slot, field) in entry[2..].as_chunks_mut().0.iter_mut().zip(fields) {
            *slot = field.to_be_bytes();
        }
        entry
    }

    pub(crate) fn from_index_entry(entry: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(entry);
        let version = reader.i16()?;
        if version != 0 {
            return Err(malformed(format!(
                "expected an aborted transaction of version 0, found version {version}"
            )));
        }
        Ok(Self {
            producer_id: reader.i64()?,
            first_offset: reader.i64()?,
            marker_offset: reader.i64()?,
            last_stable_offset: reader.i64()?,
        })
    }
}

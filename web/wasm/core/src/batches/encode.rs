//! Builds a batch from a table of numbers, and the bytes of its keys and values laid end to end.

use super::{CONTROL, DELETE_HORIZON, TRANSACTIONAL, Workspace, address, with_workspace};
use kafka_xray_codec::Result;
use kafka_xray_codec::records::{
    BatchBuilder, BatchOptions, Compression, ControlType, Header, NewRecord, TimestampType,
    control_key, marker_value,
};
use kafka_xray_wasm_support::Thrown;
use wasm_bindgen::prelude::*;

// Which of the optional numbers in a row were given.
const HAS_OFFSET: i32 = 16;
const HAS_BASE_TIMESTAMP: i32 = 32;
const HAS_MAX_TIMESTAMP: i32 = 64;
const HAS_LAST_OFFSET: i32 = 128;

/// Encodes the staged batch, and gives the address of the result's address and length.
#[wasm_bindgen]
pub fn encode_batch(table_length: usize, data_length: usize, length: usize) -> Result<u32, Thrown> {
    with_workspace(
        |Workspace {
             staging,
             encoded,
             answer,
             ..
         }| {
            let (table, rest) = staging[..length].split_at(table_length);
            let (data, long) = rest.split_at(data_length);
            let staged = Staged { table, data, long };
            // Each growth of the memory can make the engine collect all of its garbage. The builder
            // reports it if there is no room.
            let _ = encoded.try_reserve(length.saturating_sub(encoded.len()));
            *encoded = staged.build(std::mem::take(encoded))?;
            answer[0] = address(encoded);
            answer[1] = encoded.len() as u32;
            Ok(address(answer))
        },
    )
}

/// What `encodeBatch` wrote. It has checked every type and range.
struct Staged<'a> {
    table: &'a [u8],
    data: &'a [u8],
    /// Long keys and values, whose lengths are given negated.
    long: &'a [u8],
}

impl<'a> Staged<'a> {
    fn build(mut self, buffer: Vec<u8>) -> Result<Vec<u8>> {
        let mut builder = BatchBuilder::with_buffer(self.options(), buffer);
        let mut headers = Vec::new();
        while !self.table.is_empty() {
            let (offset, timestamp) = (self.long(), self.long());
            let (flags, header_count) = (self.int(), self.int());
            let (key, value) = (self.bytes(), self.bytes());
            let header_count = header_count as usize;
            if headers.len() < header_count {
                headers.resize(
                    header_count,
                    Header {
                        key: &[],
                        value: None,
                    },
                );
            }
            for header in &mut headers[..header_count] {
                // A null key stands for the last one in this place.
                header.key = self.bytes().unwrap_or(header.key);
                header.value = self.bytes();
            }
            let record = NewRecord {
                offset: (flags & HAS_OFFSET != 0).then_some(offset),
                timestamp,
                key,
                value,
                headers: &headers[..header_count],
            };
            if flags & CONTROL == 0 {
                builder.push(record)?;
            } else {
                self.push_control(&mut builder, record)?;
            }
        }
        builder.finish()
    }

    #[cold]
    fn push_control(&mut self, builder: &mut BatchBuilder, record: NewRecord<'_>) -> Result<()> {
        let (kind, version) = (ControlType(self.int() as i16), self.int() as i16);
        let (has_epoch, epoch) = (self.int() != 0, self.int());
        let key = control_key(kind, version, record.key);
        let value = kind
            .is_marker()
            .then(|| marker_value(has_epoch.then_some(epoch), record.value));
        builder.push(NewRecord {
            key: Some(&key),
            value: value.as_deref().or(record.value),
            ..record
        })
    }

    fn options(&mut self) -> BatchOptions {
        let [base_offset, base_timestamp, max_timestamp, producer_id] =
            [(); 4].map(|()| self.long());
        let [
            flags,
            compression,
            is_append_time,
            leader_epoch,
            producer_epoch,
            base_sequence,
            last_delta,
            unused,
        ] = [(); 8].map(|()| self.int());
        let has = |flag: i32| flags & flag != 0;
        BatchOptions {
            base_offset,
            partition_leader_epoch: leader_epoch,
            compression: Compression::from_id(compression as u8).unwrap_or_default(),
            timestamp_type: match is_append_time {
                0 => TimestampType::CreateTime,
                _ => TimestampType::LogAppendTime,
            },
            is_transactional: has(TRANSACTIONAL),
            is_control: has(CONTROL),
            producer_id,
            producer_epoch: producer_epoch as i16,
            base_sequence,
            delete_horizon: has(DELETE_HORIZON).then_some(base_timestamp),
            base_timestamp: has(HAS_BASE_TIMESTAMP).then_some(base_timestamp),
            max_timestamp: has(HAS_MAX_TIMESTAMP).then_some(max_timestamp),
            last_offset_delta: has(HAS_LAST_OFFSET).then_some(last_delta),
            unused_attributes: unused as i16,
        }
    }

    #[inline(always)]
    fn number<const N: usize>(&mut self) -> [u8; N] {
        let (number, rest) = self.table.split_first_chunk().unwrap_or((&[0; N], &[]));
        self.table = rest;
        *number
    }

    #[inline(always)]
    fn int(&mut self) -> i32 {
        i32::from_le_bytes(self.number())
    }

    #[inline(always)]
    fn long(&mut self) -> i64 {
        i64::from_le_bytes(self.number())
    }

    /// A length of -1 is null.
    #[inline(always)]
    fn bytes(&mut self) -> Option<&'a [u8]> {
        match self.int() {
            -1 => None,
            length @ 0.. => self.data.split_off(..length as usize),
            negated => self.long.split_off(..negated.unsigned_abs() as usize),
        }
    }
}

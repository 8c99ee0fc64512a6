//! Writes small logs, and reads them back.

use kafka_xray_codec::{
    Error,
    records::{BatchBuilder, BatchOptions, ControlType, Marker, NewRecord},
};
use kafka_xray_log::{DumpOutput, Filter, Log, Options, Partition, Row, Status};
use pollster::block_on;
use std::ops::ControlFlow::Continue;

pub type Files = Vec<(String, Vec<u8>)>;

pub fn name(base_offset: i64, suffix: &str) -> String {
    format!("orders-0/{base_offset:020}.{suffix}")
}

/// A batch of `count` records, in a transaction unless `producer_id` is negative.
pub fn data(base_offset: i64, producer_id: i64, count: usize) -> Vec<u8> {
    let mut batch = BatchBuilder::new(BatchOptions {
        base_offset,
        producer_id,
        is_transactional: producer_id >= 0,
        ..Default::default()
    });
    for _ in 0..count {
        batch
            .push(NewRecord {
                value: Some(b"value"),
                ..Default::default()
            })
            .unwrap();
    }
    batch.finish().unwrap()
}

pub fn marker(offset: i64, producer_id: i64, outcome: Status) -> Vec<u8> {
    let kind = if outcome == Status::Aborted {
        ControlType::ABORT
    } else {
        ControlType::COMMIT
    };
    let marker = Marker {
        kind,
        producer_id,
        producer_epoch: 1,
        coordinator_epoch: 0,
        timestamp: 0,
        offset,
        partition_leader_epoch: 0,
    };
    marker.encode().unwrap()
}

pub fn open(files: &Files, options: &Options) -> Partition {
    block_on(Log::open(files, options))
        .unwrap()
        .partitions
        .remove(0)
}

pub fn statuses(partition: &Partition, files: &Files, filter: &Filter) -> Vec<(i64, Status)> {
    let mut found = Vec::new();
    let visit = |row: Row| {
        if let Row::Record(record) = row {
            found.push((record.offset, record.status));
        }
        Continue(())
    };
    block_on(partition.rows(files, filter, visit)).unwrap();
    found
}

/// Gives whole numbers below its argument.
pub fn seeded(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}

/// Keeps what a dump prints to standard error.
#[derive(Default)]
pub struct Remarks(pub String);

impl DumpOutput<Error> for Remarks {
    async fn out(&mut self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    async fn err(&mut self, text: &str) -> Result<(), Error> {
        self.0 += text;
        Ok(())
    }
}

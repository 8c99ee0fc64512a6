//! A partition's log, and what its leader derives from it.

mod checks;
mod cleaner;
mod epochs;
mod producers;

use std::collections::{VecDeque, vec_deque};

pub(super) use checks::Origin;
use epochs::LeaderEpochs;
use kafka_xray_codec::isolation::{BatchKind, READ_COMMITTED};
use kafka_xray_codec::records::{self, Batch, Record};
use kafka_xray_codec::semantics::transaction::{EndedTransaction, TransactionTracker};
use kafka_xray_codec::{Bytes, Limits, Result, Uuid};

pub(super) use producers::Guard;
use producers::Producers;

/// A batch as it lies in a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredBatch {
    /// The offset of its first record.
    pub base_offset: i64,
    /// The offset of its last record.
    pub last_offset: i64,
    /// The timestamp of its latest record.
    pub max_timestamp: i64,
    /// The whole batch.
    pub bytes: Bytes,
}

impl StoredBatch {
    /// Visits every record, a marker included. The batch was checked when it was appended.
    pub(super) fn for_each_record(&self, mut visit: impl FnMut(&Batch, &Record)) {
        let Ok(batch) = Batch::parse(&self.bytes) else {
            return;
        };
        let mut scratch = Vec::new();
        let records = batch.records(&mut scratch, &Limits::default());
        for record in records.into_iter().flatten().flatten() {
            visit(&batch, &record);
        }
    }
}

/// One partition, with no followers.
#[derive(Clone, Debug, Default)]
pub struct PartitionLog {
    pub(crate) topic_id: Uuid,
    batches: VecDeque<StoredBatch>,
    start_offset: i64,
    high_watermark: i64,
    /// The bytes of all batches, now and after the last compaction.
    size: usize,
    compacted_size: usize,
    aborted: Vec<EndedTransaction>,
    pub(super) tracker: TransactionTracker,
    pub(super) producers: Producers,
    pub(super) epochs: LeaderEpochs,
}

impl PartitionLog {
    pub(super) fn new(topic_id: Uuid) -> Self {
        Self {
            topic_id,
            ..Self::default()
        }
    }

    /// The first offset that has not been deleted. It may lie inside the first batch.
    pub fn start_offset(&self) -> i64 {
        self.start_offset
    }

    /// The offset after the last record. With one replica, that is the end of the log.
    pub fn high_watermark(&self) -> i64 {
        self.high_watermark
    }

    /// Where read_committed consumers stop.
    pub fn last_stable_offset(&self) -> i64 {
        // Where an open transaction's records were deleted, Kafka stops at the start of a batch.
        let first = self.batches.front().map(|batch| batch.base_offset);
        let floor = first.unwrap_or(i64::MAX).min(self.start_offset);
        self.tracker.last_stable_offset(floor, self.high_watermark)
    }

    /// Every batch, in order.
    pub fn batches(&self) -> vec_deque::Iter<'_, StoredBatch> {
        self.batches.iter()
    }

    /// The batches from the one that holds `offset`, or else the next.
    pub fn batches_from(&self, offset: i64) -> vec_deque::Iter<'_, StoredBatch> {
        let passed = self
            .batches
            .partition_point(|batch| batch.last_offset < offset);
        self.batches.range(passed..)
    }

    /// The aborted transactions, in the order of their markers.
    pub fn aborted(&self) -> &[EndedTransaction] {
        &self.aborted
    }

    /// Each leader epoch with its first offset, as in `leader-epoch-checkpoint`.
    pub fn leader_epochs(&self) -> &[(i32, i64)] {
        &self.epochs.0
    }

    /// The batches as one `.log` file.
    pub fn segment(&self) -> Vec<u8> {
        let batches: Vec<&[u8]> = self.batches.iter().map(|batch| &*batch.bytes).collect();
        batches.concat()
    }

    /// The contents of its `.txnindex` file. Empty if nothing was aborted.
    pub fn transaction_index(&self) -> Vec<u8> {
        self.aborted
            .iter()
            .flat_map(EndedTransaction::to_index_entry)
            .collect()
    }

    /// A new leader, or one that has restarted, knows only what follows from the batches.
    pub(super) fn make_leader(&mut self, leader_epoch: i32) {
        if leader_epoch != self.epochs.latest() {
            self.epochs.begin(leader_epoch, self.high_watermark);
            self.producers.forget_verifications();
        }
    }

    /// Visits every record, markers included.
    pub(super) fn for_each_record(&self, mut visit: impl FnMut(&Batch, &Record)) {
        for stored in &self.batches {
            stored.for_each_record(&mut visit);
        }
    }

    /// Raises the start of the log, and frees the batches that lie wholly below it.
    pub(super) fn delete_before(&mut self, offset: i64) {
        if offset <= self.start_offset {
            return;
        }
        self.start_offset = offset;
        let passed = self.batches.len() - self.batches_from(offset).len();
        let freed: usize = self
            .batches
            .drain(..passed)
            .map(|batch| batch.bytes.len())
            .sum();
        self.size -= freed;
        self.compacted_size = self.compacted_size.saturating_sub(freed);
        self.aborted
            .retain(|aborted| aborted.marker_offset >= offset);
        self.epochs.delete_before(offset);
    }

    pub(super) fn visible_end(&self, isolation_level: i8) -> i64 {
        match isolation_level {
            READ_COMMITTED => self.last_stable_offset(),
            _ => self.high_watermark(),
        }
    }

    /// Gives an accepted batch its offsets, and updates everything that follows from it.
    pub(super) fn push(&mut self, mut bytes: Vec<u8>) -> Result<StoredBatch> {
        let base_offset = self.high_watermark();
        records::set_base_offset(&mut bytes, base_offset)?;
        records::set_partition_leader_epoch(&mut bytes, self.epochs.latest())?;
        let bytes = Bytes::from(bytes);
        let batch = Batch::parse(&bytes)?;
        let (producer_id, last_offset) = (batch.producer_id(), batch.last_offset());
        match BatchKind::of(&batch)? {
            BatchKind::Transactional if producer_id >= 0 => {
                self.tracker.write(producer_id, base_offset);
            }
            kind @ (BatchKind::Commit | BatchKind::Abort) => {
                let ended = self.tracker.end(producer_id, base_offset);
                self.aborted
                    .extend(ended.filter(|_| kind == BatchKind::Abort));
            }
            _ => {}
        }
        self.producers
            .record(&batch, batch.control(&Limits::default())?);
        self.tracker.advance_high_watermark(last_offset + 1);
        let stored = StoredBatch {
            base_offset,
            last_offset,
            max_timestamp: batch.max_timestamp(),
            bytes,
        };
        self.high_watermark = last_offset + 1;
        self.size += stored.bytes.len();
        self.batches.push_back(stored.clone());
        Ok(stored)
    }
}

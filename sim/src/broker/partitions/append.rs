//! The one way into a log: the producer-state checks, the append and its event.

use kafka_xray_codec::records::{Batch, BatchOptions};
use kafka_xray_codec::{Error, ErrorCode, Result};

use super::producers::Guard;
use super::{PartitionLog, Refusal};
use crate::broker::stored::{self, Entry};
use crate::broker::{Event, TopicPartition, node::Node};

/// Who wrote a batch, which decides the checks that it must pass.
#[derive(Clone, Copy, Debug)]
pub(in crate::broker) enum Origin {
    Client(Option<Guard>),
    /// A coordinator's own records, which have no sequences.
    Coordinator(Option<Guard>),
    Marker {
        coordinator_epoch: i32,
        is_v2: bool,
    },
}

/// Where a batch is in the log.
#[derive(Clone, Copy, Debug)]
pub(in crate::broker) struct Receipt {
    pub base_offset: i64,
    /// -1, except that Kafka answers a duplicate with the timestamp of the original.
    pub append_time: i64,
}

impl Node {
    pub(in crate::broker) fn append(
        &mut self,
        partition: &TopicPartition,
        bytes: &[u8],
        origin: Origin,
    ) -> Result<Receipt, Refusal> {
        let result = self.check_and_push(partition, bytes, origin);
        result.inspect_err(|refusal| self.report(partition, refusal))
    }

    /// Appends one record of a coordinator's to its own partition.
    pub(in crate::broker) fn append_entry(
        &mut self,
        partition: &TopicPartition,
        entry: Result<Entry>,
    ) {
        let timestamp = self.wall_clock();
        let batch =
            entry.and_then(|entry| stored::batch(&[entry], BatchOptions::default(), timestamp));
        if let Some(batch) = self.succeeded(batch) {
            // Without a producer id there is no check to fail.
            let _ = self.append(partition, &batch, Origin::Coordinator(None));
        }
    }

    pub(super) fn report(&mut self, partition: &TopicPartition, refusal: &Refusal) {
        self.emit(Event::Rejected {
            partition: partition.clone(),
            reason: refusal.reason.clone(),
        });
    }

    fn check_and_push(
        &mut self,
        partition: &TopicPartition,
        bytes: &[u8],
        origin: Origin,
    ) -> Result<Receipt, Refusal> {
        let (must_verify, leader_epoch) = (self.config.verification, self.epoch);
        let log = self.log_mut(partition).map_err(Refusal::not_led_here)?;
        let batch = Batch::parse(bytes).map_err(corrupt)?;
        if let (Origin::Client(_), Some(original)) = (origin, log.producers.duplicate_of(&batch)) {
            self.emit(Event::Duplicate {
                partition: partition.clone(),
                base_sequence: batch.base_sequence(),
                base_offset: original.base_offset,
            });
            return Ok(Receipt {
                base_offset: original.base_offset,
                append_time: original.timestamp,
            });
        }
        log.check(&batch, origin, must_verify)?;
        let batch = log.push(bytes.to_vec(), leader_epoch).map_err(corrupt)?;
        let receipt = Receipt {
            base_offset: batch.base_offset,
            append_time: -1,
        };
        let event = Event::Appended {
            partition: partition.clone(),
            batch,
            high_watermark: log.high_watermark(),
            last_stable_offset: log.last_stable_offset(),
        };
        self.emit(event);
        Ok(receipt)
    }
}

pub(super) fn corrupt(error: Error) -> Refusal {
    Refusal::new(ErrorCode::CORRUPT_MESSAGE, error.to_string())
}

impl PartitionLog {
    pub(super) fn is_open(&self, producer_id: i64, epoch: i16) -> bool {
        self.tracker.first_offset(producer_id).is_some()
            && self.producers.epoch(producer_id) == Some(epoch)
    }

    fn check(&self, batch: &Batch, origin: Origin, must_verify: bool) -> Result<(), Refusal> {
        let (id, epoch) = (batch.producer_id(), batch.producer_epoch());
        if id < 0 {
            return Ok(());
        }
        self.producers.check_epoch(id, epoch)?;
        let guard = match origin {
            Origin::Client(guard) | Origin::Coordinator(guard) => guard,
            Origin::Marker {
                coordinator_epoch,
                is_v2,
            } => {
                return self.check_marker(id, epoch, coordinator_epoch, is_v2);
            }
        };
        let opens_transaction = batch.is_transactional() && !self.is_open(id, epoch);
        if must_verify && opens_transaction && !self.producers.is_verified(id, guard) {
            let reason = "the transaction ended while the write was being verified";
            return Err(Refusal::new(ErrorCode::INVALID_TXN_STATE, reason));
        }
        if matches!(origin, Origin::Client(_)) {
            self.producers.check_sequence(batch)?;
        }
        if !batch.is_transactional() && self.tracker.first_offset(id).is_some() {
            let reason = "the producer has an open transaction, but the batch is not transactional";
            return Err(Refusal::new(ErrorCode::INVALID_TXN_STATE, reason));
        }
        Ok(())
    }

    fn check_marker(
        &self,
        id: i64,
        epoch: i16,
        coordinator_epoch: i32,
        is_v2: bool,
    ) -> Result<(), Refusal> {
        // KIP-1228. A version 2 marker raises the epoch, so this one is an earlier transaction's.
        if is_v2 && self.is_open(id, epoch) && epoch != i16::MAX {
            let reason = format!("a marker with epoch {epoch} cannot end that epoch's transaction");
            return Err(Refusal::new(ErrorCode::INVALID_PRODUCER_EPOCH, reason));
        }
        let seen = self
            .producers
            .by_id
            .get(&id)
            .map_or(-1, |p| p.coordinator_epoch);
        if coordinator_epoch < seen {
            let reason = format!("coordinator epoch {coordinator_epoch} is older than {seen}");
            return Err(Refusal::new(
                ErrorCode::TRANSACTION_COORDINATOR_FENCED,
                reason,
            ));
        }
        Ok(())
    }
}

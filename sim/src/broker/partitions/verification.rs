//! Before a transaction's first write to a partition, the leader asks the coordinator (KIP-890).
//!
//! Under version 1 it asks whether the partition has been added. Under version 2 it adds it.

use std::collections::{BTreeMap, VecDeque};

use kafka_xray_codec::messages::add_partitions_to_txn_request::{
    AddPartitionsToTxnTopic, AddPartitionsToTxnTransaction,
};
use kafka_xray_codec::messages::{
    AddPartitionsToTxnRequest, AddPartitionsToTxnResponse, ProduceRequest, TxnOffsetCommitRequest,
};
use kafka_xray_codec::{ApiKey, ErrorCode, Str};

use crate::broker::log::Guard;
use crate::broker::node::{Call, Node};
use crate::broker::refusal::Refusal;
use crate::broker::topic_partition::indexes_by_topic;
use crate::broker::versions::{FIRST_BROKER_VERSION, version_between_brokers};
use crate::broker::{ConnectionId, Millis, TopicPartition, peers::Purpose};

/// `add.partitions.to.txn.retry.backoff.ms`.
const RETRY_BACKOFF: Millis = 20;
/// `add.partitions.to.txn.retry.backoff.max.ms`: how long to wait out the last transaction's markers.
const RETRY_WINDOW: Millis = 100;

/// A request that writes inside a transaction.
#[derive(Clone, Debug)]
pub(in crate::broker) enum Write {
    Produce(ProduceRequest),
    Offsets(TxnOffsetCommitRequest),
}

/// Who says that they are writing what.
#[derive(Clone, Debug)]
pub(in crate::broker) struct Claim {
    pub transactional_id: Str,
    pub producer_id: i64,
    pub epoch: i16,
    /// The first sequence for each partition.
    pub sequences: BTreeMap<TopicPartition, i32>,
}

/// The outcome for each partition that was not already part of the transaction.
#[derive(Clone, Debug, Default)]
pub(in crate::broker) struct Verifications(BTreeMap<TopicPartition, Result<Guard, Refusal>>);

impl Verifications {
    pub fn of(&self, partition: &TopicPartition) -> Result<Option<Guard>, Refusal> {
        self.0.get(partition).cloned().transpose()
    }
}

/// A write that has been put to the coordinator if need be, and can be carried out.
#[derive(Clone, Debug)]
pub(in crate::broker) struct Verified {
    pub call: Call,
    pub write: Write,
    pub verifications: Verifications,
}

#[derive(Clone, Debug)]
struct WaitingWrite {
    call: Call,
    write: Write,
    claim: Claim,
    verifications: Verifications,
    retry_until: Millis,
    retry_at: Option<Millis>,
}

/// Holds writes back until the coordinator has answered. It does not carry them out.
#[derive(Clone, Debug, Default)]
pub(in crate::broker) struct Verifier {
    waiting: BTreeMap<ConnectionId, WaitingWrite>,
    verified: VecDeque<Verified>,
}

impl Verifier {
    pub fn begin(&mut self, node: &mut Node, call: Call, write: Write, claim: Claim) {
        let write = WaitingWrite {
            call,
            write,
            claim,
            verifications: Verifications::default(),
            retry_until: node.after(RETRY_WINDOW),
            retry_at: None,
        };
        self.attempt(node, write);
    }

    pub fn next_verified(&mut self) -> Option<Verified> {
        self.verified.pop_front()
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.waiting.values().filter_map(|w| w.retry_at).min()
    }

    pub fn on_deadline(&mut self, node: &mut Node) {
        for (connection, write) in std::mem::take(&mut self.waiting) {
            if write.retry_at.is_some_and(|at| at <= node.now) {
                self.attempt(node, write);
            } else {
                self.waiting.insert(connection, write);
            }
        }
    }

    pub fn on_answer(
        &mut self,
        node: &Node,
        connection: ConnectionId,
        response: Option<AddPartitionsToTxnResponse>,
    ) {
        let Some(mut waiting) = self.waiting.remove(&connection) else {
            return;
        };
        let mut is_concurrent = false;
        for partition in waiting.unverified() {
            let error = response
                .as_ref()
                .and_then(|response| error_for(response, &partition));
            let error = error.unwrap_or(ErrorCode::NETWORK_EXCEPTION);
            is_concurrent |= error == ErrorCode::CONCURRENT_TRANSACTIONS;
            if error != ErrorCode::NONE {
                let refusal = waiting.refusal(error);
                waiting.verifications.0.insert(partition, Err(refusal));
            }
        }
        let may_retry = waiting.is_v2() && matches!(waiting.write, Write::Produce(_));
        if is_concurrent && may_retry && node.now < waiting.retry_until {
            waiting.retry_at = Some(node.after(RETRY_BACKOFF));
            self.waiting.insert(connection, waiting);
        } else {
            self.release(waiting);
        }
    }

    fn attempt(&mut self, node: &mut Node, mut write: WaitingWrite) {
        write.retry_at = None;
        write.take_guards(node);
        let unverified = write.unverified();
        // Kafka lets the write through when the coordinator is too old to be asked.
        let version = version_between_brokers(ApiKey::ADD_PARTITIONS_TO_TXN, &node.config);
        if unverified.is_empty() || version < FIRST_BROKER_VERSION {
            return self.release(write);
        }
        let connection = write.call.connection;
        node.ask(
            node.image.coordinator(&TopicPartition::transaction_state()),
            Purpose::Verification { connection },
            write.request(&unverified),
        );
        self.waiting.insert(connection, write);
    }

    fn release(&mut self, waiting: WaitingWrite) {
        self.verified.push_back(Verified {
            call: waiting.call,
            write: waiting.write,
            verifications: waiting.verifications,
        });
    }
}

fn error_for(
    response: &AddPartitionsToTxnResponse,
    partition: &TopicPartition,
) -> Option<ErrorCode> {
    let topics = &response.results_by_transaction.first()?.topic_results;
    let topic = topics
        .iter()
        .find(|topic| topic.name == partition.topic.as_str())?;
    let mut results = topic.results_by_partition.iter();
    let result = results.find(|result| result.partition_index == partition.partition)?;
    Some(result.partition_error_code)
}

impl WaitingWrite {
    /// The version of this API from which the leader adds partitions itself.
    fn first_v2_version(&self) -> i16 {
        match self.write {
            Write::Produce(_) => 12,
            Write::Offsets(_) => 5,
        }
    }

    fn is_v2(&self) -> bool {
        self.call.version >= self.first_v2_version()
    }

    fn take_guards(&mut self, node: &mut Node) {
        self.verifications.0.clear();
        if self.is_v2() || node.config.verification {
            for (partition, &sequence) in &self.claim.sequences {
                if let Some(outcome) = self.guard(node, partition, sequence).transpose() {
                    self.verifications.0.insert(partition.clone(), outcome);
                }
            }
        }
    }

    /// No guard is needed where the transaction is already open.
    fn guard(
        &self,
        node: &mut Node,
        partition: &TopicPartition,
        sequence: i32,
    ) -> Result<Option<Guard>, Refusal> {
        let Claim {
            producer_id, epoch, ..
        } = self.claim;
        let log = node.log_mut(partition).map_err(Refusal::not_led_here)?;
        log.producers.check_epoch(producer_id, epoch)?;
        let is_first = !log.is_open(producer_id, epoch);
        Ok(is_first.then(|| {
            log.producers
                .begin_verification(producer_id, epoch, sequence, self.is_v2())
        }))
    }

    fn unverified(&self) -> Vec<TopicPartition> {
        let guarded = self
            .verifications
            .0
            .iter()
            .filter(|(_, outcome)| outcome.is_ok());
        guarded.map(|(partition, _)| partition.clone()).collect()
    }

    fn request(&self, partitions: &[TopicPartition]) -> AddPartitionsToTxnRequest {
        let transaction = AddPartitionsToTxnTransaction {
            transactional_id: self.claim.transactional_id.clone(),
            producer_id: self.claim.producer_id,
            producer_epoch: self.claim.epoch,
            verify_only: !self.is_v2(),
            topics: indexes_by_topic(partitions, |name, partitions| AddPartitionsToTxnTopic {
                name,
                partitions,
                ..Default::default()
            }),
            ..Default::default()
        };
        AddPartitionsToTxnRequest {
            transactions: vec![transaction],
            ..Default::default()
        }
    }

    /// Turns the coordinator's error into one that the client's API version can act on.
    fn refusal(&self, error: ErrorCode) -> Refusal {
        let knows_abortable = self.call.version >= self.first_v2_version() - 1;
        let is_produce = matches!(self.write, Write::Produce(_));
        let shown = match error {
            ErrorCode::PRODUCER_FENCED => ErrorCode::INVALID_PRODUCER_EPOCH,
            ErrorCode::TRANSACTION_ABORTABLE if !knows_abortable => ErrorCode::INVALID_TXN_STATE,
            ErrorCode::NETWORK_EXCEPTION if !is_produce => ErrorCode::COORDINATOR_LOAD_IN_PROGRESS,
            ErrorCode::NETWORK_EXCEPTION => ErrorCode::NOT_ENOUGH_REPLICAS,
            ErrorCode::NOT_COORDINATOR if is_produce => ErrorCode::NOT_ENOUGH_REPLICAS,
            ErrorCode::CONCURRENT_TRANSACTIONS if is_produce && !self.is_v2() => {
                ErrorCode::NOT_ENOUGH_REPLICAS
            }
            other => other,
        };
        let reason = match error {
            ErrorCode::PRODUCER_FENCED => "the coordinator has another epoch for this producer",
            ErrorCode::TRANSACTION_ABORTABLE => "the partition is not in an open transaction",
            ErrorCode::NETWORK_EXCEPTION => "the coordinator did not answer",
            ErrorCode::CONCURRENT_TRANSACTIONS => "the last transaction is still being ended",
            ErrorCode::NOT_COORDINATOR => "the coordinator has moved",
            _ => "the coordinator does not know this producer",
        };
        Refusal::new(shown, reason)
    }
}

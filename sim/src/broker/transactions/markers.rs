//! Takes a decided transaction from Prepare to Complete, by getting a marker into each partition.

use std::collections::BTreeSet;

use kafka_xray_codec::messages::write_txn_markers_request::{
    WritableTxnMarker, WritableTxnMarkerTopic,
};
use kafka_xray_codec::messages::{WriteTxnMarkersRequest, WriteTxnMarkersResponse};
use kafka_xray_codec::transaction::TransactionState::PrepareCommit;
use kafka_xray_codec::{ErrorCode, Str};

use super::TransactionCoordinator;
use crate::broker::topic_partition::indexes_by_topic;
use crate::broker::{Event, Millis, NodeId, TopicPartition, node::Node, peers::Purpose};

/// `reconnect.backoff.max.ms`, which is the pace that Kafka's retries settle at.
const RETRY_BACKOFF: Millis = 1000;

impl TransactionCoordinator {
    pub(super) fn send_markers(&mut self, node: &mut Node, id: &Str) {
        let partitions = self
            .transactions
            .get(id)
            .into_iter()
            .flat_map(|t| &t.partitions);
        let leaders: BTreeSet<_> = partitions.filter_map(|p| node.config.leader(p)).collect();
        for leader in leaders {
            self.send_markers_to(node, id, leader);
        }
        self.complete_if_marked(node, id);
    }

    pub(super) fn retry_markers(&mut self, node: &mut Node) {
        for ((id, leader), due) in std::mem::take(&mut self.marker_retries) {
            if due <= node.now {
                self.send_markers_to(node, &id, leader);
            } else {
                self.marker_retries.insert((id, leader), due);
            }
        }
    }

    pub(in crate::broker) fn on_markers_answered(
        &mut self,
        node: &mut Node,
        id: &Str,
        leader: NodeId,
        response: Option<WriteTxnMarkersResponse>,
    ) {
        let Some(transaction) = self.transactions.get_mut(id) else {
            return;
        };
        let mut should_retry = response.is_none();
        for (partition, error) in response.iter().flat_map(results) {
            if error == ErrorCode::NONE {
                transaction.partitions.remove(&partition);
            } else if error.is_retriable() {
                should_retry = true;
            } else {
                // Kafka takes this to mean that another coordinator has taken over.
                let text = format!("{partition} refused the marker with {error}; no more are sent");
                node.emit(Event::Notice { text });
            }
        }
        if should_retry {
            self.marker_retries
                .insert((id.clone(), leader), node.after(RETRY_BACKOFF));
        }
        self.complete_if_marked(node, id);
    }

    fn send_markers_to(&self, node: &mut Node, id: &Str, leader: NodeId) {
        let Some(transaction) = self.transactions.get(id) else {
            return;
        };
        let partitions = transaction.partitions.iter();
        let partitions = partitions.filter(|p| node.config.leader(p) == Some(leader));
        let marker = WritableTxnMarker {
            producer_id: transaction.producer_id,
            producer_epoch: transaction.epoch,
            transaction_result: transaction.state == PrepareCommit,
            topics: indexes_by_topic(partitions, |name, partition_indexes| {
                WritableTxnMarkerTopic {
                    name,
                    partition_indexes,
                    ..Default::default()
                }
            }),
            coordinator_epoch: node.epoch,
            transaction_version: transaction.protocol as i8,
            ..Default::default()
        };
        let request = WriteTxnMarkersRequest {
            markers: vec![marker],
            ..Default::default()
        };
        node.ask(
            leader,
            Purpose::Markers {
                transactional_id: id.clone(),
            },
            request,
        );
    }

    fn complete_if_marked(&mut self, node: &mut Node, id: &Str) {
        let transaction = self.transactions.get(id);
        if let Some(marked) = transaction.filter(|t| t.is_ending() && t.partitions.is_empty()) {
            let next = marked.completed(node);
            self.store(node, id, next);
        }
    }
}

fn results(
    response: &WriteTxnMarkersResponse,
) -> impl Iterator<Item = (TopicPartition, ErrorCode)> {
    let topics = response.markers.iter().flat_map(|marker| &marker.topics);
    topics.flat_map(|topic| {
        let results = topic.partitions.iter();
        results.map(|r| {
            (
                TopicPartition::named(&topic.name, r.partition_index),
                r.error_code,
            )
        })
    })
}

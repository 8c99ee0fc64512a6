use kafka_xray_codec::messages::describe_producers_response::{
    PartitionResponse, ProducerState, TopicResponse,
};
use kafka_xray_codec::messages::{DescribeProducersRequest, DescribeProducersResponse};
use std::collections::BTreeSet;

use crate::broker::PartitionLog;
use crate::broker::TopicPartition;
use crate::broker::node::{Call, Node, code_of};

pub(in crate::broker) fn describe_producers(
    node: &mut Node,
    _: &Call,
    request: DescribeProducersRequest,
) -> DescribeProducersResponse {
    // Repeating a partition must not multiply a large answer.
    let mut seen = BTreeSet::new();
    let topics = request.topics.into_iter().map(|topic| {
        let indexes = topic.partition_indexes.into_iter();
        let unseen = indexes.filter(|&index| seen.insert((topic.name.clone(), index)));
        let partitions = unseen.map(|partition_index| {
            let log = node.log(&TopicPartition::named(&topic.name, partition_index));
            PartitionResponse {
                partition_index,
                error_code: code_of(log),
                active_producers: log.map(active_producers).unwrap_or_default(),
                ..Default::default()
            }
        });
        TopicResponse {
            partitions: partitions.collect(),
            name: topic.name,
            ..Default::default()
        }
    });
    DescribeProducersResponse {
        topics: topics.collect(),
        ..Default::default()
    }
}

fn active_producers(log: &PartitionLog) -> Vec<ProducerState> {
    let states = log
        .producers
        .by_id
        .iter()
        .map(|(&producer_id, producer)| ProducerState {
            producer_id,
            producer_epoch: producer.epoch.into(),
            last_sequence: producer.last_sequence(),
            last_timestamp: producer.last_timestamp,
            coordinator_epoch: producer.coordinator_epoch,
            current_txn_start_offset: log.tracker.first_offset(producer_id).unwrap_or(-1),
            ..Default::default()
        });
    states.collect()
}

use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::messages::write_txn_markers_request::WritableTxnMarker;
use kafka_xray_codec::messages::write_txn_markers_response::{
    WritableTxnMarkerPartitionResult, WritableTxnMarkerResult, WritableTxnMarkerTopicResult,
};
use kafka_xray_codec::messages::{WriteTxnMarkersRequest, WriteTxnMarkersResponse};
use kafka_xray_codec::records::{ControlType, Marker};

use super::Origin;
use crate::broker::node::{Call, code_of, require};
use crate::broker::{Broker, TopicPartition};

pub(in crate::broker) fn write_txn_markers(
    broker: &mut Broker,
    _: &Call,
    request: WriteTxnMarkersRequest,
) -> WriteTxnMarkersResponse {
    let markers = request.markers.iter().map(|marker| results(broker, marker));
    WriteTxnMarkersResponse {
        markers: markers.collect(),
        ..Default::default()
    }
}

fn results(broker: &mut Broker, marker: &WritableTxnMarker) -> WritableTxnMarkerResult {
    let topics = marker.topics.iter().map(|topic| {
        let partitions = topic.partition_indexes.iter().map(|&partition_index| {
            let partition = TopicPartition::named(&topic.name, partition_index);
            WritableTxnMarkerPartitionResult {
                partition_index,
                error_code: code_of(write(broker, &partition, marker)),
                ..Default::default()
            }
        });
        WritableTxnMarkerTopicResult {
            name: topic.name.clone(),
            partitions: partitions.collect(),
            ..Default::default()
        }
    });
    WritableTxnMarkerResult {
        producer_id: marker.producer_id,
        topics: topics.collect(),
        ..Default::default()
    }
}

fn write(
    broker: &mut Broker,
    partition: &TopicPartition,
    marker: &WritableTxnMarker,
) -> Result<(), ErrorCode> {
    let node = &mut broker.node;
    require(
        node.logs.contains_key(partition),
        ErrorCode::UNKNOWN_TOPIC_OR_PARTITION,
    )?;
    let is_commit = marker.transaction_result;
    let batch = Marker {
        kind: if is_commit {
            ControlType::COMMIT
        } else {
            ControlType::ABORT
        },
        producer_id: marker.producer_id,
        producer_epoch: marker.producer_epoch,
        coordinator_epoch: marker.coordinator_epoch,
        timestamp: node.wall_clock(),
        offset: 0,
        partition_leader_epoch: node.epoch,
    };
    let batch = batch
        .encode()
        .map_err(|_| ErrorCode::UNKNOWN_SERVER_ERROR)?;
    let origin = Origin::Marker {
        coordinator_epoch: marker.coordinator_epoch,
        is_v2: marker.transaction_version >= 2,
    };
    node.append(partition, &batch, origin)
        .map_err(|refusal| refusal.error)?;
    if *partition == TopicPartition::consumer_offsets() {
        broker.groups.on_marker(node, marker.producer_id, is_commit);
    }
    Ok(())
}

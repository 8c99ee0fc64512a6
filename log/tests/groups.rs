//! Groups whose records no coordinator would write. Real ones are tested through the npm package.
#![allow(clippy::unwrap_used)]

use kafka_xray_codec::{
    messages::{
        ConsumerGroupCurrentMemberAssignmentValue, ConsumerGroupMemberMetadataKey,
        ConsumerGroupMemberMetadataValue,
        consumer_group_current_member_assignment_value::TopicPartitions,
    },
    records::{BatchBuilder, BatchOptions, NewRecord},
    stored::{encode_key, encode_value},
};
use kafka_xray_log::{Log, Options, groups::groups_in};
use pollster::block_on;

const MEMBER_METADATA: i16 = 5;
const CURRENT_ASSIGNMENT: i16 = 8;

/// How many partitions are reported for a member that subscribes to `topic` and is assigned three.
fn reported_partitions(topic: &str) -> usize {
    let member = ConsumerGroupMemberMetadataValue {
        subscribed_topic_names: vec![topic.into()],
        ..Default::default()
    };
    let assignment = ConsumerGroupCurrentMemberAssignmentValue {
        assigned_partitions: vec![TopicPartitions {
            partitions: vec![0, 1, 2],
            ..Default::default()
        }],
        ..Default::default()
    };
    let mut batch = BatchBuilder::new(BatchOptions::default());
    for (kind, value) in [
        (MEMBER_METADATA, encode_value(0, &member).unwrap()),
        (CURRENT_ASSIGNMENT, encode_value(0, &assignment).unwrap()),
    ] {
        let key = encode_key(kind, &ConsumerGroupMemberMetadataKey::default()).unwrap();
        let record = NewRecord {
            key: Some(&key),
            value: Some(&value),
            ..Default::default()
        };
        batch.push(record).unwrap();
    }
    let path = "__consumer_offsets-0/00000000000000000000.log";
    let files = vec![(path, batch.finish().unwrap())];
    let log = block_on(Log::open(&files, &Options::default())).unwrap();
    let reports = block_on(groups_in(&files, &[&log.partitions[0]], None)).unwrap();
    reports[0].partitions.len()
}

#[test]
fn a_topic_name_longer_than_kafka_allows_is_not_copied_to_each_partition() {
    assert_eq!(reported_partitions(&"t".repeat(249)), 3);
    assert_eq!(reported_partitions(&"t".repeat(250)), 0);
}

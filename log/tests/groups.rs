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
use kafka_xray_log::{
    Log, Options,
    groups::{GroupReport, groups_in},
};
use pollster::block_on;

const MEMBER_METADATA: i16 = 5;
const CURRENT_ASSIGNMENT: i16 = 8;

/// The report on a member that subscribes to `topic` and is assigned three partitions.
fn report(topic: &str, client_id: &str) -> GroupReport {
    let member = ConsumerGroupMemberMetadataValue {
        client_id: client_id.into(),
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
    let mut reports = block_on(groups_in(&files, &[&log.partitions[0]], None)).unwrap();
    reports.remove(0)
}

#[test]
fn a_topic_name_longer_than_kafka_allows_is_not_copied_to_each_partition() {
    assert_eq!(report(&"t".repeat(249), "c").partitions.len(), 3);
    assert_eq!(report(&"t".repeat(250), "c").partitions.len(), 0);
}

#[test]
fn a_very_long_client_id_stands_only_in_the_list_of_members() {
    let (long, longer) = ("c".repeat(1024), "c".repeat(1025));
    assert_eq!(report("t", &long).partitions[0].client_id, Some(long));
    let report = report("t", &longer);
    assert_eq!(report.partitions[0].client_id, None);
    assert_eq!(report.members[0].client_id, longer);
}

//! What each protocol's assignments mean in partitions.

use super::{Subtopology, Tasks, TopicPartition, evidence::evidence};
use crate::limits::{MEMBER_PARTITIONS, TOPIC_NAME_BYTES};
use kafka_xray_codec::{
    messages::{ConsumerProtocolAssignment, ConsumerProtocolSubscription},
    stored::consumer_protocol,
};
use std::collections::BTreeMap;

/// Kafka Streams has put its latest version before the process id since this one.
const STREAMS_PROBING_VERSION: i32 = 3;
const STREAMS_VERSIONS: std::ops::Range<i32> = STREAMS_PROBING_VERSION..100;

evidence! {
    /// What the bytes of a classic group's member hold.
    pub struct ClassicMember {
        /// Null if they are no consumer's assignment.
        pub partitions: Option<Vec<TopicPartition>>,
        pub process_id: Option<String>,
    }
}

/// `protocol` is the group's assignor, which for Kafka Streams is `stream`.
pub fn classic_member(
    (protocol_type, protocol): (&str, &str),
    subscription: &[u8],
    assignment: &[u8],
) -> ClassicMember {
    let is_consumer = protocol_type == consumer_protocol::PROTOCOL_TYPE;
    ClassicMember {
        partitions: assigned(assignment).filter(|_| is_consumer),
        process_id: process_id(subscription).filter(|_| is_consumer && protocol == "stream"),
    }
}

fn assigned(bytes: &[u8]) -> Option<Vec<TopicPartition>> {
    if bytes.is_empty() {
        return Some(Vec::new());
    }
    let assignment: ConsumerProtocolAssignment = consumer_protocol::decode(bytes).ok()?;
    let topics = assignment.assigned_partitions.iter();
    Some(places(
        topics.map(|it| (it.topic.to_string(), &it.partitions)),
    ))
}

/// The user data of a Streams subscription starts with two versions and the instance's UUID.
fn process_id(subscription: &[u8]) -> Option<String> {
    let subscription: ConsumerProtocolSubscription =
        consumer_protocol::decode(subscription).ok()?;
    let data = subscription.user_data?;
    let version = i32::from_be_bytes(*data.first_chunk()?);
    let id = u128::from_be_bytes(*data.get(8..)?.first_chunk()?);
    let mut text = format!("{id:032x}");
    for at in [20, 16, 12, 8] {
        text.insert(at, '-');
    }
    STREAMS_VERSIONS.contains(&version).then_some(text)
}

/// A task reads the partition of its own number in each source topic of its subtopology.
pub fn task_partitions(topology: &[Subtopology], tasks: &[Tasks]) -> Vec<TopicPartition> {
    if tasks.is_empty() {
        return Vec::new();
    }
    let topics_by_id: BTreeMap<_, _> = topology
        .iter()
        .map(|it| (&it.subtopology_id, &it.topics))
        .collect();
    let assigned = tasks.iter().filter(|it| !it.partitions.is_empty());
    places(assigned.flat_map(|tasks| {
        let topics = topics_by_id
            .get(&tasks.subtopology_id)
            .copied()
            .into_iter()
            .flatten();
        topics.map(|topic| (topic.clone(), &tasks.partitions))
    }))
}

/// The partitions of some topics, in order, up to the most that any group is believed to have.
pub(super) fn places<'a>(
    topics: impl Iterator<Item = (String, &'a Vec<i32>)>,
) -> Vec<TopicPartition> {
    let each = topics
        .filter(|it| it.0.len() <= TOPIC_NAME_BYTES)
        .flat_map(|(topic, numbers)| {
            numbers
                .iter()
                .map(move |&number| TopicPartition::new(&topic, number))
        });
    let mut all: Vec<_> = each.take(MEMBER_PARTITIONS).collect();
    all.sort_unstable();
    all
}

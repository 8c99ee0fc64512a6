//! The requests that create, change and delete topics. Any broker takes them to the controller.

mod alter_configs;
mod create;
mod create_partitions;
mod delete;
mod describe_configs;

use std::collections::BTreeMap;

pub(super) use alter_configs::{alter_configs, incremental_alter_configs};
pub(super) use create::create_topics;
pub(super) use create_partitions::create_partitions;
pub(super) use delete::delete_topics;
pub(super) use describe_configs::describe_configs;
use kafka_xray_codec::messages::{
    ListPartitionReassignmentsRequest, ListPartitionReassignmentsResponse,
};

use super::TopicMetadata;
use super::metadata::topic_config::TopicConfig;
use super::node::{Call, Node};
use super::refusal::{Refusal, valid_if};
use super::topic_partition::is_internal;

/// The types of resource that have settings.
const TOPIC: i8 = 2;
const BROKER: i8 = 4;
/// Where a setting's value comes from.
const SET_ON_TOPIC: i8 = 1;
const SET_ON_CLUSTER: i8 = 3;
const SET_AT_START: i8 = 4;
const DEFAULT: i8 = 5;

/// Kafka 4 gives a new cluster its own value for this setting, the same as the default.
const CLUSTER_SETTING: &str = "min.insync.replicas";

fn source_of(config: &TopicConfig, name: &str) -> i8 {
    match config.own(name) {
        Some(_) => SET_ON_TOPIC,
        None if name == CLUSTER_SETTING => SET_ON_CLUSTER,
        None => DEFAULT,
    }
}

/// A leader moves at once, so no move is ever under way. Kafka's topic tool asks all the same.
pub(super) fn list_partition_reassignments(
    _: &mut Node,
    _: &Call,
    _: ListPartitionReassignmentsRequest,
) -> ListPartitionReassignmentsResponse {
    ListPartitionReassignmentsResponse {
        error_message: None,
        ..Default::default()
    }
}

/// Each key's first entry, in order, with a refusal if the request repeats that key.
fn once_each<T, K: Ord>(
    entries: Vec<T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = (T, Result<(), Refusal>)> {
    let mut counts = BTreeMap::<K, usize>::new();
    for entry in &entries {
        *counts.entry(key(entry)).or_default() += 1;
    }
    entries.into_iter().filter_map(move |entry| {
        let is_single = counts.remove(&key(&entry))? == 1;
        let reason = "the request names it more than once";
        Some((entry, valid_if(is_single, reason)))
    })
}

/// Kafka allows this, and its coordinators then lose their state.
fn check_not_internal(topic: &TopicMetadata) -> Result<(), Refusal> {
    let reason = "this broker does not change or delete its internal topics";
    valid_if(!is_internal(&topic.name), reason)
}

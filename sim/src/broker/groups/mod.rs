//! The group coordinator: classic groups, consumer groups (KIP-848), and their offsets.

mod classic;
mod consumer;
mod delete;
mod leave;
mod list;
mod load;
mod offsets;

use std::collections::BTreeMap;

use classic::ClassicGroup;
pub(super) use classic::{describe_groups, heartbeat, join_group, sync_group};
use consumer::ConsumerGroup;
pub(super) use consumer::{consumer_group_describe, consumer_group_heartbeat};
pub(super) use delete::delete_groups;
use kafka_xray_codec::messages::write_txn_markers_request::WritableTxnMarker;
use kafka_xray_codec::{ErrorCode, Str};
pub(super) use leave::leave_group;
pub(super) use list::list_groups;
use offsets::Offsets;
pub(super) use offsets::{
    finish_txn_offset_commit, offset_commit, offset_delete, offset_fetch, txn_offset_commit,
};

use super::node::{Node, require};
use super::refusal::Refusal;
use super::{GroupState, Millis, TopicPartition};

/// What the coordinator knows about one group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupView {
    /// The group's id.
    pub group_id: String,
    /// Its type, as ListGroups names it: `classic` or `consumer`.
    pub group_type: &'static str,
    /// Its state.
    pub state: GroupState,
    /// How many rebalances it has completed, or a consumer group's epoch.
    pub generation: i32,
    /// Its members' ids. A classic group's leader comes first.
    pub members: Vec<String>,
    /// Its committed offsets.
    pub offsets: Vec<(TopicPartition, i64)>,
}

#[derive(Debug, Default)]
pub(super) struct GroupCoordinator {
    /// No id is in both maps.
    classic: BTreeMap<Str, ClassicGroup>,
    consumer: BTreeMap<Str, ConsumerGroup>,
    offsets: Offsets,
    issued_member_ids: u64,
    /// The coordinator epoch, if this node is the coordinator.
    epoch: Option<i32>,
}

impl GroupCoordinator {
    pub fn next_deadline(&self) -> Option<Millis> {
        let classic = self
            .classic
            .values()
            .filter_map(ClassicGroup::next_deadline);
        let consumer = self
            .consumer
            .values()
            .filter_map(ConsumerGroup::next_deadline);
        classic.chain(consumer).min()
    }

    pub fn on_deadline(&mut self, node: &mut Node) {
        for group in self.classic.values_mut() {
            group.on_deadline(node);
        }
        for group in self.consumer.values_mut() {
            group.on_deadline(node);
        }
    }

    pub fn on_metadata(&mut self, node: &mut Node) {
        let epoch = node.leader_epoch(&TopicPartition::consumer_offsets());
        if epoch != self.epoch {
            for group in self.classic.values_mut() {
                group.resign(node);
            }
            *self = Self::load(node, epoch);
        }
        let image = node.image.clone();
        self.offsets
            .delete_where(node, |commit| image.topic_by_id(commit.topic_id).is_none());
        for group in self.consumer.values_mut() {
            group.should_check_topics = true;
        }
    }

    /// A marker in `__consumer_offsets` decides the offsets that its producer sent.
    pub fn on_marker(
        &mut self,
        node: &mut Node,
        partition: &TopicPartition,
        marker: &WritableTxnMarker,
    ) {
        if *partition != TopicPartition::consumer_offsets() {
            return;
        }
        let (producer_id, is_commit) = (marker.producer_id, marker.transaction_result);
        for commit in self.offsets.end_transaction(producer_id, is_commit) {
            node.emit(commit.event());
        }
    }

    pub fn views(&self) -> Vec<GroupView> {
        let view = |id: &Str, group_type, state, generation, members| GroupView {
            group_id: id.to_string(),
            group_type,
            state,
            generation,
            members,
            offsets: Vec::from_iter(
                self.offsets
                    .of_group(id)
                    .map(|c| (c.partition.clone(), c.offset)),
            ),
        };
        let classic = self
            .classic
            .values()
            .map(|g| view(&g.id, classic::TYPE, g.state, g.generation, g.member_ids()));
        let consumer = self
            .consumer
            .values()
            .map(|g| view(&g.id, consumer::TYPE, g.state(), g.epoch, g.member_ids()));
        classic.chain(consumer).collect()
    }

    fn check_coordinator(&self) -> Result<(), ErrorCode> {
        require(self.epoch.is_some(), ErrorCode::NOT_COORDINATOR)
    }

    /// For the requests that take no empty group id.
    fn check_id_and_coordinator(&self, group_id: &Str) -> Result<(), ErrorCode> {
        require(!group_id.is_empty(), ErrorCode::INVALID_GROUP_ID)?;
        self.check_coordinator()
    }

    /// The message for a group that is not of this type, which Kafka's tools print.
    fn not_found(&self, id: &Str, group_type: &str) -> Option<Str> {
        let reason = match self.classic.contains_key(id) || self.consumer.contains_key(id) {
            true => format!("Group {id} is not a {group_type} group."),
            false => format!("Group {id} not found."),
        };
        Refusal::new(ErrorCode::GROUP_ID_NOT_FOUND, reason).message()
    }

    /// An offset brings its group into being, as a classic one without members.
    fn ensure_group(&mut self, id: &Str) {
        if !self.consumer.contains_key(id) && !self.classic.contains_key(id) {
            self.classic
                .insert(id.clone(), ClassicGroup::new(id.clone()));
        }
    }

    /// Shaped like Kafka's random UUID, but made of counts.
    fn new_member_uuid(&mut self) -> String {
        self.issued_member_ids += 1;
        let (count, epoch) = (self.issued_member_ids, self.epoch.unwrap_or(0));
        format!("{count:08x}-0000-4000-8000-{epoch:012x}")
    }
}

//! `__consumer_offsets`: a record for each offset, and one for each settled generation.

use kafka_xray_codec::messages::group_metadata_value::MemberMetadata;
use kafka_xray_codec::messages::join_group_request::JoinGroupRequestProtocol;
use kafka_xray_codec::messages::{
    GroupMetadataKey, GroupMetadataValue, OffsetCommitKey, OffsetCommitValue,
};
use kafka_xray_codec::records::{Batch, BatchOptions, ControlType, Record};
use kafka_xray_codec::stored::{decode_key, decode_value};
use kafka_xray_codec::{ErrorCode, Result, Str};

use super::group::{Group, Member};
use super::offsets::Commit;
use super::{GroupCoordinator, GroupState};
use crate::broker::stored::{self, Entry};
use crate::broker::{TopicPartition, node::Node, partitions::Origin};

const OFFSET_KEY_TYPE: i16 = 1;
const OFFSET_VALUE_VERSION: i16 = 4;
const GROUP_KEY_TYPE: i16 = 2;
const GROUP_VALUE_VERSION: i16 = 3;

/// Returns the offset of the first record.
pub(super) fn write_commits(
    node: &mut Node,
    commits: &[&Commit],
    options: BatchOptions,
    origin: Origin,
) -> Result<i64, ErrorCode> {
    let entries: Result<Vec<_>> = commits
        .iter()
        .map(|commit| commit_entry(node, commit))
        .collect();
    let batch = entries.and_then(|entries| stored::batch(&entries, options, node.wall_clock()));
    let batch = batch.map_err(|_| ErrorCode::UNKNOWN_SERVER_ERROR)?;
    let receipt = node.append(&TopicPartition::consumer_offsets(), &batch, origin);
    receipt
        .map(|receipt| receipt.base_offset)
        .map_err(|refusal| refusal.error)
}

fn commit_entry(node: &Node, commit: &Commit) -> Result<Entry> {
    let key = OffsetCommitKey {
        group: commit.group_id.clone(),
        topic: commit.partition.topic.as_str().into(),
        partition: commit.partition.partition,
        ..Default::default()
    };
    let value = OffsetCommitValue {
        offset: commit.offset,
        leader_epoch: commit.leader_epoch,
        metadata: commit.metadata.clone(),
        commit_timestamp: node.wall_clock(),
        topic_id: node.config.topic_id(&commit.partition.topic),
        ..Default::default()
    };
    Entry::new(OFFSET_KEY_TYPE, &key, OFFSET_VALUE_VERSION, &value)
}

pub(super) fn write_group(node: &mut Node, group: &Group) {
    let protocol = group.protocol.clone().unwrap_or_default();
    let members = group.members.iter().map(|member| MemberMetadata {
        member_id: member.id.clone(),
        client_id: member.client_id.clone(),
        rebalance_timeout: member.rebalance_timeout_ms,
        session_timeout: member.session_timeout_ms,
        subscription: member.metadata(&protocol).cloned().unwrap_or_default(),
        assignment: member.assignment.clone(),
        ..Default::default()
    });
    let key = GroupMetadataKey {
        group: group.id.clone(),
        ..Default::default()
    };
    let value = GroupMetadataValue {
        protocol_type: group.protocol_type.clone().unwrap_or_default(),
        generation: group.generation,
        protocol: group.protocol.clone(),
        leader: group.leader().cloned(),
        current_state_timestamp: node.wall_clock(),
        members: members.collect(),
        ..Default::default()
    };
    let entry = Entry::new(GROUP_KEY_TYPE, &key, GROUP_VALUE_VERSION, &value);
    node.append_entry(&TopicPartition::consumer_offsets(), entry);
}

impl GroupCoordinator {
    /// Each group goes back to its last settled generation, with fresh sessions.
    pub(in crate::broker) fn load(node: &mut Node) -> Self {
        let mut coordinator = Self::default();
        if let Ok(log) = node.log(&TopicPartition::consumer_offsets()) {
            log.for_each_record(|batch, record| {
                coordinator.replay(node, batch, record);
            });
        }
        coordinator
    }

    fn replay(&mut self, node: &Node, batch: &Batch, record: &Record) -> Option<()> {
        if batch.is_control() {
            let is_commit = record.control().ok()?.kind == ControlType::COMMIT;
            self.offsets.end_transaction(batch.producer_id(), is_commit);
        } else if let Some(key) = decode_key(record.key, OFFSET_KEY_TYPE) {
            self.record(
                record.offset,
                batch.producer_id(),
                read_commit(key, decode_value(record.value)?),
            );
        } else {
            let GroupMetadataKey { group: id, .. } = decode_key(record.key, GROUP_KEY_TYPE)?;
            self.groups.insert(
                id.clone(),
                read_group(node, id, decode_value(record.value)?),
            );
        }
        Some(())
    }
}

fn read_commit(key: OffsetCommitKey, value: OffsetCommitValue) -> Commit {
    Commit {
        group_id: key.group,
        partition: TopicPartition::named(&key.topic, key.partition),
        offset: value.offset,
        leader_epoch: value.leader_epoch,
        metadata: value.metadata,
    }
}

fn read_group(node: &Node, id: Str, value: GroupMetadataValue) -> Group {
    let state = if value.members.is_empty() {
        GroupState::Empty
    } else {
        GroupState::Stable
    };
    let members = value.members.into_iter().map(|stored| Member {
        id: stored.member_id,
        client_id: stored.client_id,
        session_timeout_ms: stored.session_timeout,
        rebalance_timeout_ms: stored.rebalance_timeout,
        protocols: vec![JoinGroupRequestProtocol {
            name: value.protocol.clone().unwrap_or_default(),
            metadata: stored.subscription,
            ..Default::default()
        }],
        assignment: stored.assignment,
        session_ends: node.after(stored.session_timeout),
        ..Default::default()
    });
    Group {
        state,
        generation: value.generation,
        protocol_type: Some(value.protocol_type),
        members: members.collect(),
        protocol: value.protocol,
        ..Group::new(id)
    }
}

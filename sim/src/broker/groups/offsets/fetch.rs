use kafka_xray_codec::messages::offset_fetch_request::{
    OffsetFetchRequestGroup, OffsetFetchRequestTopics,
};
use kafka_xray_codec::messages::offset_fetch_response::{
    OffsetFetchResponseGroup, OffsetFetchResponsePartition, OffsetFetchResponsePartitions,
    OffsetFetchResponseTopic, OffsetFetchResponseTopics,
};
use kafka_xray_codec::messages::{OffsetFetchRequest, OffsetFetchResponse};
use kafka_xray_codec::{ErrorCode, Str};

use super::Commit;
use crate::broker::TopicPartition;
use crate::broker::groups::GroupCoordinator;
use crate::broker::metadata::TopicRef;
use crate::broker::node::{Call, Node, code_of, distinct, require};
use crate::broker::topic_partition::indexes_by_topic;

/// Before this version, a group's error is repeated for each partition.
const FIRST_GROUP_ERROR_VERSION: i16 = 2;
const FIRST_BATCHED_VERSION: i16 = 8;
const FIRST_TOPIC_ID_VERSION: i16 = 10;

pub(in crate::broker) fn offset_fetch(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    call: &Call,
    request: OffsetFetchRequest,
) -> OffsetFetchResponse {
    let lookup = Lookup {
        groups,
        node,
        version: call.version,
        require_stable: request.require_stable,
    };
    if call.version >= FIRST_BATCHED_VERSION {
        let asked = distinct(request.groups, |group| group.group_id.clone());
        let groups = asked.map(|group| lookup.group(group));
        return OffsetFetchResponse {
            groups: groups.collect(),
            ..Default::default()
        };
    }
    let topics = request.topics.map(|topics| {
        Vec::from_iter(topics.into_iter().map(|topic| OffsetFetchRequestTopics {
            name: topic.name,
            partition_indexes: topic.partition_indexes,
            ..Default::default()
        }))
    });
    let group = lookup.group(OffsetFetchRequestGroup {
        group_id: request.group_id,
        topics,
        ..Default::default()
    });
    OffsetFetchResponse {
        topics: group.topics.into_iter().map(in_old_form).collect(),
        error_code: group.error_code,
        ..Default::default()
    }
}

struct Lookup<'a> {
    groups: &'a GroupCoordinator,
    node: &'a Node,
    version: i16,
    require_stable: bool,
}

impl Lookup<'_> {
    fn group(&self, asked: OffsetFetchRequestGroup) -> OffsetFetchResponseGroup {
        let admitted = self.admit(&asked);
        let group_id = asked.group_id;
        let mut topics = asked
            .topics
            .unwrap_or_else(|| self.all_with_offsets(&group_id));
        if admitted.is_err() && self.version >= FIRST_GROUP_ERROR_VERSION {
            topics.clear();
        }
        let topics = topics.into_iter().map(|topic| {
            let partitions = topic.partition_indexes.iter().map(|&partition_index| {
                let found = admitted.and_then(|()| self.find(&group_id, &topic, partition_index));
                let commit = found.ok().flatten();
                OffsetFetchResponsePartitions {
                    partition_index,
                    committed_offset: commit.map_or(-1, |commit| commit.offset),
                    committed_leader_epoch: commit.map_or(-1, |commit| commit.leader_epoch),
                    metadata: Some(
                        commit
                            .map(|commit| commit.metadata.clone())
                            .unwrap_or_default(),
                    ),
                    error_code: code_of(found),
                    ..Default::default()
                }
            });
            OffsetFetchResponseTopics {
                partitions: partitions.collect(),
                name: topic.name,
                topic_id: topic.topic_id,
                ..Default::default()
            }
        });
        OffsetFetchResponseGroup {
            topics: topics.collect(),
            group_id,
            error_code: code_of(admitted),
            ..Default::default()
        }
    }

    /// Anyone may read offsets, but a consumer group's member who says so must be up to date.
    fn admit(&self, asked: &OffsetFetchRequestGroup) -> Result<(), ErrorCode> {
        self.groups.check_coordinator()?;
        let is_member = asked.member_id.is_some() || asked.member_epoch >= 0;
        let Some(group) = self
            .groups
            .consumer
            .get(&asked.group_id)
            .filter(|_| is_member)
        else {
            return Ok(());
        };
        let member = group.member(&asked.member_id.clone().unwrap_or_default())?;
        require(
            member.current.epoch == asked.member_epoch,
            ErrorCode::STALE_MEMBER_EPOCH,
        )
    }

    fn all_with_offsets(&self, group_id: &Str) -> Vec<OffsetFetchRequestTopics> {
        let partitions = self
            .groups
            .offsets
            .of_group(group_id)
            .map(|commit| &commit.partition);
        indexes_by_topic(partitions, |name, partition_indexes| {
            OffsetFetchRequestTopics {
                topic_id: (self
                    .node
                    .image
                    .find(TopicRef::Name(&name))
                    .map(|topic| topic.id))
                .unwrap_or_default(),
                name,
                partition_indexes,
                ..Default::default()
            }
        })
    }

    /// A name that no topic has is no error, but an id is.
    fn find(
        &self,
        group_id: &Str,
        topic: &OffsetFetchRequestTopics,
        index: i32,
    ) -> Result<Option<&Commit>, ErrorCode> {
        let partition = match self.version {
            FIRST_TOPIC_ID_VERSION.. => TopicPartition::new(
                &self.node.image.find(TopicRef::Id(topic.topic_id))?.name,
                index,
            ),
            _ => TopicPartition::named(&topic.name, index),
        };
        let offsets = &self.groups.offsets;
        let is_unstable = self.require_stable && offsets.is_pending(group_id, &partition);
        require(!is_unstable, ErrorCode::UNSTABLE_OFFSET_COMMIT)?;
        Ok(offsets.get(group_id, &partition))
    }
}

fn in_old_form(topic: OffsetFetchResponseTopics) -> OffsetFetchResponseTopic {
    let partitions = topic
        .partitions
        .into_iter()
        .map(|new| OffsetFetchResponsePartition {
            partition_index: new.partition_index,
            committed_offset: new.committed_offset,
            committed_leader_epoch: new.committed_leader_epoch,
            metadata: new.metadata,
            error_code: new.error_code,
            ..Default::default()
        });
    OffsetFetchResponseTopic {
        name: topic.name,
        partitions: partitions.collect(),
        ..Default::default()
    }
}

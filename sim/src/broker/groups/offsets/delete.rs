use std::collections::BTreeSet;

use kafka_xray_codec::messages::offset_delete_response::{
    OffsetDeleteResponsePartition, OffsetDeleteResponseTopic,
};
use kafka_xray_codec::messages::{OffsetDeleteRequest, OffsetDeleteResponse};
use kafka_xray_codec::{ErrorCode, Str};

use crate::broker::GroupState::Empty;
use crate::broker::groups::GroupCoordinator;
use crate::broker::metadata::TopicRef;
use crate::broker::node::{Call, Node, code_of, require};

pub(in crate::broker) fn offset_delete(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    _: &Call,
    request: OffsetDeleteRequest,
) -> OffsetDeleteResponse {
    let consumed = match groups.consumed_topics(&request.group_id) {
        Ok(consumed) => consumed,
        Err(error_code) => {
            return OffsetDeleteResponse {
                error_code,
                ..Default::default()
            };
        }
    };
    let mut doomed = BTreeSet::new();
    let topics = request.topics.into_iter().map(|topic| {
        let is_free = consumed
            .as_ref()
            .is_some_and(|topics| !topics.contains(&topic.name));
        let partitions = topic.partitions.iter().map(|asked| {
            let partition = node
                .image
                .resolve(TopicRef::Name(&topic.name), asked.partition_index);
            let result = partition.and_then(|partition| {
                require(is_free, ErrorCode::GROUP_SUBSCRIBED_TO_TOPIC)
                    .map(|()| doomed.insert(partition))
            });
            OffsetDeleteResponsePartition {
                partition_index: asked.partition_index,
                error_code: code_of(result),
                ..Default::default()
            }
        });
        OffsetDeleteResponseTopic {
            partitions: partitions.collect(),
            name: topic.name,
            ..Default::default()
        }
    });
    let topics = topics.collect();
    groups.offsets.delete_where(node, |commit| {
        commit.group_id == request.group_id && doomed.contains(&commit.partition)
    });
    OffsetDeleteResponse {
        topics,
        ..Default::default()
    }
}

impl GroupCoordinator {
    /// With none, the group may be consuming any topic.
    fn consumed_topics(&self, id: &Str) -> Result<Option<BTreeSet<Str>>, ErrorCode> {
        self.check_id_and_coordinator(id)?;
        if let Some(group) = self.consumer.get(id) {
            return Ok(Some(group.subscribed_topics().cloned().collect()));
        }
        let group = self.classic.get(id).ok_or(ErrorCode::GROUP_ID_NOT_FOUND)?;
        if group.is_of_consumers() {
            return Ok(group.subscribed_topics.clone());
        }
        require(group.state == Empty, ErrorCode::NON_EMPTY_GROUP).map(|()| Some(BTreeSet::new()))
    }
}

use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::messages::consumer_group_describe_response::{
    Assignment, DescribedGroup, Member, TopicPartitions,
};
use kafka_xray_codec::messages::{ConsumerGroupDescribeRequest, ConsumerGroupDescribeResponse};

use super::member::{Partitions, by_topic_id};
use super::{ConsumerGroup, TYPE};
use crate::broker::groups::GroupCoordinator;
use crate::broker::metadata::Image;
use crate::broker::node::{Call, Node, distinct};
use crate::broker::operations::Operations;

/// The type of a member that uses the consumer protocol.
const CONSUMER_MEMBER: i8 = 1;

pub(in crate::broker) fn consumer_group_describe(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    _: &Call,
    request: ConsumerGroupDescribeRequest,
) -> ConsumerGroupDescribeResponse {
    let described = distinct(request.group_ids, Clone::clone).map(|group_id| {
        let found = groups.check_id_and_coordinator(&group_id).and_then(|()| {
            groups
                .consumer
                .get(&group_id)
                .ok_or(ErrorCode::GROUP_ID_NOT_FOUND)
        });
        match found {
            Ok(group) => DescribedGroup {
                authorized_operations: Operations::ON_GROUP
                    .if_asked(request.include_authorized_operations),
                ..group.description(&node.image)
            },
            Err(error_code) => DescribedGroup {
                error_message: groups
                    .not_found(&group_id, TYPE)
                    .filter(|_| error_code == ErrorCode::GROUP_ID_NOT_FOUND),
                group_id,
                error_code,
                ..Default::default()
            },
        }
    });
    ConsumerGroupDescribeResponse {
        groups: described.collect(),
        ..Default::default()
    }
}

impl ConsumerGroup {
    fn description(&self, image: &Image) -> DescribedGroup {
        let members = self.members.iter().map(|(id, member)| {
            let (subscription, current) = (member.subscription.clone(), &member.current);
            let held = current.assigned.keys().chain(current.revoking.keys());
            Member {
                member_id: id.clone(),
                instance_id: subscription.instance_id,
                rack_id: subscription.rack_id,
                member_epoch: current.epoch,
                client_id: subscription.client_id,
                client_host: subscription.client_host,
                subscribed_topic_names: subscription.topics.into_iter().collect(),
                subscribed_topic_regex: Some(subscription.regex),
                assignment: assignment(&held.copied().collect(), image),
                target_assignment: assignment(&member.target, image),
                member_type: CONSUMER_MEMBER,
                ..Default::default()
            }
        });
        DescribedGroup {
            group_id: self.id.clone(),
            group_state: self.state().name().into(),
            group_epoch: self.epoch,
            assignment_epoch: self.assignment_epoch,
            assignor_name: self.assignor().name().into(),
            members: members.collect(),
            ..Default::default()
        }
    }
}

/// A topic that has been deleted is left out.
fn assignment(partitions: &Partitions, image: &Image) -> Assignment {
    let topics = by_topic_id(partitions, |topic_id, partitions| {
        let topic_name = image.topic_by_id(topic_id)?.name.as_str().into();
        Some(TopicPartitions {
            topic_id,
            topic_name,
            partitions,
            ..Default::default()
        })
    });
    Assignment {
        topic_partitions: topics.into_iter().flatten().collect(),
        ..Default::default()
    }
}

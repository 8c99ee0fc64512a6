use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_xray_codec::messages::create_partitions_response::CreatePartitionsTopicResult;
use kafka_xray_codec::messages::{CreatePartitionsRequest, CreatePartitionsResponse};

use super::{check_not_internal, once_each};
use crate::broker::TopicMetadata;
use crate::broker::metadata::{Layout, TopicRef, check_request_size, no_such_topic};
use crate::broker::node::{Call, Node};
use crate::broker::refusal::{Refusal, code_and_message, insist};

pub(in crate::broker) fn create_partitions(
    node: &mut Node,
    _: &Call,
    request: CreatePartitionsRequest,
) -> CreatePartitionsResponse {
    let size = check_request_size(request.topics.iter().filter_map(|asked| {
        let topic = node.image.find(TopicRef::Name(&asked.name)).ok()?;
        Some(i64::from(asked.count) - topic.partitions.len() as i64)
    }));
    let results =
        once_each(request.topics, |topic| topic.name.clone()).map(|(asked, named_once)| {
            let planned = size
                .clone()
                .and(named_once)
                .and_then(|()| plan(node, &asked));
            let (error_code, error_message) = code_and_message(&planned);
            if let (Ok(topic), false) = (planned, request.validate_only) {
                node.controller.put(topic);
            }
            CreatePartitionsTopicResult {
                name: asked.name,
                error_code,
                error_message,
                ..Default::default()
            }
        });
    CreatePartitionsResponse {
        results: results.collect(),
        ..Default::default()
    }
}

fn plan(node: &Node, asked: &CreatePartitionsTopic) -> Result<TopicMetadata, Refusal> {
    let topic = node
        .image
        .find(TopicRef::Name(&asked.name))
        .map_err(no_such_topic)?;
    check_not_internal(topic)?;
    let current = topic.partitions.len() as i32;
    insist(
        asked.count > current,
        ErrorCode::INVALID_PARTITIONS,
        &format!("the number of partitions is {current}, and can only be raised"),
    )?;
    let added = asked.count - current;
    let layout = match &asked.assignments {
        None => Layout::automatic(added, topic.replication_factor())?,
        Some(assignments) => {
            insist(
                assignments.len() == added as usize,
                ErrorCode::INVALID_REPLICA_ASSIGNMENT,
                "there must be one assignment for each new partition",
            )?;
            Layout::Manual(assignments.iter().map(|it| it.broker_ids.clone()).collect())
        }
    };
    node.controller
        .plan_growth(TopicMetadata::clone(topic), layout)
}

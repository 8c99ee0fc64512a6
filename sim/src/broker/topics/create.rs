use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::messages::create_topics_request::CreatableTopic;
use kafka_xray_codec::messages::create_topics_response::{
    CreatableTopicConfigs, CreatableTopicResult,
};
use kafka_xray_codec::messages::{CreateTopicsRequest, CreateTopicsResponse};

use super::{once_each, source_of};
use crate::broker::TopicMetadata;
use crate::broker::metadata::topic_config::{SETTINGS, TopicConfig};
use crate::broker::metadata::{Layout, check_request_size};
use crate::broker::node::{Call, Node};
use crate::broker::refusal::{Refusal, insist, valid_if};

pub(in crate::broker) fn create_topics(
    node: &mut Node,
    _: &Call,
    request: CreateTopicsRequest,
) -> CreateTopicsResponse {
    let size = check_request_size(request.topics.iter().map(
        |topic| match topic.assignments.len() {
            0 => partition_count(node, topic).into(),
            count => count as i64,
        },
    ));
    let results =
        once_each(request.topics, |topic| topic.name.clone()).map(|(asked, named_once)| {
            let planned = size
                .clone()
                .and(named_once)
                .and_then(|()| plan(node, &asked));
            let result = planned.as_ref().map_or_else(refused, created);
            if let (Ok(topic), false) = (planned, request.validate_only) {
                node.controller.put(topic);
            }
            CreatableTopicResult {
                name: asked.name,
                ..result
            }
        });
    CreateTopicsResponse {
        topics: results.collect(),
        ..Default::default()
    }
}

fn partition_count(node: &Node, asked: &CreatableTopic) -> i32 {
    match asked.num_partitions {
        -1 => node.config.default_partitions,
        count => count,
    }
}

fn plan(node: &Node, asked: &CreatableTopic) -> Result<TopicMetadata, Refusal> {
    let name = asked.name.to_string_lossy();
    valid_if(name != "__cluster_metadata", "that name is KRaft's")?;
    node.controller.check_new_name(&name)?;
    let mut config = TopicConfig::new(&node.config);
    for entry in &asked.configs {
        let value = entry.value.as_ref().ok_or_else(|| {
            Refusal::new(
                ErrorCode::INVALID_CONFIG,
                format!("{} has no value", entry.name),
            )
        })?;
        config.set(&entry.name.to_string_lossy(), &value.to_string_lossy())?;
    }
    let config = config.checked()?;
    node.controller
        .plan_topic(&name, layout(node, asked)?, config)
}

fn layout(node: &Node, asked: &CreatableTopic) -> Result<Layout, Refusal> {
    if asked.assignments.is_empty() {
        insist(
            asked.replication_factor == -1 || asked.replication_factor > 0,
            ErrorCode::INVALID_REPLICATION_FACTOR,
            "the replication factor must be positive, or -1 for the default",
        )?;
        // The default is 1.
        let replication_factor = asked.replication_factor.unsigned_abs().into();
        return Layout::automatic(partition_count(node, asked), replication_factor);
    }
    valid_if(
        asked.num_partitions == -1 && asked.replication_factor == -1,
        "with assignments, the number of partitions and the replication factor must be -1",
    )?;
    let mut assignments = asked.assignments.clone();
    assignments.sort_by_key(|assignment| assignment.partition_index);
    insist(
        (0..)
            .zip(&assignments)
            .all(|(index, it)| it.partition_index == index),
        ErrorCode::INVALID_REPLICA_ASSIGNMENT,
        "the assignments must name each partition once, counting from 0",
    )?;
    Ok(Layout::Manual(
        assignments.into_iter().map(|it| it.broker_ids).collect(),
    ))
}

fn refused(refusal: &Refusal) -> CreatableTopicResult {
    CreatableTopicResult {
        error_code: refusal.error,
        error_message: refusal.message(),
        ..Default::default()
    }
}

fn created(topic: &TopicMetadata) -> CreatableTopicResult {
    let configs = SETTINGS.iter().map(|&(name, ..)| CreatableTopicConfigs {
        name: name.into(),
        value: Some(topic.config.get(name).into()),
        config_source: source_of(&topic.config, name),
        ..Default::default()
    });
    CreatableTopicResult {
        topic_id: topic.id,
        error_message: None,
        num_partitions: topic.partitions.len() as i32,
        replication_factor: topic.replication_factor() as i16,
        configs: Some(configs.collect()),
        ..Default::default()
    }
}

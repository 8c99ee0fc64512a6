use kafka_xray_codec::messages::delete_topics_response::DeletableTopicResult;
use kafka_xray_codec::messages::{DeleteTopicsRequest, DeleteTopicsResponse};
use kafka_xray_codec::{ErrorCode, Str, Uuid};

use super::{check_not_internal, once_each};
use crate::broker::TopicMetadata;
use crate::broker::metadata::{TopicRef, no_such_topic};
use crate::broker::node::{Call, Node};
use crate::broker::refusal::{Refusal, code_and_message};

pub(in crate::broker) fn delete_topics(
    node: &mut Node,
    _: &Call,
    request: DeleteTopicsRequest,
) -> DeleteTopicsResponse {
    let by_name = request
        .topic_names
        .into_iter()
        .map(|name| (Some(name), Uuid::ZERO));
    let either_way = request
        .topics
        .into_iter()
        .map(|topic| (topic.name, topic.topic_id));
    let asked = once_each(by_name.chain(either_way).collect(), Clone::clone);
    let responses = asked.map(|((mut name, mut topic_id), named_once)| {
        let found = named_once.and_then(|()| find(node, name.as_ref(), topic_id));
        if let Ok(topic) = found {
            node.controller.delete_topic(topic.id);
            (name, topic_id) = (Some(topic.name.as_str().into()), topic.id);
        }
        let (error_code, error_message) = code_and_message(&found);
        DeletableTopicResult {
            name,
            topic_id,
            error_code,
            error_message,
            ..Default::default()
        }
    });
    DeleteTopicsResponse {
        responses: responses.collect(),
        ..Default::default()
    }
}

fn find<'a>(node: &'a Node, name: Option<&Str>, id: Uuid) -> Result<&'a TopicMetadata, Refusal> {
    let topic = match (name, id == Uuid::ZERO) {
        (Some(name), true) => TopicRef::Name(name),
        (None, false) => TopicRef::Id(id),
        _ => {
            let reason = "give either a topic's name or its id";
            return Err(Refusal::new(ErrorCode::INVALID_REQUEST, reason));
        }
    };
    let topic = node.image.find(topic).map_err(no_such_topic)?;
    check_not_internal(topic)?;
    Ok(topic)
}

//! Words for an arrow, read from its frame as an onlooker would.

use crate::{broker::TopicPartition, client::first_error, scenario::plan::broker_name, words};
use kafka_xray_codec::{
    ApiKey, ApiRequest, ApiResponse, Bytes, ErrorCode, Request, Response, Result,
    messages::*,
    records::{Batch, Batches},
    semantics::summary::{decision, summarise},
    stream::Direction,
};

const OK: &str = "OK";

pub(super) struct Description {
    pub detail: String,
    pub error: ErrorCode,
    /// A long poll, or an answer to one that brings nothing.
    pub is_idle: bool,
}

impl From<String> for Description {
    fn from(detail: String) -> Self {
        Self {
            detail,
            error: ErrorCode::NONE,
            is_idle: false,
        }
    }
}

pub(super) fn request(api: ApiKey, frame: &Bytes) -> Result<Description> {
    fn body<R: ApiRequest>(frame: &Bytes) -> Result<R> {
        Ok(Request::decode(frame)?.body)
    }
    let detail = match api {
        ApiKey::FETCH => return Ok(fetch_request(&body(frame)?)),
        ApiKey::CONSUMER_GROUP_HEARTBEAT => return Ok(heartbeat_request(&body(frame)?)),
        ApiKey::PRODUCE => produce_request(&body(frame)?)?,
        ApiKey::ADD_PARTITIONS_TO_TXN => add_partitions_request(&body(frame)?),
        ApiKey::FIND_COORDINATOR => {
            words::clip(&body::<FindCoordinatorRequest>(frame)?.key.to_string_lossy())
        }
        ApiKey::INIT_PRODUCER_ID => match body::<InitProducerIdRequest>(frame)?.transactional_id {
            Some(id) => words::clip(&id.to_string_lossy()),
            None => "no transactional id".into(),
        },
        ApiKey::END_TXN => {
            let request: EndTxnRequest = body(frame)?;
            format!(
                "{}, epoch {}",
                decision(request.committed),
                request.producer_epoch
            )
        }
        ApiKey::WRITE_TXN_MARKERS => {
            let markers = body::<WriteTxnMarkersRequest>(frame)?.markers.into_iter();
            let markers = markers.map(|marker| {
                format!(
                    "{}, epoch {}",
                    decision(marker.transaction_result),
                    marker.producer_epoch
                )
            });
            words::sample(&markers.collect::<Vec<_>>())
        }
        ApiKey::TXN_OFFSET_COMMIT => {
            match body::<TxnOffsetCommitRequest>(frame)?.generation_id_or_member_epoch {
                -1 => "as no member".into(),
                generation => format!("as a member of generation {generation}"),
            }
        }
        ApiKey::HEARTBEAT => format!(
            "generation {}",
            body::<HeartbeatRequest>(frame)?.generation_id
        ),
        ApiKey::LIST_TRANSACTIONS => {
            match body::<ListTransactionsRequest>(frame)?.transactional_id_pattern {
                Some(pattern) => format!("pattern {}", words::clip(&pattern.to_string_lossy())),
                None => "no pattern".into(),
            }
        }
        _ => String::new(),
    };
    Ok(detail.into())
}

fn heartbeat_request(request: &ConsumerGroupHeartbeatRequest) -> Description {
    let owned = request.topic_partitions.as_ref();
    let owned = owned.map(|topics| topics.iter().map(|it| it.partitions.len()).sum());
    match request.member_epoch {
        0 => String::from("joins, epoch 0").into(),
        -1 => String::from("leaves, epoch -1").into(),
        epoch => heartbeat(epoch, "owns", owned),
    }
}

fn heartbeat_response(response: &ConsumerGroupHeartbeatResponse) -> Description {
    let assignment = response.assignment.as_ref().map(|it| &it.topic_partitions);
    let assigned = assignment.map(|topics| topics.iter().map(|it| it.partitions.len()).sum());
    heartbeat(response.member_epoch, "assigns", assigned)
}

/// One that names no partitions only keeps the session alive.
fn heartbeat(epoch: i32, verb: &str, partitions: Option<usize>) -> Description {
    let news = partitions.map(|count| format!(", {verb} {}", words::counted(count, "partition")));
    Description {
        is_idle: news.is_none(),
        ..format!("epoch {epoch}{}", news.unwrap_or_default()).into()
    }
}

fn produce_request(request: &ProduceRequest) -> Result<String> {
    let mut partitions = request
        .topic_data
        .iter()
        .flat_map(|topic| &topic.partition_data);
    let Some(records) = partitions.find_map(|partition| partition.records.as_ref()) else {
        return Ok(String::new());
    };
    let batch = Batch::parse(records)?;
    let count = words::counted(batch.record_count().unwrap_or(0) as usize, "record");
    Ok(match batch.base_sequence() {
        -1 => count,
        sequence => format!(
            "{count}, epoch {}, sequence {sequence}",
            batch.producer_epoch()
        ),
    })
}

fn add_partitions_request(request: &AddPartitionsToTxnRequest) -> String {
    let from_broker = request.transactions.first();
    let topics = from_broker.map_or(&request.v3_and_below_topics, |transaction| {
        &transaction.topics
    });
    let partitions = topics.iter().flat_map(|topic| {
        (topic.partitions.iter())
            .map(|&index| TopicPartition::named(&topic.name, index).to_string())
    });
    let is_check = from_broker.is_some_and(|transaction| transaction.verify_only);
    let purpose = if is_check { "verify " } else { "" };
    format!(
        "{purpose}{}",
        words::sample(&partitions.collect::<Vec<_>>())
    )
}

fn fetch_request(request: &FetchRequest) -> Description {
    let positions = request.topics.iter().flat_map(|topic| {
        let partitions = topic.partitions.iter();
        partitions.map(|entry| {
            format!(
                "{}-{} from {}",
                topic.topic, entry.partition, entry.fetch_offset
            )
        })
    });
    Description {
        is_idle: request.max_wait_ms > 0,
        ..words::sample(&positions.collect::<Vec<_>>()).into()
    }
}

pub(super) fn response(api: ApiKey, version: i16, frame: &Bytes) -> Result<Description> {
    fn body<R: ApiResponse>(frame: &Bytes, version: i16) -> Result<R> {
        Ok(Response::decode(frame, version)?.body)
    }
    let description = match api {
        ApiKey::FETCH => fetch_response(&body(frame, version)?),
        ApiKey::CONSUMER_GROUP_HEARTBEAT => heartbeat_response(&body(frame, version)?),
        ApiKey::PRODUCE => produce_response(&body(frame, version)?).into(),
        ApiKey::OFFSET_FETCH => offset_fetch_response(&body(frame, version)?).into(),
        ApiKey::FIND_COORDINATOR => {
            broker_name(body::<FindCoordinatorResponse>(frame, version)?.node_id).into()
        }
        ApiKey::INIT_PRODUCER_ID => {
            let given: InitProducerIdResponse = body(frame, version)?;
            let (id, epoch) = (given.producer_id, given.producer_epoch);
            format!("producer {id}, epoch {epoch}").into()
        }
        ApiKey::END_TXN => match body::<EndTxnResponse>(frame, version)?.producer_epoch {
            -1 => String::from(OK).into(),
            epoch => format!("{OK}, next epoch {epoch}").into(),
        },
        ApiKey::LIST_TRANSACTIONS => {
            let listed: ListTransactionsResponse = body(frame, version)?;
            words::counted(listed.transaction_states.len(), "id").into()
        }
        ApiKey::JOIN_GROUP => {
            let joined: JoinGroupResponse = body(frame, version)?;
            format!("generation {}", joined.generation_id).into()
        }
        // Their errors are part of getting connected, not of the story.
        ApiKey::METADATA | ApiKey::API_VERSIONS => return Ok(String::new().into()),
        _ => String::from(OK).into(),
    };
    let codes = summarise(frame, Direction::Response, api, version).error_codes;
    Ok(Description {
        error: first_error(codes),
        ..description
    })
}

fn produce_response(body: &ProduceResponse) -> String {
    let topics = body.responses.iter();
    match topics.flat_map(|topic| &topic.partition_responses).next() {
        Some(partition) => format!("{OK}, offset {}", partition.base_offset),
        None => OK.into(),
    }
}

fn offset_fetch_response(body: &OffsetFetchResponse) -> String {
    let partitions = body.topics.iter().flat_map(|topic| &topic.partitions);
    let offsets = partitions.map(|partition| match partition.committed_offset {
        -1 => "nothing committed".into(),
        offset => format!("offset {offset}"),
    });
    words::sample(&offsets.collect::<Vec<_>>())
}

fn fetch_response(body: &FetchResponse) -> Description {
    let partitions: Vec<_> = body
        .responses
        .iter()
        .flat_map(|topic| &topic.partitions)
        .collect();
    let records = partitions
        .iter()
        .filter_map(|partition| partition.records.as_ref());
    let batches = records.flat_map(|records| Batches::new(records)).count();
    let mut detail = match batches {
        0 => "nothing".into(),
        _ => words::counted(batches, "batch"),
    };
    if let [only] = partitions[..] {
        detail += &format!(
            ", LSO {}, high watermark {}",
            only.last_stable_offset, only.high_watermark
        );
    }
    Description {
        is_idle: batches == 0,
        ..detail.into()
    }
}

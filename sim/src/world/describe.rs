//! Words for an arrow, read from its frame as an onlooker would.

use crate::{broker::TopicPartition, client::first_error, scenario::plan::broker_name, words};
use kafka_xray_codec::{
    ApiKey, ApiRequest, ApiResponse, Bytes, ErrorCode, Request, Response, Result,
    messages::*,
    records::{Batch, Batches},
};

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

fn decision(committed: bool) -> &'static str {
    if committed { "commit" } else { "abort" }
}

pub(super) fn request(api: ApiKey, frame: &Bytes) -> Result<Description> {
    fn body<R: ApiRequest>(frame: &Bytes) -> Result<R> {
        Ok(Request::decode(frame)?.body)
    }
    let detail = match api {
        ApiKey::FETCH => return Ok(fetch_request(&body(frame)?)),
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

fn produce_request(request: &ProduceRequest) -> Result<String> {
    let partitions = request
        .topic_data
        .iter()
        .flat_map(|topic| &topic.partition_data);
    let Some(records) = partitions
        .filter_map(|partition| partition.records.as_ref())
        .next()
    else {
        return Ok(String::new());
    };
    let batch = Batch::parse(records)?;
    let count = words::plural(batch.record_count().unwrap_or(0) as usize, "record");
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

/// Decodes responses of one version.
struct Answer<'a>(&'a Bytes, i16);

impl Answer<'_> {
    fn read<R: ApiResponse>(&self, describe: fn(R) -> (ErrorCode, String)) -> Result<Description> {
        let (error, detail) = describe(Response::decode(self.0, self.1)?.body);
        Ok(Description {
            error,
            ..detail.into()
        })
    }
}

fn plain(error: ErrorCode) -> (ErrorCode, String) {
    (error, "OK".into())
}

pub(super) fn response(api: ApiKey, version: i16, frame: &Bytes) -> Result<Description> {
    let answer = Answer(frame, version);
    match api {
        ApiKey::FETCH => Ok(fetch_response(&Response::decode(frame, version)?.body)),
        ApiKey::PRODUCE => answer.read(produce_response),
        ApiKey::FIND_COORDINATOR => answer
            .read(|body: FindCoordinatorResponse| (body.error_code, broker_name(body.node_id))),
        ApiKey::INIT_PRODUCER_ID => answer.read(|body: InitProducerIdResponse| {
            (
                body.error_code,
                format!(
                    "producer {}, epoch {}",
                    body.producer_id, body.producer_epoch
                ),
            )
        }),
        ApiKey::ADD_PARTITIONS_TO_TXN => answer.read(add_partitions_response),
        ApiKey::ADD_OFFSETS_TO_TXN => {
            answer.read(|body: AddOffsetsToTxnResponse| plain(body.error_code))
        }
        ApiKey::TXN_OFFSET_COMMIT => answer.read(|body: TxnOffsetCommitResponse| {
            let partitions = body.topics.iter().flat_map(|topic| &topic.partitions);
            plain(first_error(
                partitions.map(|partition| partition.error_code),
            ))
        }),
        ApiKey::END_TXN => answer.read(|body: EndTxnResponse| match body.producer_epoch {
            -1 => plain(body.error_code),
            epoch => (body.error_code, format!("OK, next epoch {epoch}")),
        }),
        ApiKey::WRITE_TXN_MARKERS => answer.read(|body: WriteTxnMarkersResponse| {
            let topics = body.markers.iter().flat_map(|marker| &marker.topics);
            let partitions = topics.flat_map(|topic| &topic.partitions);
            plain(first_error(
                partitions.map(|partition| partition.error_code),
            ))
        }),
        ApiKey::LIST_TRANSACTIONS => answer.read(|body: ListTransactionsResponse| {
            (
                body.error_code,
                words::plural(body.transaction_states.len(), "id"),
            )
        }),
        _ => group_response(api, &answer),
    }
}

fn group_response(api: ApiKey, answer: &Answer<'_>) -> Result<Description> {
    match api {
        ApiKey::JOIN_GROUP => answer.read(|body: JoinGroupResponse| {
            (
                body.error_code,
                format!("generation {}", body.generation_id),
            )
        }),
        ApiKey::SYNC_GROUP => answer.read(|body: SyncGroupResponse| plain(body.error_code)),
        ApiKey::HEARTBEAT => answer.read(|body: HeartbeatResponse| plain(body.error_code)),
        ApiKey::LEAVE_GROUP => answer.read(|body: LeaveGroupResponse| {
            let members = body.members.iter().map(|member| member.error_code);
            plain(first_error(members.chain([body.error_code])))
        }),
        ApiKey::OFFSET_COMMIT => answer.read(|body: OffsetCommitResponse| {
            let partitions = body.topics.iter().flat_map(|topic| &topic.partitions);
            plain(first_error(
                partitions.map(|partition| partition.error_code),
            ))
        }),
        ApiKey::OFFSET_FETCH => answer.read(offset_fetch_response),
        _ => Ok(String::new().into()),
    }
}

fn produce_response(body: ProduceResponse) -> (ErrorCode, String) {
    let mut partitions = body
        .responses
        .iter()
        .flat_map(|topic| &topic.partition_responses);
    partitions
        .next()
        .map_or(plain(ErrorCode::NONE), |partition| {
            (
                partition.error_code,
                format!("OK, offset {}", partition.base_offset),
            )
        })
}

fn add_partitions_response(body: AddPartitionsToTxnResponse) -> (ErrorCode, String) {
    let for_brokers = body
        .results_by_transaction
        .iter()
        .flat_map(|result| &result.topic_results);
    let topics = for_brokers.chain(&body.results_by_topic_v3_and_below);
    let partitions = topics.flat_map(|topic| &topic.results_by_partition);
    plain(first_error(
        partitions
            .map(|result| result.partition_error_code)
            .chain([body.error_code]),
    ))
}

fn offset_fetch_response(body: OffsetFetchResponse) -> (ErrorCode, String) {
    let partitions = || body.topics.iter().flat_map(|topic| &topic.partitions);
    let offsets = partitions().map(|partition| match partition.committed_offset {
        -1 => "nothing committed".into(),
        offset => format!("offset {offset}"),
    });
    let error = first_error(
        partitions()
            .map(|partition| partition.error_code)
            .chain([body.error_code]),
    );
    (error, words::sample(&offsets.collect::<Vec<_>>()))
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
        1 => "1 batch".into(),
        _ => format!("{batches} batches"),
    };
    if let [only] = partitions[..] {
        detail += &format!(
            ", LSO {}, high watermark {}",
            only.last_stable_offset, only.high_watermark
        );
    }
    Description {
        detail,
        error: first_error(partitions.iter().map(|partition| partition.error_code)),
        is_idle: batches == 0,
    }
}

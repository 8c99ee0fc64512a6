//! Frames as JSON, without the parts that two real brokers would not agree on either.

use kafka_xray_codec::frame::Shape;
use kafka_xray_codec::records::{Batch, Batches};
use kafka_xray_codec::wire::Reader;
use kafka_xray_codec::{ApiKey, ErrorCode, Limits, Value as Wire};
use serde_json::{Value, json};

/// Prose, clock readings, and what only replication or retention changes.
const IGNORED: [&str; 5] = [
    "errorMessage",
    "recordErrors",
    "lastTimestamp",
    "leaderEpoch",
    "logStartOffset",
];

pub fn request(frame: &[u8], api: ApiKey, version: i16) -> Value {
    body(
        frame,
        Shape::request(api, api.api().unwrap().request, version).unwrap(),
    )
}

pub fn response(frame: &[u8], api: ApiKey, version: i16) -> Value {
    body(
        frame,
        Shape::response(api, api.api().unwrap().response, version).unwrap(),
    )
}

pub fn is_error_code(field: &str) -> bool {
    field == "errorCode" || field == "partitionErrorCode"
}

fn body(frame: &[u8], shape: Shape) -> Value {
    let (mut reader, limits) = (Reader::new(&frame[4..]), Limits::default());
    Wire::read(&mut reader, shape.header, shape.header_version, &limits).unwrap();
    comparable(
        "",
        &Wire::read(&mut reader, shape.body, shape.version, &limits).unwrap(),
    )
}

fn comparable(name: &str, value: &Wire) -> Value {
    match (name, value) {
        (_, Wire::Struct { fields, .. }) => fields
            .iter()
            .filter(|(field, _)| !IGNORED.contains(&field.name))
            .map(|(field, value)| (field.name, comparable(field.name, value)))
            .collect(),
        // Kafka lists most things in the order of a hash table.
        (_, Wire::Array(items)) => {
            let mut items: Vec<_> = items.iter().map(|item| comparable("", item)).collect();
            items.sort_by_cached_key(Value::to_string);
            items.into()
        }
        (_, Wire::Int(code)) if is_error_code(name) => ErrorCode(*code as i16).to_string().into(),
        ("records", Wire::Bytes(bytes)) => {
            Batches::new(bytes).flatten().map(|b| batch(&b)).collect()
        }
        ("transactionStartTimeMs", Wire::Long(time)) => time.signum().into(),
        ("coordinatorEpoch", Wire::Int(epoch)) => coordinator_epoch(*epoch).into(),
        _ => serde_json::to_value(value).unwrap(),
    }
}

/// A real restart can take several elections, so the coordinator's own epochs all count as 0.
fn coordinator_epoch(epoch: i32) -> i32 {
    if (0..100).contains(&epoch) { 0 } else { epoch }
}

fn batch(batch: &Batch) -> Value {
    let contents = match batch.control(&Limits::default()) {
        Ok(Some(marker)) => json!([
            marker.kind.name(),
            marker.coordinator_epoch.map(coordinator_epoch),
            batch.size()
        ]),
        _ => batch.compute_crc().into(),
    };
    json!({
        "offset": batch.base_offset(),
        "producer": [batch.producer_id(), batch.producer_epoch(), batch.base_sequence(), batch.attributes()],
        "contents": contents,
    })
}

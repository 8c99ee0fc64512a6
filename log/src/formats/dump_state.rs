//! Turns what `--transaction-log-decoder` prints back into the records of `__transaction_state`.

use kafka_xray_codec::{
    Bytes,
    messages::{TransactionLogKey, TransactionLogValue, transaction_log_value::PartitionsSchema},
    stored::{encode_key, encode_value},
    transaction::TransactionState,
};
use serde_json::Value;

/// Keeps the JSON trees small. An id with 50,000 partitions still fits.
const LONGEST_JSON: usize = 1 << 20;

/// The stored key and value, if these texts are those of such a record.
pub(super) fn stored(key: &[u8], payload: &[u8]) -> Option<(Bytes, Option<Bytes>)> {
    if !key.starts_with(br#"{"type":"0","data":{"transactionalId":"#)
        || key.len() + payload.len() > LONGEST_JSON
    {
        return None;
    }
    let key: Value = serde_json::from_slice(key).ok()?;
    let transactional_id = key["data"]["transactionalId"].as_str()?.into();
    let key = TransactionLogKey {
        transactional_id,
        ..Default::default()
    };
    let key = encode_key(0, &key).ok()?.into();
    if payload.trim_ascii() == b"<DELETE>" {
        return Some((key, None));
    }
    let payload: Value = serde_json::from_slice(payload).ok()?;
    let version = payload["version"].as_str()?.parse().ok()?;
    let value = encode_value(version, &value(&payload["data"])?).ok()?;
    Some((key, Some(value.into())))
}

fn number<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    value.as_i64()?.try_into().ok()
}

fn value(data: &Value) -> Option<TransactionLogValue> {
    let status = &data["transactionStatus"];
    let named = status.as_str().and_then(TransactionState::from_name);
    let defaults = TransactionLogValue::default();
    Some(TransactionLogValue {
        producer_id: number(&data["producerId"])?,
        previous_producer_id: number(&data["previousProducerId"])
            .unwrap_or(defaults.previous_producer_id),
        next_producer_id: number(&data["nextProducerId"]).unwrap_or(defaults.next_producer_id),
        producer_epoch: number(&data["producerEpoch"])?,
        next_producer_epoch: number(&data["nextProducerEpoch"])
            .unwrap_or(defaults.next_producer_epoch),
        transaction_timeout_ms: number(&data["transactionTimeoutMs"])?,
        // Earlier releases print the number.
        transaction_status: named.map(TransactionState::id).or(number(status))?,
        transaction_partitions: match data["transactionPartitions"].as_array() {
            Some(topics) => Some(topics.iter().map(partitions).collect::<Option<_>>()?),
            None => None,
        },
        transaction_last_update_timestamp_ms: number(&data["transactionLastUpdateTimestampMs"])?,
        transaction_start_timestamp_ms: number(&data["transactionStartTimestampMs"])?,
        client_transaction_version: number(&data["clientTransactionVersion"]).unwrap_or(0),
        ..defaults
    })
}

fn partitions(topic: &Value) -> Option<PartitionsSchema> {
    Some(PartitionsSchema {
        topic: topic["topic"].as_str()?.into(),
        partition_ids: topic["partitionIds"]
            .as_array()?
            .iter()
            .map(number)
            .collect::<Option<_>>()?,
        ..Default::default()
    })
}

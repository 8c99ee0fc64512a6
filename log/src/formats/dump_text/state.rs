//! Turns what `--transaction-log-decoder` prints back into the records of `__transaction_state`.

use super::{
    entry::{Entry, Joined},
    fields::Field,
    lines::{Lines, Start},
    payload::least_size,
};
use kafka_xray_codec::{
    Bytes,
    messages::{TransactionLogKey, TransactionLogValue, transaction_log_value::PartitionsSchema},
    stored::{encode_key, encode_value},
    transaction::TransactionState,
};
use memchr::memmem;
use serde_json::Value;
use std::collections::BTreeMap;

/// Keeps the JSON trees small. An id with 50,000 partitions still fits.
const LONGEST_TEXT: usize = 1 << 20;
/// How keys start in Kafka 4, in earlier releases, and in the earliest.
const KEY_STARTS: [&str; 3] = [
    r#"{"type":"0","data":{"transactionalId":"#,
    "transaction_metadata::transactionalId=",
    "transactionalId=",
];
const LABEL: &str = "payload:";
const TOMBSTONE: &str = "<DELETE>";

/// The stored key and value, if the entry is such a record. Takes any folded rest from `lines`.
pub(super) fn read(entry: &Entry, lines: &mut Lines) -> Option<(Bytes, Option<Bytes>)> {
    let own = entry.rest();
    let start = own.trim_ascii_end();
    let could_be = |it: &&str| start.starts_with(it.as_bytes()) || it.as_bytes().starts_with(start);
    let is_keyed_record = entry.fields.has(Field::Offset) && entry.fields.has(Field::Key);
    if !is_keyed_record || !KEY_STARTS.iter().any(could_be) {
        return None;
    }
    let mut joined = Joined::new(&own);
    for line in lines.clone() {
        let is_new = Start::of(line.text).is_some_and(|it| it.0.is_never_folded());
        if is_new || joined.text.len() + joined.breaks.len() > LONGEST_TEXT {
            break;
        }
        joined.push(entry.prefix.strip(line).unwrap_or(line.text));
    }
    let text = match joined.breaks.is_empty() {
        true => &own[..],
        false => &joined.text,
    };
    let text = text.utf8_chunks().next()?.valid();
    let label = memmem::find_iter(text.as_bytes(), LABEL).find(|&at| {
        let payload = text[at + LABEL.len()..].trim_ascii_start();
        (["{", "producerId:", TOMBSTONE].iter()).any(|it| payload.starts_with(it))
    })?;
    let (key, payload) = (text[..label].trim_ascii_end(), &text[label + LABEL.len()..]);
    // A key that is as long as its size says was not decoded: it only looks so.
    let size: Option<usize> = entry.fields.get(Field::KeySize);
    if size.is_some_and(|it| it >= least_size(key.as_bytes())) || text.len() > 2 * LONGEST_TEXT {
        return None;
    }
    let key = encode_key(0, &stored_key(key)?).ok()?;
    let start = text.len() - payload.trim_ascii_start().len();
    let breaks = joined.breaks.iter().filter_map(|at| at.checked_sub(start));
    let (value, length) = stored_value(&text[start..], &breaks.collect::<Vec<_>>())?;
    joined.take_up_to(start + length, lines);
    Some((key.into(), value.map(Bytes::from)))
}

fn stored_key(text: &str) -> Option<TransactionLogKey> {
    let transactional_id = match KEY_STARTS[1..].iter().find_map(|it| text.strip_prefix(it)) {
        Some(id) => id.into(),
        None => {
            let key: Value = serde_json::from_str(text)
                .ok()
                .filter(|_| text.starts_with(KEY_STARTS[0]))?;
            key["data"]["transactionalId"].as_str()?.into()
        }
    };
    Some(TransactionLogKey {
        transactional_id,
        ..Default::default()
    })
}

/// The value's bytes, and how much of `text` gave them.
fn stored_value(text: &str, breaks: &[usize]) -> Option<(Option<Vec<u8>>, usize)> {
    if text.starts_with(TOMBSTONE) {
        return Some((None, TOMBSTONE.len()));
    }
    let (version, value, length) = if text.starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        let payload = values.next()?.ok()?;
        let version = payload["version"].as_str()?.parse().ok()?;
        (version, value(&payload["data"])?, values.byte_offset())
    } else {
        let (value, length) = old_value(text, breaks)?;
        (0, value, length)
    };
    Some((Some(encode_value(version, &value).ok()?), length))
}

/// The text before Kafka 4, which leaves out when the transaction began.
fn old_value(text: &str, breaks: &[usize]) -> Option<(TransactionLogValue, usize)> {
    let (producer_id, rest) = text
        .strip_prefix("producerId:")?
        .split_once(",producerEpoch:")?;
    let (producer_epoch, rest) = rest.split_once(",state=")?;
    let (state, rest) = rest.split_once(",partitions=")?;
    let (partitions, rest) = rest.split_once(",txnLastUpdateTimestamp=")?;
    let (updated, rest) = rest.split_once(",txnTimeoutMs=")?;
    let start = text.len() - rest.len();
    let mut end = start + rest.bytes().take_while(u8::is_ascii_digit).count();
    // The next line is the rest of this number only if it holds nothing else.
    if !text[end..].trim_ascii().is_empty() && !breaks.contains(&end) {
        let inside = breaks.iter().find(|&&at| start < at && at < end);
        end = inside.copied().unwrap_or(end);
    }
    let state = TransactionState::from_name(state)?;
    let value = TransactionLogValue {
        producer_id: producer_id.parse().ok()?,
        producer_epoch: producer_epoch.parse().ok()?,
        transaction_timeout_ms: text[start..end].parse().ok()?,
        transaction_status: state.id(),
        transaction_partitions: Some(old_partitions(partitions)?)
            .filter(|_| state != TransactionState::Empty),
        transaction_last_update_timestamp_ms: updated.parse().ok()?,
        transaction_start_timestamp_ms: -1,
        ..Default::default()
    };
    Some((value, end))
}

/// `[a-0,b-1]`, or Scala's `Set(a-0, b-1)` or `HashSet(a-0, b-1)`.
fn old_partitions(text: &str) -> Option<Vec<PartitionsSchema>> {
    let list = text.split_once(['[', '('])?.1.strip_suffix([']', ')'])?;
    let mut topics = BTreeMap::<_, Vec<i32>>::new();
    for name in list.split(',').map(str::trim).filter(|it| !it.is_empty()) {
        let (topic, number) = name.rsplit_once('-')?;
        topics.entry(topic).or_default().push(number.parse().ok()?);
    }
    let schema = |(topic, partition_ids): (&str, _)| PartitionsSchema {
        topic: topic.into(),
        partition_ids,
        ..Default::default()
    };
    Some(topics.into_iter().map(schema).collect())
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

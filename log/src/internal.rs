//! The records of `__transaction_state` and `__consumer_offsets`.

use crate::{Files, InternalTopic, Partition, Status, formats::malformed, partition::Visited};
use kafka_xray_codec::{
    Error, ErrorKind, Limits, Result, Value, stored, transaction::TransactionState, wire::Reader,
};
use serde::Serialize;
use std::ops::ControlFlow::{Break, Continue};

impl InternalTopic {
    const ALL: [Self; 2] = [Self::TransactionState, Self::ConsumerOffsets];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|topic| topic.stored().name() == name)
    }

    pub(crate) fn stored(self) -> stored::InternalTopic {
        match self {
            Self::TransactionState => stored::InternalTopic::TransactionState,
            Self::ConsumerOffsets => stored::InternalTopic::ConsumerOffsets,
        }
    }
}

/// A record of an internal topic.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DecodedRecord {
    /// Kafka's name for the kind of record, such as `OffsetCommit` or `TransactionLog`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// The key's fields.
    pub key: Value,
    /// The value's version. `None` for a tombstone.
    pub version: Option<i16>,
    /// The value's fields. `None` for a tombstone.
    pub value: Option<Value>,
    /// In `__transaction_state`, the state that the value's `transactionStatus` stands for.
    pub state: Option<TransactionState>,
    #[serde(skip)]
    pub(crate) type_id: i16,
    #[serde(skip)]
    is_exact: bool,
}

impl DecodedRecord {
    pub(crate) fn read(
        topic: InternalTopic,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
        limits: &Limits,
    ) -> Result<Self> {
        let mut reader = Reader::new(key.ok_or_else(|| malformed("the record has no key"))?);
        let type_id = reader.i16().map_err(|it| it.in_field("key"))?;
        let Some(kind) = topic.stored().record_type(type_id) else {
            return Err(Error::new(
                ErrorKind::UnknownApi,
                format!("Unknown record type {type_id}"),
            ));
        };
        let key = Value::read(&mut reader, kind.key, 0, limits).map_err(|it| it.in_field("key"))?;
        let mut is_exact = reader.rest().is_empty();
        let read_value = |bytes| -> Result<_> {
            let mut reader = Reader::new(bytes);
            let version = reader.i16()?;
            kind.value.check_version(version)?;
            let value = Value::read(&mut reader, kind.value, version, limits)?;
            is_exact &= reader.rest().is_empty();
            Ok((version, value))
        };
        let (version, value) = value
            .map(read_value)
            .transpose()
            .map_err(|it| it.in_field("value"))?
            .unzip();
        let state = match value.as_ref().and_then(|it| it.get("transactionStatus")) {
            Some(&Value::Int(id)) => TransactionState::from_id(id as i8),
            _ => None,
        };
        let kind = kind.key.name.trim_end_matches("Key");
        Ok(Self {
            kind,
            key,
            version,
            value,
            state,
            type_id,
            is_exact,
        })
    }
}

impl Partition {
    /// Goes by the topic's name, or else by whether the first record reads exactly as one of theirs.
    pub(crate) async fn find_internal_topic<F: Files>(
        &self,
        files: &F,
    ) -> Result<Option<InternalTopic>, F::Error> {
        let mut found = self.summary.topic.as_deref().and_then(InternalTopic::named);
        let is_open = found.is_none() && self.summary.topic_id.is_none();
        let Some(block) = self.scanned.blocks.all().first().filter(|_| is_open) else {
            return Ok(found);
        };
        let mut limits = self.limits;
        limits.max_batch_bytes = 1 << 20;
        let sniff = |batch: Visited| {
            if batch.status == Status::Marker {
                return Ok(Continue(()));
            }
            let read = batch
                .body
                .visit(&batch.head, &mut Vec::new(), &limits, |record| {
                    let fits = |&topic: &InternalTopic| {
                        DecodedRecord::read(topic, record.key, record.value, &limits)
                            .is_ok_and(|it| it.is_exact)
                    };
                    // A tombstone's key alone proves too little.
                    if record.value.is_none() {
                        return Continue(());
                    }
                    found = InternalTopic::ALL.into_iter().find(fits);
                    Break(())
                });
            Ok(read.unwrap_or(Break(())))
        };
        let _ = self.visit_block(files, block, sniff).await?;
        Ok(found)
    }
}

//! What `__transaction_state` adds: whether anyone will ever end an open transaction.

use crate::{
    CoordinatorView, Files, Filter, Finding, InternalTopic, Partition, Record, Row, Status,
    findings::note,
};
use kafka_xray_codec::{
    Str, hanging,
    messages::{TransactionLogKey, TransactionLogValue},
    stored::{decode_key, decode_value},
    transaction::TransactionState,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow::Continue,
};

/// The latest state of each transactional id that has used one of the wanted producer ids.
#[derive(Default)]
struct States {
    wanted: BTreeSet<i64>,
    ids: BTreeMap<i64, Str>,
    /// With the time of the record. A tombstone leaves no value.
    latest: BTreeMap<Str, (i64, Option<TransactionLogValue>)>,
}

/// Fills in the coordinator's view of every open transaction.
pub(crate) async fn consult<F: Files>(
    files: &F,
    partitions: &mut [Partition],
) -> Result<(), F::Error> {
    let is_subject =
        |it: &Partition| it.summary.internal_topic != Some(InternalTopic::TransactionState);
    let (subjects, logs) = partitions.split_at_mut(partitions.partition_point(is_subject));
    let open = subjects.iter().flat_map(|it| &it.summary.open_transactions);
    let mut states = States {
        wanted: open.map(|it| it.producer_id).collect(),
        ..States::default()
    };
    if states.wanted.is_empty() || logs.is_empty() {
        return Ok(());
    }
    let mut doubts = Vec::new();
    for log in logs.iter() {
        let mut unread = 0u64;
        let visit = |row: Row| {
            if let Row::Record(record) = row
                && record.status != Status::Marker
            {
                unread += u64::from(states.add(&record).is_none());
            }
            Continue(())
        };
        log.rows(files, &Filter::default(), visit).await?;
        if unread > 0 || !log.summary.damage.is_empty() {
            let hint = if log.summary.from_dump {
                "; a dump needs Kafka 4's --transaction-log-decoder"
            } else {
                ""
            };
            let message = format!(
                "not all of it could be read, so the coordinator's state may be out of date{hint}"
            );
            doubts.push(note(&log.summary.directory, message));
        }
    }
    for subject in subjects.iter_mut().map(|it| &mut it.summary) {
        if subject.open_transactions.is_empty() {
            continue;
        }
        for open in &mut subject.open_transactions {
            open.coordinator = states.view(
                open.producer_id,
                subject.topic.as_deref(),
                subject.partition,
            );
        }
        subject.assumptions.push(
            "This partition and __transaction_state were copied at the same moment. Otherwise a \
             transaction that began or ended in between looks hanging."
                .into(),
        );
        subject.notices.extend(doubts.iter().cloned());
    }
    Ok(())
}

impl States {
    fn add(&mut self, record: &Record) -> Option<()> {
        let key: TransactionLogKey = decode_key(record.key.filter(|_| !record.is_partial), 0)?;
        let id = key.transactional_id;
        let value: Option<TransactionLogValue> = match record.value {
            None => None,
            bytes => Some(decode_value(bytes)?),
        };
        let producer = value
            .as_ref()
            .map(|it| it.producer_id)
            .filter(|it| self.wanted.contains(it));
        if let Some(producer) = producer {
            self.ids.insert(producer, id.clone());
        }
        if producer.is_some() || self.latest.contains_key(&id) {
            self.latest.insert(id, (record.timestamp, value));
        }
        Some(())
    }

    fn view(
        &self,
        producer_id: i64,
        topic: Option<&str>,
        partition: Option<i32>,
    ) -> Option<CoordinatorView> {
        use TransactionState::{Dead, Ongoing};
        let id = self.ids.get(&producer_id)?;
        let (written, value) = self.latest.get(id)?;
        let state = value.as_ref().map_or(Some(Dead), |it| {
            TransactionState::from_id(it.transaction_status)
        })?;
        let current = value
            .as_ref()
            .filter(|it| it.producer_id == producer_id && covers(it, topic, partition));
        let view = hanging::CoordinatorView {
            state: Some(state),
            includes_partition: current.is_some(),
        };
        let finding = match hanging::judge(Some(view)) {
            hanging::Verdict::Open => Finding::Running,
            hanging::Verdict::Ending => Finding::Ending,
            hanging::Verdict::Hanging => Finding::Hanging,
        };
        // A transaction of a two-phase commit is stored with the largest timeout, and has none.
        let timed = current.filter(|it| state == Ongoing && it.transaction_timeout_ms != i32::MAX);
        Some(CoordinatorView {
            transactional_id: id.to_string_lossy().into(),
            state: state.name().into(),
            finding,
            updated_timestamp: value
                .as_ref()
                .map_or(*written, |it| it.transaction_last_update_timestamp_ms),
            timeout_timestamp: timed.map(|it| {
                it.transaction_start_timestamp_ms
                    .saturating_add(it.transaction_timeout_ms.into())
            }),
        })
    }
}

/// Whether the transaction includes this partition, or could if its name is not known.
fn covers(value: &TransactionLogValue, topic: Option<&str>, partition: Option<i32>) -> bool {
    value.transaction_partitions.iter().flatten().any(|it| {
        topic.is_none_or(|topic| it.topic == topic)
            && partition.is_none_or(|number| it.partition_ids.contains(&number))
    })
}

//! One group's offset commits.

use crate::{
    Record, Status,
    groups::{
        History, TopicNames, TopicPartition,
        evidence::{Commit, TransactionalCommit},
    },
};
use kafka_xray_codec::{
    Uuid,
    messages::{OffsetCommitKey, OffsetCommitValue},
    stored::{decode_key, decode_value},
};
use std::collections::BTreeMap;

pub(super) const LEGACY_COMMIT: i16 = 0;
pub(super) const COMMIT: i16 = 1;
/// Commits closer together than this are one burst.
pub(in crate::groups) const BURST_MS: i64 = 500;
const REMEMBERED_BURSTS: usize = 8;
const REMEMBERED_PRODUCERS: usize = 10_000;

#[derive(Default)]
pub(super) struct Offsets {
    commits: BTreeMap<TopicPartition, Commit>,
    pending: BTreeMap<(TopicPartition, i64), TransactionalCommit>,
    producers: BTreeMap<i64, TransactionalCommit>,
}

impl Offsets {
    /// A transaction's commit counts at its own place in the log, not at its marker's: Kafka too lets
    /// the later record win.
    pub fn add(&mut self, kind: i16, record: &Record, names: &mut TopicNames) -> Option<()> {
        let key: OffsetCommitKey = decode_key(record.key, kind)?;
        let place = TopicPartition::new(key.topic.to_string_lossy(), key.partition);
        if record.value.is_none() {
            self.commits.remove(&place);
            let producers = (place.clone(), i64::MIN)..=(place, i64::MAX);
            let pending: Vec<_> = self
                .pending
                .range(producers)
                .map(|it| it.0.clone())
                .collect();
            for key in pending {
                self.pending.remove(&key);
            }
            return Some(());
        }
        let value: OffsetCommitValue = decode_value(record.value)?;
        if record.status != Status::Plain {
            self.add_transactional(&place, record);
        }
        match record.status {
            Status::Plain | Status::Committed => {
                self.commit(place, &value, record.timestamp, names)
            }
            Status::Unknown => return None,
            _ => {}
        }
        Some(())
    }

    fn add_transactional(&mut self, place: &TopicPartition, record: &Record) {
        let commit = TransactionalCommit {
            place: place.clone(),
            producer_id: record.producer_id,
            log_offset: record.offset,
            timestamp: record.timestamp,
        };
        if record.status == Status::Open {
            self.pending
                .entry((place.clone(), record.producer_id))
                .or_insert_with(|| commit.clone());
        }
        self.producers.insert(record.producer_id, commit);
        if self.producers.len() > REMEMBERED_PRODUCERS {
            // Producer ids are given out in rising order.
            self.producers.pop_first();
        }
    }

    fn commit(
        &mut self,
        place: TopicPartition,
        value: &OffsetCommitValue,
        now: i64,
        names: &mut TopicNames,
    ) {
        let commit = self
            .commits
            .entry(place)
            .or_insert_with_key(|place| Commit {
                place: place.clone(),
                offset: value.offset,
                topic_id: None,
                moved_at: now,
                times: Vec::new(),
            });
        if commit.offset != value.offset {
            (commit.offset, commit.moved_at) = (value.offset, now);
        }
        let id = value.topic_id.to_ascii();
        if value.topic_id != Uuid::ZERO
            && commit
                .topic_id
                .as_ref()
                .is_none_or(|it| it.as_bytes() != id)
        {
            commit.topic_id = Some(value.topic_id.to_string());
            names.insert(value.topic_id.to_string(), commit.place.topic.clone());
        }
        if commit
            .times
            .last()
            .is_none_or(|&last| now.saturating_sub(last) >= BURST_MS)
        {
            commit.times.push(now);
        }
        if commit.times.len() > REMEMBERED_BURSTS {
            commit.times.remove(0);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.commits.is_empty() && self.pending.is_empty()
    }

    /// A history that holds only the offsets.
    pub fn into_history(self) -> History {
        History {
            commits: self.commits.into_values().collect(),
            pending: self.pending.into_values().collect(),
            producers: self.producers.into_values().collect(),
            ..History::default()
        }
    }
}

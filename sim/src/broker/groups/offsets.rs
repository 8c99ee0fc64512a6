//! Committed offsets, and those that wait for their transaction's marker.

use std::collections::BTreeMap;

use kafka_xray_codec::Str;

use crate::broker::{Event, TopicPartition};

/// One group's offset for one partition.
#[derive(Clone, Debug)]
pub(super) struct Commit {
    pub group_id: Str,
    pub partition: TopicPartition,
    pub offset: i64,
    pub leader_epoch: i32,
    pub metadata: Str,
}

impl Commit {
    pub fn event(&self) -> Event {
        Event::OffsetCommitted {
            group_id: self.group_id.to_string_lossy().into(),
            partition: self.partition.clone(),
            offset: self.offset,
        }
    }
}

/// Each commit, with the offset of its record in `__consumer_offsets`.
type Table = BTreeMap<(Str, TopicPartition), (i64, Commit)>;

#[derive(Clone, Debug, Default)]
pub(super) struct Offsets {
    committed: Table,
    pending_by_producer: BTreeMap<i64, Table>,
}

impl Offsets {
    /// Takes note of a record. One with a producer id is pending.
    pub fn record(&mut self, position: i64, producer_id: i64, commit: Commit) {
        let table = match producer_id {
            -1 => &mut self.committed,
            _ => self.pending_by_producer.entry(producer_id).or_default(),
        };
        table.insert(
            (commit.group_id.clone(), commit.partition.clone()),
            (position, commit),
        );
    }

    /// Returns the commits that took effect. The later record wins, not the later marker.
    pub fn end_transaction(&mut self, producer_id: i64, is_commit: bool) -> Vec<Commit> {
        let mut pending = self
            .pending_by_producer
            .remove(&producer_id)
            .unwrap_or_default();
        pending.retain(|key, (position, _)| {
            is_commit
                && self
                    .committed
                    .get(key)
                    .is_none_or(|(current, _)| *current < *position)
        });
        let applied = pending.values().map(|(_, commit)| commit.clone()).collect();
        self.committed.extend(pending);
        applied
    }

    pub fn get(&self, group_id: &Str, partition: &TopicPartition) -> Option<&Commit> {
        let (_, commit) = self.committed.get(&(group_id.clone(), partition.clone()))?;
        Some(commit)
    }

    pub fn is_pending(&self, group_id: &Str, partition: &TopicPartition) -> bool {
        let key = (group_id.clone(), partition.clone());
        self.pending_by_producer
            .values()
            .any(|table| table.contains_key(&key))
    }

    pub fn of_group(&self, group_id: &Str) -> impl Iterator<Item = &Commit> {
        let commits = self.committed.values().map(|(_, commit)| commit);
        commits.filter(move |commit| commit.group_id == *group_id)
    }
}

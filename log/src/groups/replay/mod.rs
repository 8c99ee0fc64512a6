//! Reads a partition of `__consumer_offsets` into each group's members, offsets and recent past.

mod membership;
mod offsets;

use super::{GroupFacts, History, TopicNames, streams_application};
use crate::{
    Files, Filter, InternalTopic, Log, Partition, Record, Row, Status,
    limits::{ASSIGNED_PARTITIONS, GROUPS, exceeded},
};
use kafka_xray_codec::{Error, Str, wire::Reader};
use membership::Membership;
pub(super) use offsets::BURST_MS;
use offsets::Offsets;
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow::{Break, Continue},
};

/// Which groups to give.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wanted {
    /// The group with this id.
    pub group: Option<String>,
    /// With no `group`, those that this producer has committed offsets for.
    pub producer_id: Option<i64>,
    /// With no `group`, also the Streams application that has this transactional id.
    pub transactional_id: Option<String>,
}

#[derive(Default)]
pub(super) struct Group {
    membership: Membership,
    offsets: Offsets,
}

/// The groups of one partition.
#[derive(Default)]
pub(super) struct Replay {
    pub groups: BTreeMap<Str, Group>,
    /// The groups that were passed over, unless their last record deleted something.
    pub others: BTreeSet<Vec<u8>>,
    /// Records that could not be decoded, or whose transaction's outcome is unknown.
    pub unread: u64,
    /// The ids that commits and old metadata records give for topics.
    names: TopicNames,
    begins_at: Option<i64>,
    ends_at: i64,
}

impl Replay {
    /// Follows every group, or `only` one.
    pub async fn read<F: Files>(
        files: &F,
        partition: &Partition,
        only: Option<&str>,
    ) -> Result<Self, F::Error> {
        let mut replay = Self::default();
        let visit = |row: Row| {
            if let Row::Record(record) = row {
                replay.begins_at.get_or_insert(record.timestamp);
                replay.ends_at = replay.ends_at.max(record.timestamp);
                if record.status != Status::Marker && replay.add(&record, only).is_none() {
                    replay.unread += 1;
                }
            }
            if replay.count() > GROUPS {
                Break(())
            } else {
                Continue(())
            }
        };
        partition.rows(files, &Filter::default(), visit).await?;
        if replay.count() > GROUPS {
            return Err(exceeded(GROUPS, "groups in a partition").into());
        }
        Ok(replay)
    }

    fn count(&self) -> usize {
        self.groups.len() + self.others.len()
    }

    fn add(&mut self, record: &Record, only: Option<&str>) -> Option<()> {
        let mut key = Reader::new(record.key.filter(|_| !record.is_partial)?);
        let kind = key.i16().ok()?;
        if InternalTopic::ConsumerOffsets.record_type(kind).is_none() {
            // Kafka skips a type that it does not know.
            return Some(());
        }
        // Every type of key starts with the group's id.
        let length = usize::try_from(key.i16().ok()?).ok()?;
        let id = key.take(length, "group").ok()?;
        if only.is_some_and(|it| it.as_bytes() != id) {
            if record.value.is_none() {
                self.others.remove(id);
            } else if !self.others.contains(id) {
                self.others.insert(id.into());
            }
            return Some(());
        }
        let id = Str::from(&*String::from_utf8_lossy(id));
        let group = self.groups.entry(id).or_default();
        match kind {
            offsets::LEGACY_COMMIT | offsets::COMMIT => {
                group.offsets.add(kind, record, &mut self.names)
            }
            _ => group.membership.add(kind, record, &mut self.names),
        }
    }

    /// Those that have members, offsets or a state, with topics named by `names` or by this log.
    pub fn into_facts(mut self, names: &TopicNames) -> Result<Vec<GroupFacts>, Error> {
        self.names.extend(names.clone());
        let (begins_at, ends_at) = (self.begins_at.unwrap_or_default(), self.ends_at);
        let (mut facts, mut room) = (Vec::new(), ASSIGNED_PARTITIONS);
        let what = "partitions assigned to groups' members";
        for (id, group) in self.groups {
            if !group.membership.exists() && group.offsets.is_empty() {
                continue;
            }
            let changed_at = group.membership.changed_at;
            let members = group.membership.finish(&self.names, &mut room);
            let (description, tenures) =
                members.ok_or_else(|| exceeded(ASSIGNED_PARTITIONS, what))?;
            facts.push(GroupFacts {
                group: id.to_string(),
                description: Some(description),
                history: Some(History {
                    begins_at,
                    ends_at,
                    tenures,
                    changed_at,
                    ..group.offsets.into_history()
                }),
            });
        }
        Ok(facts)
    }
}

/// The groups in a stretch of `__consumer_offsets` that was fetched from a cluster. It shows only
/// part of a group, so they come with no description. A group that was asked for by name always comes.
pub async fn replay_all<F: Files>(
    files: &F,
    wanted: &Wanted,
    names: &TopicNames,
) -> Result<Vec<GroupFacts>, F::Error> {
    let log = Log::open(files, &crate::Options::default()).await?;
    let application = wanted
        .transactional_id
        .as_deref()
        .and_then(streams_application);
    let mut found = Vec::new();
    for partition in &log.partitions {
        let replay = Replay::read(files, partition, wanted.group.as_deref()).await?;
        let silent = History {
            begins_at: replay.begins_at.unwrap_or_default(),
            ends_at: replay.ends_at,
            ..History::default()
        };
        let mut facts = replay.into_facts(names)?;
        if let Some(group) = wanted.group.clone().filter(|_| facts.is_empty()) {
            facts.push(GroupFacts {
                group,
                description: None,
                history: Some(silent),
            });
        }
        found.extend(facts);
    }
    found.retain_mut(|facts| {
        facts.description = None;
        let mut producers = facts.history.iter().flat_map(|it| &it.producers);
        wanted.group.is_some()
            || application == Some(&facts.group)
            || producers.any(|it| Some(it.producer_id) == wanted.producer_id)
    });
    Ok(found)
}

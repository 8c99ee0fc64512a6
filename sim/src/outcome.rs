//! The measures that make up an outcome. Each is read off the events of a finished run.

use crate::{
    client::ProducerState,
    limits::{MAX_OUTCOME_BYTES, at_most},
    report::{Append, DeliveredRecord, Event, EventKind, Measured, NodeStatus},
    words,
};
use kafka_xray_codec::Result;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OfActor {
    actor: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OfPartition {
    topic: String,
    #[serde(default)]
    partition: i32,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub(crate) enum Measure {
    ProducerState(OfActor),
    ProducerEpoch(OfActor),
    Error(OfActor),
    Listed(OfActor),
    Deliveries(OfActor),
    SideEffects(OfActor),
    Values(OfActor),
    Evictions(OfActor),
    HighWatermark(OfPartition),
    LastStableOffset(OfPartition),
    Records {
        topic: String,
        #[serde(default)]
        partition: i32,
        key: Option<String>,
    },
    CommittedOffset {
        group_id: String,
        topic: String,
        #[serde(default)]
        partition: i32,
    },
    TransactionState {
        transactional_id: String,
    },
}

pub(crate) fn take_all(
    measures: &BTreeMap<String, Measure>,
    events: &[Event],
) -> Result<BTreeMap<String, Measured>> {
    let mut bytes = 0;
    let taken = measures.iter().map(|(name, measure)| {
        let measured = measure.take(events);
        if let Measured::List(texts) = &measured {
            bytes += words::list_size(texts);
        }
        at_most(bytes, MAX_OUTCOME_BYTES, "bytes in the outcome")?;
        Ok((name.clone(), measured))
    });
    taken.collect()
}

impl Measure {
    /// The actor that it names, and the type that the actor must have.
    pub fn actor(&self) -> Option<(&String, Option<&'static str>)> {
        match self {
            Self::Error(of) => Some((&of.actor, None)),
            Self::ProducerState(of) | Self::ProducerEpoch(of) => {
                Some((&of.actor, Some("producer")))
            }
            Self::Listed(of) => Some((&of.actor, Some("admin"))),
            Self::Deliveries(of)
            | Self::SideEffects(of)
            | Self::Values(of)
            | Self::Evictions(of) => Some((&of.actor, Some("consumer"))),
            _ => None,
        }
    }

    pub fn partition(&self) -> Option<(&str, i32)> {
        match self {
            Self::HighWatermark(OfPartition { topic, partition })
            | Self::LastStableOffset(OfPartition { topic, partition })
            | Self::Records {
                topic, partition, ..
            }
            | Self::CommittedOffset {
                topic, partition, ..
            } => Some((topic, *partition)),
            _ => None,
        }
    }

    fn take(&self, events: &[Event]) -> Measured {
        let mut appends = self.appends(events);
        match self {
            Self::ProducerState(of) => Measured::Name(Some(of.producer(events).0.into())),
            Self::ProducerEpoch(of) => Measured::Number(of.producer(events).1.into()),
            Self::Error(of) => Measured::Name(of.last_error(events)),
            Self::Listed(of) => Measured::List(of.listed(events).unwrap_or_default()),
            Self::Deliveries(of) => count(of.deliveries(events)),
            Self::SideEffects(of) => count(of.deliveries(events).filter(|record| !record.skipped)),
            Self::Values(of) => {
                let values = of
                    .deliveries(events)
                    .filter_map(|seen| seen.record.value.clone());
                Measured::List(values.collect())
            }
            Self::Evictions(of) => count(events.iter().filter(|event| of.is_evicted_by(event))),
            Self::HighWatermark(_) => {
                Measured::Offset(appends.next_back().map_or(0, |last| last.high_watermark))
            }
            Self::LastStableOffset(_) => Measured::Offset(
                appends
                    .next_back()
                    .map_or(0, |last| last.last_stable_offset),
            ),
            Self::Records { key, .. } => {
                let records = appends.flat_map(|append| &append.records);
                count(records.filter(|record| key.is_none() || record.key == *key))
            }
            Self::CommittedOffset { group_id, .. } => {
                Measured::Offset(self.committed_offset(group_id, events).unwrap_or(-1))
            }
            Self::TransactionState { transactional_id } => {
                Measured::Name(transaction_state(transactional_id, events).map(String::from))
            }
        }
    }

    fn appends<'a>(&'a self, events: &'a [Event]) -> impl DoubleEndedIterator<Item = &'a Append> {
        let appends = events.iter().filter_map(|event| match &event.kind {
            EventKind::Append(append) => Some(append),
            _ => None,
        });
        appends.filter(|append| self.partition() == Some((&append.topic, append.partition)))
    }

    fn committed_offset(&self, group: &str, events: &[Event]) -> Option<i64> {
        events.iter().rev().find_map(|event| match &event.kind {
            EventKind::Offset {
                group_id,
                topic,
                partition,
                offset,
            } if group_id == group && self.partition() == Some((topic, *partition)) => {
                Some(*offset)
            }
            _ => None,
        })
    }
}

fn count(items: impl Iterator) -> Measured {
    Measured::Number(items.count() as i32)
}

fn transaction_state(id: &str, events: &[Event]) -> Option<&'static str> {
    events.iter().rev().find_map(|event| match &event.kind {
        EventKind::Transaction {
            transactional_id,
            state,
            ..
        } if transactional_id == id => Some(*state),
        _ => None,
    })
}

impl OfActor {
    fn own<'a>(&'a self, events: &'a [Event]) -> impl DoubleEndedIterator<Item = &'a EventKind> {
        let own = events.iter().filter(|event| event.actor == self.actor);
        own.map(|event| &event.kind)
    }

    /// The last state and epoch.
    fn producer(&self, events: &[Event]) -> (&'static str, i16) {
        let initial = (ProducerState::Uninitialized.name(), -1);
        let last = self.own(events).rev().find_map(|event| match event {
            EventKind::Producer { state, epoch, .. } => Some((*state, *epoch)),
            EventKind::Node {
                status: NodeStatus::Crashed,
            } => Some(initial),
            _ => None,
        });
        last.unwrap_or(initial)
    }

    fn last_error(&self, events: &[Event]) -> Option<String> {
        self.own(events).rev().find_map(|event| match event {
            EventKind::Result { error, .. } => error.clone(),
            _ => None,
        })
    }

    fn listed(&self, events: &[Event]) -> Option<Vec<String>> {
        self.own(events).rev().find_map(|event| match event {
            EventKind::Result { listed, .. } => Some(listed.clone()),
            _ => None,
        })?
    }

    fn deliveries<'a>(&'a self, events: &'a [Event]) -> impl Iterator<Item = &'a DeliveredRecord> {
        self.own(events).flat_map(|event| match event {
            EventKind::Deliver { records, .. } => records.as_slice(),
            _ => &[],
        })
    }

    fn is_evicted_by(&self, event: &Event) -> bool {
        matches!(&event.kind,
            EventKind::Notice { code: "evicted", client: Some(client) } if *client == self.actor)
    }
}

//! Produce: which producer wrote what where, and which batches are retries.

use super::findings::{Answer, Attempt};
use super::producer::Identity;
use super::{RequestKind, SentRequest, Stories, Story, add_name, request_body, response_body};
use crate::Frame;
use crate::phrase::{Phrase, counting, listed};
use crate::wording::text;
use kafka_xray_codec::messages::{ProduceRequest, ProduceResponse};
use kafka_xray_codec::records::Batch;
use kafka_xray_codec::{ErrorCode, Str};
use std::collections::{BTreeMap, VecDeque};

/// A producer has at most this many batches in flight to a partition.
const BATCHES_IN_FLIGHT: usize = 5;

pub(super) struct SentBatch {
    story: Story,
    identity: Identity,
    /// As on the wire, which stays the same when a topic id's name is learnt.
    place: Place,
    partition: String,
    sequence: i32,
    records: u32,
    is_transactional: bool,
}

/// A partition, and its topic's id or name.
pub(super) type Place = (i32, [u8; 16], Str);

/// The latest batches from one producer to one partition.
pub(super) type RecentBatches = VecDeque<RecentBatch>;

pub(super) struct RecentBatch {
    key: (Identity, i32),
    attempt: Attempt,
    is_counted: bool,
}

impl Stories {
    #[inline(never)]
    pub(super) fn produce(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: ProduceRequest = request_body(frame)?;
        let batches = body.topic_data.iter().flat_map(|topic| {
            topic.partition_data.iter().map(move |data| {
                let records = data.records.as_ref();
                let batch = records.and_then(|records| Batch::parse(records).ok());
                (topic, data.index, batch)
            })
        });
        frame.summary = listed(batches.clone().map(|(topic, index, batch)| {
            describe(
                self.partition_name(&topic.name, topic.topic_id, index),
                batch,
            )
        }));
        let (mut sent_batches, mut writer) = (Vec::new(), None);
        for (topic, index, batch) in batches {
            let Some(batch) = batch.filter(|batch| batch.producer_id() >= 0) else {
                continue;
            };
            let identity = *writer.insert(Identity {
                id: batch.producer_id(),
                epoch: batch.producer_epoch(),
            });
            let story = self.involve(frame, body.transactional_id.as_ref(), identity.id);
            if let Some(producer) = story.and_then(|story| self.producers.get_mut(&story)) {
                producer.report.writes_captured = true;
            }
            sent_batches.extend(story.map(|story| SentBatch {
                story,
                identity,
                place: place(&topic.name, topic.topic_id.0, index),
                partition: self.partition_key(&topic.name, topic.topic_id, index),
                sequence: batch.base_sequence(),
                records: record_count(&batch),
                is_transactional: batch.is_transactional(),
            }));
        }
        (writer.map(|identity| (", ", identity))).append_to(&mut frame.summary);
        if body.acks == 0 {
            frame.summary += ", acks=0";
        }
        sent_batches
            .iter()
            .for_each(|batch| self.remember(batch, frame));
        Some(RequestKind::Produce(sent_batches))
    }

    #[inline(never)]
    pub(super) fn produced(
        &mut self,
        frame: &mut Frame,
        request: &SentRequest,
        sent_batches: &[SentBatch],
    ) -> Option<()> {
        let body: ProduceResponse = response_body(frame)?;
        let results = (body.responses.iter()).flat_map(|topic| {
            topic
                .partition_responses
                .iter()
                .map(move |result| (topic, result))
        });
        let written = results
            .clone()
            .filter(|(_, result)| result.error_code == ErrorCode::NONE);
        frame.summary = listed(written.map(|(topic, result)| {
            let partition = self.partition_name(&topic.name, topic.topic_id, result.index);
            (partition, " at offset ", result.base_offset)
        }));
        let errors: BTreeMap<_, _> = results
            .map(|(topic, result)| {
                (
                    place(&topic.name, topic.topic_id.0, result.index),
                    (result.error_code, result.base_offset),
                )
            })
            .collect();
        let mut is_fenced = false;
        for batch in sent_batches {
            match errors.get(&batch.place) {
                Some(&(ErrorCode::NONE, offset)) => {
                    self.written(batch, offset, frame, request);
                }
                Some(&(error, _)) => {
                    if let Some(recent) = self.recent(batch) {
                        recent.attempt.answer = Answer::Refused(error);
                    }
                    is_fenced = is_fenced
                        || self
                            .refused(batch.story, batch.identity, error, frame, request)
                            .is_some();
                }
                None => {}
            }
        }
        Some(())
    }

    fn remember(&mut self, batch: &SentBatch, frame: &mut Frame) {
        if let Some(recent) = self.recent(batch) {
            let earlier = recent.attempt;
            recent.attempt = Attempt::new(frame, Some(earlier));
            if frame.retry_of.is_none() {
                self.findings.retry(batch.story, frame, earlier);
            }
            return;
        }
        let recent = self.recent_batches.slot((batch.story, batch.place.clone()));
        if recent.len() == BATCHES_IN_FLIGHT {
            recent.pop_front();
        }
        recent.push_back(RecentBatch {
            key: (batch.identity, batch.sequence),
            attempt: Attempt::new(frame, None),
            is_counted: false,
        });
    }

    fn recent(&mut self, batch: &SentBatch) -> Option<&mut RecentBatch> {
        let recent = self
            .recent_batches
            .0
            .get_mut(&(batch.story, batch.place.clone()))?;
        recent
            .iter_mut()
            .find(|recent| recent.key == (batch.identity, batch.sequence))
    }

    fn written(
        &mut self,
        batch: &SentBatch,
        offset: i64,
        frame: &mut Frame,
        request: &SentRequest,
    ) -> Option<()> {
        if let Some(recent) = self.recent(batch) {
            recent.attempt.answer = Answer::Accepted;
            // The leader answers a duplicate as it did the original, and writes nothing.
            if std::mem::replace(&mut recent.is_counted, true) {
                return None;
            }
        }
        let mut update = self.update(batch.story, frame, request)?;
        update.story.report.records += f64::from(batch.records);
        if batch.is_transactional {
            let open = update.extend(batch.identity)?;
            open.records += f64::from(batch.records);
            add_name(&mut open.partitions, &batch.partition);
            self.wrote(
                batch.story,
                (None, batch.partition.clone()),
                offset,
                request,
            );
        }
        Some(())
    }
}

pub(super) fn place(topic: &Str, id: [u8; 16], index: i32) -> Place {
    // A copy, since the name may share its frame's memory.
    (index, id, Str::from(&*text(topic.as_bytes())))
}

fn record_count(batch: &Batch<'_>) -> u32 {
    batch
        .record_count()
        .and_then(|count| count.try_into().ok())
        .unwrap_or(0)
}

fn describe(partition: impl Phrase, batch: Option<Batch<'_>>) -> impl Phrase {
    // Older formats send many messages, not one batch with a count.
    let batch = batch.filter(|batch| batch.magic() >= 2);
    let records = batch.map(|batch| (counting(record_count(&batch).into(), "record"), " to "));
    let sequence = (batch.map(|batch| batch.base_sequence())).filter(|sequence| *sequence >= 0);
    (
        records,
        partition,
        sequence.map(|sequence| (" from sequence ", sequence)),
    )
}

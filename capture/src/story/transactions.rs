//! The requests that producers and brokers exchange with the transaction coordinator.

use super::findings::{Answer, Attempt};
use super::producer::{Identity, Update};
use super::{
    RequestKind, SentRequest, Stories, Story, add_name, add_once, client_of, request_body,
    response_body, states_of,
};
use crate::Frame;
use crate::limits::{MAX_LISTED_ITEMS, MAX_STEPS};
use crate::phrase::{Phrase, listed};
use crate::wording::named;
use kafka_xray_codec::crc::crc32c;
use kafka_xray_codec::messages::{
    AddOffsetsToTxnRequest, AddPartitionsToTxnRequest, EndTxnRequest, EndTxnResponse,
    FindCoordinatorRequest, InitProducerIdRequest, InitProducerIdResponse, TxnOffsetCommitRequest,
    WriteTxnMarkersRequest,
};
use kafka_xray_codec::semantics::summary::{self, decision};
use kafka_xray_codec::{ApiKey, ErrorCode, Str};

const TRANSACTION_KEY_TYPE: i8 = 1;
const AFTER_CORRELATION_ID: usize = 12;

pub(super) enum Addition {
    Partitions(Vec<String>),
    /// With the partitions and offsets that are committed, once they are sent.
    Group(String, Vec<(String, i64)>),
}

impl Stories {
    #[inline(never)]
    pub(super) fn transaction_request(
        &mut self,
        key: ApiKey,
        frame: &mut Frame,
    ) -> Option<RequestKind> {
        let kind = match key {
            ApiKey::INIT_PRODUCER_ID => self.init(frame)?,
            ApiKey::ADD_PARTITIONS_TO_TXN => self.add_partitions(frame)?,
            ApiKey::ADD_OFFSETS_TO_TXN => {
                let body: AddOffsetsToTxnRequest = request_body(frame)?;
                let identity = Identity {
                    id: body.producer_id,
                    epoch: body.producer_epoch,
                };
                let group = (&body.group_id, Vec::new());
                self.add_group(frame, &body.transactional_id, identity, group)?
            }
            ApiKey::TXN_OFFSET_COMMIT => {
                let body: TxnOffsetCommitRequest = request_body(frame)?;
                let identity = Identity {
                    id: body.producer_id,
                    epoch: body.producer_epoch,
                };
                self.involve_member(frame, &body.group_id, &body.member_id);
                let each = (body.topics.iter())
                    .flat_map(|topic| topic.partitions.iter().map(move |it| (topic, it)));
                let offsets = each.take(MAX_LISTED_ITEMS).map(|(topic, it)| {
                    let name = self.partition_key(&topic.name, topic.topic_id, it.partition_index);
                    (name, it.committed_offset)
                });
                let group = (&body.group_id, offsets.collect());
                self.add_group(frame, &body.transactional_id, identity, group)?
            }
            ApiKey::END_TXN => {
                let body: EndTxnRequest = request_body(frame)?;
                let identity = Identity {
                    id: body.producer_id,
                    epoch: body.producer_epoch,
                };
                frame.summary = (decision(body.committed), ", ", identity).worded();
                RequestKind::End(
                    self.involve(frame, Some(&body.transactional_id), identity.id)?,
                    identity,
                    body.committed,
                )
            }
            ApiKey::WRITE_TXN_MARKERS => self.markers(frame)?,
            _ => return None,
        };
        Some(kind)
    }

    #[inline(never)]
    pub(super) fn transaction_response(
        &mut self,
        frame: &mut Frame,
        request: &SentRequest,
        errors: &[ErrorCode],
    ) -> Option<()> {
        let error = summary::cause(errors.iter().copied());
        match (&request.kind, error) {
            (RequestKind::Markers(markers), None) => {
                for &(story, identity, commit) in markers {
                    self.update(story, frame, request)?.mark(identity, commit);
                }
            }
            (&RequestKind::Init(story), _) => {
                self.note_answer(story, frame, request, error);
                self.initialised(story, frame, request)?;
            }
            (
                &RequestKind::Add(story, identity, _) | &RequestKind::End(story, identity, _),
                Some(error),
            ) => {
                self.note_answer(story, frame, request, Some(error));
                self.refused(story, identity, error, frame, request)?;
            }
            (RequestKind::Add(story, identity, addition), None) => {
                self.note_answer(*story, frame, request, None);
                let mut update = self.update(*story, frame, request)?;
                let open = update.extend(*identity)?;
                match addition {
                    Addition::Partitions(names) => names
                        .iter()
                        .for_each(|name| add_name(&mut open.partitions, name)),
                    Addition::Group(group, offsets) => {
                        add_name(&mut open.groups, group);
                        for (partition, offset) in offsets {
                            let subject = (Some(group.clone()), partition.clone());
                            self.wrote(*story, subject, *offset, request);
                        }
                    }
                }
            }
            (&RequestKind::End(story, identity, commit), None) => {
                self.note_answer(story, frame, request, None);
                self.update(story, frame, request)?.end(identity, commit);
                let body: EndTxnResponse = response_body(frame)?;
                if body.producer_id >= 0 {
                    frame.summary = format!(
                        "next: {}",
                        Identity {
                            id: body.producer_id,
                            epoch: body.producer_epoch
                        }
                    );
                }
            }
            _ => {}
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn find_coordinator(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: FindCoordinatorRequest = request_body(frame)?;
        let keys = if body.coordinator_keys.is_empty() {
            vec![body.key]
        } else {
            body.coordinator_keys
        };
        frame.summary = listed(keys.iter());
        if body.key_type == TRANSACTION_KEY_TYPE {
            for key in &keys {
                self.involve(frame, Some(key), -1);
            }
        }
        None
    }

    /// Makes the frame part of the story of a transactional id, or else of a producer id.
    pub(super) fn involve(
        &mut self,
        frame: &mut Frame,
        transactional_id: Option<&Str>,
        producer_id: i64,
    ) -> Option<Story> {
        if frame.steps.len() == MAX_STEPS {
            return None;
        }
        let name = transactional_id.filter(|id| !id.is_empty()).map(named);
        let by_id = self.by_producer_id.0.get(&producer_id).copied();
        let known = match &name {
            Some(name) => {
                add_once(&mut frame.transactional_ids, name);
                let is_nameless =
                    |story: &Story| self.producers[story].report.transactional_id.is_none();
                self.by_transactional_id
                    .get(name)
                    .copied()
                    .or(by_id.filter(is_nameless))
            }
            None => by_id,
        };
        let story = known.or_else(|| self.next_story())?;
        let report = &mut self.producers.entry(story).or_default().report;
        report.story = story;
        if let (Some(name), None) = (name, &report.transactional_id) {
            self.by_transactional_id.insert(name.clone(), story);
            report.transactional_id = Some(name);
        }
        self.attach(frame, story, producer_id)
    }

    fn attach(&mut self, frame: &mut Frame, story: Story, producer_id: i64) -> Option<Story> {
        let report = &mut self.producers.get_mut(&story)?.report;
        if producer_id >= 0 {
            *self.by_producer_id.slot(producer_id) = story;
            add_once(&mut report.producer_ids, &producer_id);
        }
        if let Some(name) = &report.transactional_id {
            add_once(&mut frame.transactional_ids, name);
        }
        if let Some(client_id) = &frame.client_id {
            add_name(&mut report.client_ids, client_id);
        }
        states_of(frame, story);
        Some(story)
    }

    pub(super) fn update<'a>(
        &'a mut self,
        story: Story,
        frame: &'a mut Frame,
        request: &'a SentRequest,
    ) -> Option<Update<'a>> {
        Some(Update {
            story: self.producers.get_mut(&story)?,
            frame,
            request,
            listed: &mut self.listed_transactions,
        })
    }

    /// Calls out an error that says the producer's epoch is too old.
    #[inline(never)]
    pub(super) fn refused(
        &mut self,
        story: Story,
        identity: Identity,
        error: ErrorCode,
        frame: &mut Frame,
        request: &SentRequest,
    ) -> Option<()> {
        if !matches!(
            error,
            ErrorCode::PRODUCER_FENCED | ErrorCode::INVALID_PRODUCER_EPOCH
        ) {
            return None;
        }
        let mut update = self.update(story, frame, request)?;
        update.fence(identity);
        let cause = match update.story.initialised {
            Some((newer, number)) if newer.id != identity.id || newer.epoch > identity.epoch => {
                format!("InitProducerId has since given out {newer} (frame {number})")
            }
            _ => "its epoch has been raised, by another instance, a timeout or the end of a transaction".to_owned(),
        };
        self.findings
            .fenced(story, frame, error, identity.to_string(), cause);
        Some(())
    }

    #[inline(never)]
    fn init(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: InitProducerIdRequest = request_body(frame)?;
        let is_transactional = body.transactional_id.is_some();
        frame.summary = match is_transactional {
            true => format!("timeout {} ms", body.transaction_timeout_ms),
            false => "idempotent".to_owned(),
        };
        if body.producer_id >= 0 {
            frame.summary += &format!(
                ", was {}",
                Identity {
                    id: body.producer_id,
                    epoch: body.producer_epoch
                }
            );
        }
        if is_transactional || body.producer_id >= 0 {
            return self
                .involve(frame, body.transactional_id.as_ref(), body.producer_id)
                .map(RequestKind::Init);
        }
        let story = match self.awaiting_id.0.get(&client_of(frame)) {
            Some(&story) => self.attach(frame, story, -1)?,
            None => self.involve(frame, None, -1)?,
        };
        *self.awaiting_id.slot(client_of(frame)) = story;
        Some(RequestKind::Init(story))
    }

    #[inline(never)]
    fn initialised(
        &mut self,
        story: Story,
        frame: &mut Frame,
        request: &SentRequest,
    ) -> Option<()> {
        let body = response_body(frame)
            .filter(|body: &InitProducerIdResponse| body.error_code == ErrorCode::NONE)?;
        let identity = Identity {
            id: body.producer_id,
            epoch: body.producer_epoch,
        };
        frame.summary = identity.to_string();
        self.awaiting_id.0.remove(&client_of(frame));
        self.attach(frame, story, identity.id);
        self.update(story, frame, request)
            .map(|mut update| update.initialise(identity))
    }

    #[inline(never)]
    fn add_partitions(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: AddPartitionsToTxnRequest = request_body(frame)?;
        // From version 4 it is a leader that asks, about a Produce which tells the story itself.
        if !body.transactions.is_empty() {
            for transaction in &body.transactions {
                self.involve(
                    frame,
                    Some(&transaction.transactional_id),
                    transaction.producer_id,
                );
            }
            let verb = if body.transactions.iter().all(|each| each.verify_only) {
                "verifies"
            } else {
                "adds"
            };
            frame.summary = format!("a leader {verb} its partition");
            return None;
        }
        let identity = Identity {
            id: body.v3_and_below_producer_id,
            epoch: body.v3_and_below_producer_epoch,
        };
        let names: Vec<_> = (body.v3_and_below_topics.iter())
            .flat_map(|topic| {
                topic
                    .partitions
                    .iter()
                    .map(|index| (&topic.name, "-", index).worded())
            })
            .take(MAX_LISTED_ITEMS)
            .collect();
        frame.summary = (listed(names.iter()), ", ", identity).worded();
        let story = self.involve(
            frame,
            Some(&body.v3_and_below_transactional_id),
            identity.id,
        )?;
        Some(RequestKind::Add(
            story,
            identity,
            Addition::Partitions(names),
        ))
    }

    #[inline(never)]
    fn add_group(
        &mut self,
        frame: &mut Frame,
        name: &Str,
        identity: Identity,
        (group, offsets): (&Str, Vec<(String, i64)>),
    ) -> Option<RequestKind> {
        let committed = listed(offsets.iter().map(|(name, at)| (name, " at offset ", *at)));
        let committed = (!offsets.is_empty()).then_some((committed, ", "));
        frame.summary = (("group ", group, ", "), committed, identity).worded();
        let story = self.involve(frame, Some(name), identity.id)?;
        Some(RequestKind::Add(
            story,
            identity,
            Addition::Group(named(group), offsets),
        ))
    }

    #[inline(never)]
    fn markers(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: WriteTxnMarkersRequest = request_body(frame)?;
        let markers = (body.markers.iter()).map(|marker| {
            (
                Identity {
                    id: marker.producer_id,
                    epoch: marker.producer_epoch,
                },
                marker.transaction_result,
            )
        });
        frame.summary = listed(
            markers
                .clone()
                .map(|(identity, commit)| (decision(commit), ", ", identity)),
        );
        let followed = markers.filter_map(|(identity, commit)| {
            Some((self.involve(frame, None, identity.id)?, identity, commit))
        });
        let mut followed: Vec<_> = followed.collect();
        // The others are for transactions whose EndTxn was seen.
        followed.retain(|(story, ..)| self.producers[story].has_open_transaction());
        Some(RequestKind::Markers(followed))
    }

    /// A producer has one request of each coordinator API in flight, so its like is a retry.
    #[inline(never)]
    pub(super) fn attempt(
        &mut self,
        story: Story,
        frame: &mut Frame,
        can_be_answered: bool,
    ) -> Option<()> {
        let content = crc32c(frame.bytes.get(AFTER_CORRELATION_ID..)?);
        let (api, producer) = (ApiKey(frame.api_key?), self.producers.get_mut(&story)?);
        let latest = producer.attempts.get(&api);
        let repeated = latest.filter(|(earlier, earlier_content)| match earlier.answer {
            Answer::None => can_be_answered && content == *earlier_content,
            Answer::Refused(error) => error.is_retriable(),
            Answer::Accepted => false,
        });
        let repeated = repeated.map(|(earlier, _)| *earlier);
        (producer.attempts).insert(api, (Attempt::new(frame, repeated), content));
        repeated.map(|earlier| self.findings.retry(story, frame, earlier))
    }

    fn note_answer(
        &mut self,
        story: Story,
        frame: &Frame,
        request: &SentRequest,
        error: Option<ErrorCode>,
    ) -> Option<()> {
        let (attempt, _) = self
            .producers
            .get_mut(&story)?
            .attempts
            .get_mut(&ApiKey(frame.api_key?))?;
        if attempt.frame == request.frame {
            attempt.answer = error.map_or(Answer::Accepted, Answer::Refused);
        }
        Some(())
    }
}

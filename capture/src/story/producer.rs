//! One producer's transactions, and the coordinator states that its answers imply.

use super::findings::{Answer, Attempt, Findings};
use super::holds::UNENDED_MS;
use super::{SentRequest, states_of};
use crate::limits::MAX_LISTED_TRANSACTIONS;
use crate::phrase::Phrase;
use crate::{Frame, Outcome, Producer, Transaction};
use kafka_xray_codec::ApiKey;
use kafka_xray_codec::transaction::TransactionState::{self, *};
use std::collections::BTreeMap;
use std::fmt;

/// A producer that has ended this many transactions is likely to be in one wherever a capture stops.
const STEADY_TRANSACTIONS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Identity {
    pub(super) id: i64,
    pub(super) epoch: i16,
}

impl Phrase for Identity {
    fn append_to(&self, text: &mut String) {
        ("producer ", self.id, " epoch ", self.epoch).append_to(text);
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded())
    }
}

#[derive(Default)]
pub(super) struct ProducerStory {
    pub(super) report: Producer,
    /// The latest request of each coordinator API, and a checksum of its content.
    pub(super) attempts: BTreeMap<ApiKey, (Attempt, u32)>,
    /// What the latest InitProducerId gave, and in which frame.
    pub(super) initialised: Option<(Identity, u32)>,
    /// The connection that last added to the open transaction.
    pub(super) connection: u32,
    state: Option<TransactionState>,
    pub(super) open: Option<Transaction>,
    last_ended: Option<Identity>,
}

/// A story together with the response that moves it on.
pub(super) struct Update<'a> {
    pub(super) story: &'a mut ProducerStory,
    pub(super) frame: &'a mut Frame,
    pub(super) request: &'a SentRequest,
    /// Finished transactions over all stories.
    pub(super) listed: &'a mut usize,
}

impl ProducerStory {
    /// `is_gone` is set if its `connection` was closed.
    pub(super) fn finish(
        mut self,
        findings: &mut Findings,
        end_time: Option<f64>,
        is_gone: bool,
    ) -> Producer {
        let is_steady = self.report.committed + self.report.aborted >= STEADY_TRANSACTIONS
            && !is_gone
            && !matches!(self.ending(), Some(Answer::Refused(_)));
        let ending = match self.ending() {
            Some(Answer::Refused(error)) => format!("its EndTxn got {error}"),
            Some(_) => "its EndTxn has no response".to_owned(),
            None => "no EndTxn for it was captured".to_owned(),
        };
        if let Some(open) = self.open {
            let end = end_time.unwrap_or_default();
            if !is_steady || end - open.start_time >= UNENDED_MS {
                findings.open_transaction(self.report.story, &open, end, &ending);
            }
            self.report.transactions.push(open);
        }
        self.report
    }

    pub(super) fn has_open_transaction(&self) -> bool {
        self.open.is_some()
    }

    /// What became of the latest EndTxn, if it was sent for the open transaction.
    fn ending(&self) -> Option<Answer> {
        let (open, (attempt, _)) = (self.open.as_ref()?, self.attempts.get(&ApiKey::END_TXN)?);
        (attempt.frame > open.first_frame).then_some(attempt.answer)
    }

    fn open_identity(&self) -> Option<Identity> {
        self.open.as_ref().map(|open| Identity {
            id: open.producer_id,
            epoch: open.producer_epoch,
        })
    }
}

impl Update<'_> {
    /// InitProducerId succeeded.
    pub(super) fn initialise(&mut self, identity: Identity) {
        if self.story.report.transactional_id.is_some() {
            self.cut_short();
            self.enter(Empty);
        }
        self.story.initialised = Some((identity, self.frame.number));
    }

    /// The coordinator or a leader accepted something into a transaction.
    pub(super) fn extend(&mut self, identity: Identity) -> Option<&mut Transaction> {
        // A producer goes on only once EndTxn is answered, so the capture has missed that answer.
        if self.story.ending() == Some(Answer::None)
            && self.story.attempts[&ApiKey::END_TXN].0.frame < self.request.frame
        {
            self.close(Outcome::Unknown, true);
            self.story.attempts.remove(&ApiKey::END_TXN);
        }
        self.ongoing(identity)
    }

    fn ongoing(&mut self, identity: Identity) -> Option<&mut Transaction> {
        match self.story.open_identity() {
            Some(open) if open.id == identity.id && open.epoch > identity.epoch => return None,
            Some(open) if open != identity => self.close(Outcome::Unknown, true),
            _ => {}
        }
        self.enter(Ongoing);
        self.story.connection = self.frame.connection;
        let open = self.story.open.get_or_insert_with(|| Transaction {
            producer_id: identity.id,
            producer_epoch: identity.epoch,
            outcome: Outcome::Open,
            inferred: true,
            first_frame: self.request.frame,
            last_frame: 0,
            start_time: self.request.time,
            end_time: 0.0,
            partitions: Vec::new(),
            groups: Vec::new(),
            records: 0.0,
        });
        (open.last_frame, open.end_time) = (self.frame.number, self.frame.time);
        Some(open)
    }

    /// EndTxn succeeded.
    pub(super) fn end(&mut self, identity: Identity, commit: bool) {
        let is_repeat = self.story.open.is_none() && self.story.last_ended == Some(identity);
        let was_idle = self.story.open.is_none() && self.story.state.is_some();
        if is_repeat || self.ongoing(identity).is_none() {
            return;
        }
        if was_idle && !commit {
            // Version 2 lets a producer abort with nothing open, so Ongoing is not implied.
            states_of(self.frame, self.story.report.story).retain(|state| *state != Ongoing.name());
        }
        self.decide(commit, false);
    }

    /// A leader wrote a marker. It only counts where the coordinator's own traffic is not captured.
    pub(super) fn mark(&mut self, identity: Identity, commit: bool) {
        let ends_open = self.story.open.as_ref().is_some_and(|open| {
            open.producer_id == identity.id
                && open.producer_epoch <= identity.epoch
                && open.first_frame < self.request.frame
        });
        if ends_open {
            self.decide(commit, false);
        }
    }

    /// A request of `identity` was refused for its epoch.
    pub(super) fn fence(&mut self, identity: Identity) {
        if self.story.open_identity() == Some(identity) {
            self.cut_short();
        }
    }

    /// The epoch has moved on, so the open transaction has aborted, unless an EndTxn got through.
    fn cut_short(&mut self) {
        match self.story.ending() {
            _ if self.story.open.is_none() => {}
            Some(Answer::None) => self.close(Outcome::Unknown, true),
            _ => {
                self.enter(PrepareEpochFence);
                self.decide(false, true);
            }
        }
    }

    fn decide(&mut self, commit: bool, inferred: bool) {
        self.enter(if commit { PrepareCommit } else { PrepareAbort });
        self.close(
            if commit {
                Outcome::Committed
            } else {
                Outcome::Aborted
            },
            inferred,
        );
    }

    fn close(&mut self, outcome: Outcome, inferred: bool) {
        self.story.last_ended = self.story.open_identity();
        let Some(open) = self.story.open.take() else {
            return;
        };
        let report = &mut self.story.report;
        match outcome {
            Outcome::Committed => report.committed += 1,
            Outcome::Aborted => report.aborted += 1,
            _ => (self.story.state, report.inferred_state) = (None, None),
        }
        *self.listed += 1;
        if *self.listed <= MAX_LISTED_TRANSACTIONS {
            let (last_frame, end_time) = (self.frame.number, self.frame.time);
            report.transactions.push(Transaction {
                outcome,
                inferred,
                last_frame,
                end_time,
                ..open
            });
        }
    }

    fn enter(&mut self, state: TransactionState) {
        // EndTxn is answered before the markers exist. Only the next step shows that they do.
        match self.story.state {
            Some(current) if current == state && state != Empty => return,
            Some(PrepareCommit) => self.record(CompleteCommit),
            Some(PrepareAbort) => self.record(CompleteAbort),
            _ => {}
        }
        self.record(state);
    }

    fn record(&mut self, state: TransactionState) {
        self.story.state = Some(state);
        self.story.report.inferred_state = Some(state.name());
        states_of(self.frame, self.story.report.story).push(state.name());
    }
}

//! The ids that time alone will change, in that order, so that no step looks through all of them.

use std::collections::BTreeSet;

use kafka_xray_codec::Str;
use kafka_xray_codec::transaction::TransactionState::Ongoing;

use super::transaction::Transaction;

/// Ids by a Unix time.
#[derive(Clone, Debug, Default)]
pub(super) struct Queue(BTreeSet<(i64, Str)>);

impl Queue {
    pub fn earliest(&self) -> Option<i64> {
        self.0.first().map(|(time, _)| *time)
    }

    /// The ids from the earliest on, while `is_due` holds for their time. They come sorted by name.
    pub fn due(&self, is_due: impl Fn(i64) -> bool) -> BTreeSet<Str> {
        let due = self.0.iter().take_while(|(time, _)| is_due(*time));
        due.map(|(_, id)| id.clone()).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Agenda {
    /// By the end of their transaction's timeout.
    pub open: Queue,
    /// By their last change.
    pub idle: Queue,
}

impl Agenda {
    pub fn add(&mut self, id: &Str, transaction: &Transaction) {
        if let Some((queue, time)) = self.place_of(transaction) {
            queue.0.insert((time, id.clone()));
        }
    }

    pub fn remove(&mut self, id: &Str, transaction: &Transaction) {
        if let Some((queue, time)) = self.place_of(transaction) {
            queue.0.remove(&(time, id.clone()));
        }
    }

    fn place_of(&mut self, transaction: &Transaction) -> Option<(&mut Queue, i64)> {
        if transaction.state == Ongoing {
            let timeout = transaction.timeout_ms.into();
            return Some((
                &mut self.open,
                transaction.started_at.saturating_add(timeout),
            ));
        }
        (transaction.is_idle()).then_some((&mut self.idle, transaction.updated_at))
    }
}

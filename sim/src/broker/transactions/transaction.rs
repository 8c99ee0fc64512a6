//! What is kept for one transactional id, and the value that each transition gives it.

use std::collections::BTreeSet;

use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::transaction::TransactionState::{self, *};

use crate::broker::TopicPartition;
use crate::broker::node::{Node, require};

/// No producer is given a higher epoch: the last one is kept for the markers that fence it.
pub(super) const EXHAUSTED_EPOCH: i16 = i16::MAX - 1;

/// Which rules a request follows. Its API version decides, not the cluster's feature level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Protocol {
    /// Transaction versions 0 and 1: one epoch serves many transactions.
    V1 = 0,
    /// KIP-890: every transaction ends its epoch.
    V2 = 2,
}

impl Protocol {
    pub fn of_level(level: i16) -> Self {
        if level >= 2 { Self::V2 } else { Self::V1 }
    }

    pub fn of_version(version: i16, first_v2_version: i16) -> Self {
        if version >= first_v2_version {
            Self::V2
        } else {
            Self::V1
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Commit,
    Abort,
}

#[derive(Clone, Debug)]
pub(super) struct Transaction {
    pub state: TransactionState,
    pub producer_id: i64,
    /// The id before the latest transition, which identifies a retry across a rotation.
    pub previous_producer_id: i64,
    /// The id that takes over once the markers are written, or -1.
    pub next_producer_id: i64,
    pub epoch: i16,
    /// The epoch before a bump that its producer may not have heard of, or -1. Never stored.
    pub last_epoch: i16,
    pub timeout_ms: i32,
    pub partitions: BTreeSet<TopicPartition>,
    pub started_at: i64,
    pub updated_at: i64,
    pub protocol: Protocol,
}

impl Transaction {
    /// An id that has not been given its first epoch yet.
    pub fn unborn(producer_id: i64) -> Self {
        Self {
            state: Empty,
            producer_id,
            previous_producer_id: -1,
            next_producer_id: -1,
            epoch: -1,
            last_epoch: -1,
            timeout_ms: 0,
            partitions: BTreeSet::new(),
            started_at: -1,
            updated_at: -1,
            protocol: Protocol::V1,
        }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.state, Empty | CompleteCommit | CompleteAbort)
    }

    pub fn is_ending(&self) -> bool {
        matches!(self.state, PrepareCommit | PrepareAbort)
    }

    pub fn is_exhausted(&self) -> bool {
        self.epoch >= EXHAUSTED_EPOCH
    }

    /// While markers are out, the move to Complete is pending, and nothing else may start.
    pub fn check_not_ending(&self) -> Result<(), ErrorCode> {
        require(!self.is_ending(), ErrorCode::CONCURRENT_TRANSACTIONS)
    }

    pub fn check_owner(&self, producer_id: i64, epoch: i16) -> Result<(), ErrorCode> {
        let is_mapped = producer_id == self.producer_id;
        require(is_mapped, ErrorCode::INVALID_PRODUCER_ID_MAPPING)?;
        require(epoch == self.epoch, ErrorCode::PRODUCER_FENCED)
    }

    pub fn moved_to(&self, state: TransactionState, node: &Node) -> Self {
        Self {
            state,
            previous_producer_id: self.producer_id,
            updated_at: node.wall_clock(),
            // The timeout runs from the first partition, not from the latest write.
            started_at: match state {
                Empty => -1,
                _ if self.is_idle() => node.wall_clock(),
                _ => self.started_at,
            },
            ..self.clone()
        }
    }

    pub fn prepared(&self, node: &mut Node, outcome: Outcome, protocol: Protocol) -> Self {
        let state = match outcome {
            Outcome::Commit => PrepareCommit,
            Outcome::Abort => PrepareAbort,
        };
        let mut next = Self {
            protocol,
            ..self.moved_to(state, node)
        };
        if protocol == Protocol::V2 {
            next.epoch = self.epoch.saturating_add(1);
            next.last_epoch = self.epoch;
            if self.is_exhausted() {
                next.next_producer_id = node.next_producer_id();
            }
        }
        next
    }

    /// The id and epoch that the producer goes on with once the markers are written.
    pub fn successor(&self) -> (i64, i16) {
        match self.next_producer_id {
            -1 => (self.producer_id, self.epoch),
            rotated => (rotated, 0),
        }
    }

    pub fn completed(&self, node: &Node) -> Self {
        let state = if self.state == PrepareCommit {
            CompleteCommit
        } else {
            CompleteAbort
        };
        let (producer_id, epoch) = self.successor();
        Self {
            producer_id,
            epoch,
            next_producer_id: -1,
            ..self.moved_to(state, node)
        }
    }
}

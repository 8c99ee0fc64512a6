//! The transaction coordinator's states, and a description of state machines to draw them from.

use alloc::vec::Vec;
use core::fmt;

/// The state that the coordinator keeps for one transactional id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub enum TransactionState {
    /// The producer has an id and an epoch, and has begun no transaction with them.
    Empty = 0,
    /// At least one partition has been added.
    Ongoing = 1,
    /// The commit is decided, and its markers are being written.
    PrepareCommit = 2,
    /// The abort is decided, and its markers are being written.
    PrepareAbort = 3,
    /// Every partition has its commit marker.
    CompleteCommit = 4,
    /// Every partition has its abort marker.
    CompleteAbort = 5,
    /// The id has been idle for too long and is being removed.
    Dead = 6,
    /// The epoch is being raised to shut out the producer. Never stored.
    PrepareEpochFence = 7,
}

impl TransactionState {
    /// Every state, in order of stored id.
    pub const ALL: &'static [Self] = &[
        Self::Empty,
        Self::Ongoing,
        Self::PrepareCommit,
        Self::PrepareAbort,
        Self::CompleteCommit,
        Self::CompleteAbort,
        Self::Dead,
        Self::PrepareEpochFence,
    ];

    /// The number stored in `__transaction_state`.
    pub fn id(self) -> i8 {
        self as i8
    }

    /// The state with this stored number.
    pub fn from_id(id: i8) -> Option<Self> {
        Self::ALL.iter().copied().find(|state| state.id() == id)
    }

    /// The name that ListTransactions and DescribeTransactions use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "Empty",
            Self::Ongoing => "Ongoing",
            Self::PrepareCommit => "PrepareCommit",
            Self::PrepareAbort => "PrepareAbort",
            Self::CompleteCommit => "CompleteCommit",
            Self::CompleteAbort => "CompleteAbort",
            Self::Dead => "Dead",
            Self::PrepareEpochFence => "PrepareEpochFence",
        }
    }

    /// The state with this name. Case matters, as it does to a broker.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|state| state.name() == name)
    }

    /// One sentence for a learner.
    pub fn description(self) -> &'static str {
        match self {
            Self::Empty => "The producer has an id and an epoch, and no transaction.",
            Self::Ongoing => "A transaction is open, and its timeout is running.",
            Self::PrepareCommit => "The commit is decided. Markers are still being written.",
            Self::PrepareAbort => "The abort is decided. Markers are still being written.",
            Self::CompleteCommit => "Every partition has its commit marker.",
            Self::CompleteAbort => "Every partition has its abort marker.",
            Self::Dead => "The id has been idle for too long and is being removed.",
            Self::PrepareEpochFence => "The epoch is being raised to shut out the producer.",
        }
    }
}

impl fmt::Display for TransactionState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// States and the moves between them: all that a diagram needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct StateMachine {
    /// Whose states these are.
    pub name: &'static str,
    /// The states. The first is the initial one.
    pub states: Vec<State>,
    /// The legal moves, at most one for each pair of states.
    pub transitions: Vec<Transition>,
}

/// One state of a [`StateMachine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct State {
    /// Kafka's name for it.
    pub name: &'static str,
    /// One sentence for a learner.
    pub description: &'static str,
}

/// One legal move of a [`StateMachine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Transition {
    /// The name of the state before.
    pub from: &'static str,
    /// The name of the state after, which may be the same.
    pub to: &'static str,
    /// The cause, in a few words.
    pub label: &'static str,
}

impl StateMachine {
    /// Builds a machine from `(name, description)` and `(from, to, label)` rows.
    #[doc(hidden)]
    pub fn new(
        name: &'static str,
        states: &[(&'static str, &'static str)],
        transitions: &[(&'static str, &'static str, &'static str)],
    ) -> Self {
        let state = |&(name, description)| State { name, description };
        let transition = |&(from, to, label)| Transition { from, to, label };
        Self {
            name,
            states: states.iter().map(state).collect(),
            transitions: transitions.iter().map(transition).collect(),
        }
    }

    /// Whether the move between these two named states is legal.
    pub fn allows(&self, from: &str, to: &str) -> bool {
        self.transitions
            .iter()
            .any(|transition| transition.from == from && transition.to == to)
    }
}

/// The coordinator's machine under this `transaction.version`. Versions 0 and 1 share one.
pub fn coordinator_machine(transaction_version: u8) -> StateMachine {
    use TransactionState::*;

    let mut moves = Vec::from([
        (Ongoing, Ongoing, "add partition"),
        (Ongoing, PrepareCommit, "commit"),
        (Ongoing, PrepareAbort, "abort"),
        (Ongoing, PrepareEpochFence, "timeout or init"),
        (PrepareEpochFence, PrepareAbort, "epoch raised"),
        (PrepareCommit, CompleteCommit, "markers written"),
        (PrepareAbort, CompleteAbort, "markers written"),
    ]);
    for idle in [Empty, CompleteCommit, CompleteAbort] {
        moves.push((idle, Ongoing, "add partition"));
        moves.push((idle, Empty, "init"));
        moves.push((idle, Dead, "id expires"));
        // Partitions are added for it, so a version 2 client cannot know that none were.
        if transaction_version >= 2 {
            moves.push((idle, PrepareAbort, "abort"));
        }
    }
    let states = TransactionState::ALL.iter().map(|state| State {
        name: state.name(),
        description: state.description(),
    });
    let transitions = moves.into_iter().map(|(from, to, label)| Transition {
        from: from.name(),
        to: to.name(),
        label,
    });
    StateMachine {
        name: "Transaction coordinator",
        states: states.collect(),
        transitions: transitions.collect(),
    }
}

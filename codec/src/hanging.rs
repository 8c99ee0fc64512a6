//! Whether a transaction that is open on a partition will ever end.
//!
//! Only a marker ends it, and a coordinator sends markers only to the partitions that it holds for
//! the producer's current transaction. Epochs play no part: a producer's next marker closes whatever
//! it has open, even under a higher epoch.

use crate::transaction::TransactionState;

/// What the coordinators say of the producer that has the transaction open.
#[derive(Clone, Copy, Debug)]
pub struct CoordinatorView {
    /// `None` for a state newer than this crate.
    pub state: Option<TransactionState>,
    /// Whether the producer's current transaction includes the partition.
    pub includes_partition: bool,
}

/// The fate of an open transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Its producer or its timeout will end it.
    Open,
    /// It is decided, and its marker is on the way.
    Ending,
    /// No coordinator will send it a marker.
    Hanging,
}

/// Judges a transaction that was open both before and after the coordinators were asked.
///
/// `coordinator` is `None` if every coordinator answered and none knows the producer.
pub fn judge(coordinator: Option<CoordinatorView>) -> Verdict {
    use TransactionState::{PrepareAbort, PrepareCommit, PrepareEpochFence};
    match coordinator
        .filter(|view| view.includes_partition)
        .map(|view| view.state)
    {
        None => Verdict::Hanging,
        Some(Some(PrepareCommit | PrepareAbort | PrepareEpochFence)) => Verdict::Ending,
        Some(_) => Verdict::Open,
    }
}

//! What one record meant for a read_committed member of a group.

use super::evidence::evidence;
use crate::Status;

evidence! {
    pub struct DeliveryEvidence {
        pub offset: i64,
        pub status: Status,
        /// Whether it lies before the log start.
        pub is_deleted: bool,
        /// Where an open transaction starts. The last stable offset of files will not do: it follows a
        /// checkpoint, which a running broker writes late.
        pub blocked_at: Option<i64>,
        /// Whether the group's offsets could be read. If so, it may still have none here.
        pub knows_offsets: bool,
        pub committed_offset: Option<i64>,
    }

    /// What a record meant for a read_committed member of a group.
    pub enum Delivery {
        Never,
        Blocked,
        Ahead,
        Passed,
        Unknown,
    }
}

/// Whether the group has got the record, will get it, or cannot.
pub fn delivery_of(record: &DeliveryEvidence) -> Delivery {
    if record.status == Status::Aborted {
        Delivery::Never
    } else if record.committed_offset.is_some_and(|it| record.offset < it) {
        Delivery::Passed
    } else if record.blocked_at.is_some_and(|it| record.offset >= it) {
        Delivery::Blocked
    } else if !record.knows_offsets {
        Delivery::Unknown
    } else if record.is_deleted {
        Delivery::Never
    } else {
        Delivery::Ahead
    }
}

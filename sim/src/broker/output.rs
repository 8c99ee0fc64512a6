use kafka_xray_codec::{Bytes, Error, transaction::TransactionState};

use super::{ConnectionId, GroupState, NodeId, StoredBatch, TopicPartition};

/// Something that a broker wants done or shown.
#[derive(Clone, Debug)]
#[allow(
    missing_docs,
    reason = "the fields are named in each variant's sentence"
)]
pub enum Output {
    /// Send this frame back on the connection.
    Response {
        connection: ConnectionId,
        frame: Bytes,
    },
    /// Close the connection, which is how Kafka refuses a frame that it cannot serve.
    Close {
        connection: ConnectionId,
        reason: String,
    },
    /// Send this frame to a broker, which may be the sender.
    Request { to: NodeId, frame: Bytes },
    /// Show this.
    Event(Event),
    /// The model has met one of its limits, and cannot say what Kafka would do.
    Failed(Error),
}

/// A change inside a broker.
#[derive(Clone, Debug)]
#[allow(
    missing_docs,
    reason = "the fields are named in each variant's sentence"
)]
pub enum Event {
    /// A transactional id changed its state, producer or partitions. A new id has no `from`.
    Transaction {
        transactional_id: String,
        from: Option<TransactionState>,
        to: TransactionState,
        producer_id: i64,
        producer_epoch: i16,
        partitions: Vec<TopicPartition>,
    },
    /// A batch of data, a marker or a coordinator's record entered a log, giving these offsets.
    Appended {
        partition: TopicPartition,
        batch: StoredBatch,
        high_watermark: i64,
        last_stable_offset: i64,
    },
    /// A retried batch was recognised, and answered with its first offset.
    Duplicate {
        partition: TopicPartition,
        base_sequence: i32,
        base_offset: i64,
    },
    /// A partition's leader refused a batch or a marker.
    Rejected {
        partition: TopicPartition,
        reason: String,
    },
    /// A group changed its state.
    Group {
        group_id: String,
        from: GroupState,
        to: GroupState,
        generation: i32,
        members: Vec<String>,
    },
    /// A member was removed from its group for being late.
    Evicted {
        client_id: String,
        cause: &'static str,
    },
    /// An offset became the group's. A transactional one does so at its commit marker.
    OffsetCommitted {
        group_id: String,
        partition: TopicPartition,
        offset: i64,
    },
    /// What a broker would write to its own log file.
    Notice { text: String },
}

use kafka_xray_codec::stored::InternalTopic::{ConsumerOffsets, TransactionState};
use kafka_xray_codec::{ApiKey, Uuid};

use super::{Millis, NodeId, TopicPartition};

/// A cluster's layout and settings. The defaults are Kafka's, on one node with no topics.
#[derive(Clone, Debug)]
pub struct Config {
    /// The brokers. Each is advertised as `broker-ID:9092`.
    pub nodes: Vec<NodeId>,
    /// The topics. None is created on demand.
    pub topics: Vec<Topic>,
    /// Leads the only partition of `__transaction_state`.
    pub transaction_coordinator: NodeId,
    /// Leads the only partition of `__consumer_offsets`.
    pub group_coordinator: NodeId,
    /// The `transaction.version` feature: 0, 1 or 2.
    pub transaction_version: u8,
    /// `transaction.partition.verification.enable`.
    pub verification: bool,
    /// Caps on API versions, which make an older broker. A cap of -1 removes the API.
    pub max_versions: Vec<(ApiKey, i16)>,
    /// The first producer id that the first node hands out.
    pub first_producer_id: i64,
    /// The Unix time of virtual time 0, in milliseconds.
    pub clock_origin: i64,
    /// `transaction.max.timeout.ms`.
    pub transaction_max_timeout: Millis,
    /// `transaction.abort.timed.out.transaction.cleanup.interval.ms`.
    pub transaction_sweep_interval: Millis,
    /// `group.initial.rebalance.delay.ms`.
    pub group_initial_rebalance_delay: Millis,
    /// `group.min.session.timeout.ms`.
    pub group_min_session_timeout: Millis,
    /// `group.max.session.timeout.ms`.
    pub group_max_session_timeout: Millis,
    /// `request.timeout.ms`, between brokers.
    pub request_timeout: Millis,
}

/// A topic, and where its partitions are.
#[derive(Clone, Debug)]
pub struct Topic {
    /// The topic's name.
    pub name: String,
    /// The leader of each partition, in order.
    pub leaders: Vec<NodeId>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            nodes: vec![1],
            topics: Vec::new(),
            transaction_coordinator: 1,
            group_coordinator: 1,
            transaction_version: 2,
            verification: true,
            max_versions: Vec::new(),
            first_producer_id: 0,
            clock_origin: 1_767_225_600_000, // 2026-01-01T00:00:00Z
            transaction_max_timeout: 900_000,
            transaction_sweep_interval: 10_000,
            group_initial_rebalance_delay: 3_000,
            group_min_session_timeout: 6_000,
            group_max_session_timeout: 1_800_000,
            request_timeout: 30_000,
        }
    }
}

impl Config {
    /// Each topic's name and leaders, with the internal topics last.
    pub(super) fn all_topics(&self) -> impl Iterator<Item = (&str, &[NodeId])> {
        let internal = [
            (ConsumerOffsets.name(), &self.group_coordinator),
            (TransactionState.name(), &self.transaction_coordinator),
        ];
        self.topics
            .iter()
            .map(|topic| (topic.name.as_str(), topic.leaders.as_slice()))
            .chain(internal.map(|(name, leader)| (name, std::slice::from_ref(leader))))
    }

    pub(super) fn leaders(&self, topic: &str) -> Option<&[NodeId]> {
        let (_, leaders) = self.all_topics().find(|(name, _)| *name == topic)?;
        Some(leaders)
    }

    pub(super) fn leader(&self, partition: &TopicPartition) -> Option<NodeId> {
        let index = usize::try_from(partition.partition).ok()?;
        self.leaders(&partition.topic)?.get(index).copied()
    }

    /// An id made from the topic's place in the list, or the zero id of an unknown topic.
    pub(super) fn topic_id(&self, topic: &str) -> Uuid {
        const PREFIX: u128 = 0x6b61_666b_612d_7872_6179 << 48;
        let place = self.all_topics().position(|(name, _)| name == topic);
        Uuid(
            place
                .map_or(0, |place| PREFIX | place as u128)
                .to_be_bytes(),
        )
    }
}

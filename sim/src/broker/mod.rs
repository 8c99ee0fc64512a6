//! One Kafka broker: transaction coordinator, partition leader and group coordinator.
//!
//! A [`Broker`] has no socket and no clock. Pass in frames and the time, then drain
//! [`Broker::poll`] and wake it at [`Broker::next_deadline`]. The brokers of a cluster share a
//! [`Controller`], so a call to one can give the others a deadline.
//!
//! Modules depend one way: `dispatch` on the roles (`cluster`, `topics`, `transactions`, `groups`
//! and, below that, `partitions`), those on `node`, and that on `log` and `metadata`.

mod append;
mod cluster;
mod config;
mod dispatch;
mod group_state;
mod groups;
mod log;
mod metadata;
mod node;
mod operations;
mod output;
mod partitions;
mod pattern;
mod peers;
mod refusal;
mod stored;
mod topic_partition;
mod topics;
mod transactions;
mod versions;

use kafka_xray_codec::{Bytes, Error, ErrorKind, Result};

pub use self::config::{Config, Topic};
pub use self::group_state::{GroupState, group_machine};
pub use self::groups::GroupView;
pub use self::log::{PartitionLog, StoredBatch};
pub use self::metadata::{Controller, PartitionMetadata, TopicMetadata};
pub use self::output::{Event, Output};
pub use self::topic_partition::{TopicPartition, check_topic_name};
pub(crate) use self::topic_partition::{by_topic, indexes_by_topic};
pub use self::transactions::TransactionView;
use self::{
    groups::GroupCoordinator,
    node::Node,
    partitions::{WaitingFetches, verification::Verifier},
    peers::{Exchange, Purpose},
    transactions::TransactionCoordinator,
};

/// Virtual time, or a span of it, in milliseconds.
pub type Millis = i64;
/// A broker's id.
pub type NodeId = i32;
/// Names a connection to a broker. The caller chooses it, and never uses one twice.
pub type ConnectionId = u64;

/// One node of a simulated cluster.
#[derive(Debug)]
pub struct Broker {
    node: Node,
    fetches: WaitingFetches,
    verifier: Verifier,
    transactions: TransactionCoordinator,
    groups: GroupCoordinator,
    last_retention_check: Millis,
}

impl Broker {
    /// A node with empty logs.
    pub fn new(id: NodeId, controller: &Controller) -> Self {
        let mut broker = Self {
            node: Node::new(id, controller),
            fetches: WaitingFetches::default(),
            verifier: Verifier::default(),
            transactions: TransactionCoordinator::default(),
            groups: GroupCoordinator::default(),
            last_retention_check: 0,
        };
        broker.catch_up();
        broker
    }

    /// Notes the IP address of a connection's client, which the group APIs report.
    pub fn on_connect(&mut self, connection: ConnectionId, client_host: &str) {
        let host = format!("/{client_host}").into();
        self.node.client_hosts.insert(connection, host);
    }

    /// Frees what a closed connection has left. Its client stays in its group, as in Kafka.
    pub fn on_disconnect(&mut self, connection: ConnectionId) {
        self.node.client_hosts.remove(&connection);
        self.node.forget(connection);
        self.fetches.forget(connection);
    }

    /// Takes a request from a client or another broker.
    pub fn on_request(&mut self, now: Millis, connection: ConnectionId, frame: Bytes) {
        self.step(now, |broker| broker.node.receive(connection, frame));
    }

    /// Takes the answer to an [`Output::Request`]. One that comes too late is ignored.
    pub fn on_response(&mut self, now: Millis, frame: Bytes) {
        self.step(now, |broker| {
            if let Some(exchange) = broker.node.peers.take_answered(&frame) {
                broker.conclude(&exchange, Some(&frame));
            }
        });
    }

    /// Fails the requests in flight to a broker without waiting for their timeout.
    pub fn on_peer_lost(&mut self, now: Millis, peer: NodeId) {
        self.step(now, |broker| broker.give_up(|exchange| exchange.to == peer));
    }

    /// Does whatever has fallen due.
    pub fn on_deadline(&mut self, now: Millis) {
        self.step(now, |broker| {
            broker.give_up(|exchange| exchange.deadline <= now);
            broker.verifier.on_deadline(&mut broker.node);
            dispatch::write_verified(broker);
            broker.transactions.on_deadline(&mut broker.node);
            broker.groups.on_deadline(&mut broker.node);
        });
    }

    /// When to call [`Broker::on_deadline`]. An idle broker has no deadline.
    pub fn next_deadline(&self) -> Option<Millis> {
        let deadlines = [
            self.node.is_behind().then_some(self.node.now),
            self.node.peers.next_deadline(),
            self.fetches.next_deadline(),
            self.verifier.next_deadline(),
            self.transactions.next_deadline(&self.node),
            self.groups.next_deadline(),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// The next frame to send or event to show.
    pub fn poll(&mut self) -> Option<Output> {
        self.node.poll()
    }

    /// How many stored batches and transactional ids restarts and listings have gone through since
    /// the last call. That work shows in no output.
    pub fn take_scanned(&mut self) -> usize {
        std::mem::take(&mut self.node.scanned)
    }

    /// Starts again after a crash, knowing only what the logs hold.
    pub fn restart(&mut self, now: Millis) {
        self.node.restart(now);
        self.fetches = WaitingFetches::default();
        self.verifier = Verifier::default();
        self.transactions = TransactionCoordinator::default();
        self.groups = GroupCoordinator::default();
        self.catch_up();
    }

    /// Frees what the topics' settings allow, for when memory is short: applies retention now, and
    /// compacts. Otherwise only the internal topics are ever compacted.
    pub fn reclaim_memory(&mut self, now: Millis) {
        self.step(now, |broker| {
            partitions::clean_logs(&mut broker.node, |_| true)
        });
    }

    /// The partitions that this node leads, internal ones included.
    pub fn logs(&self) -> impl Iterator<Item = (&TopicPartition, &PartitionLog)> {
        self.node
            .logs
            .iter()
            .filter(|(_, log)| self.is_current(log))
    }

    /// One partition, if this node leads it.
    pub fn log(&self, topic: &str, partition: i32) -> Option<&PartitionLog> {
        let log = self.node.logs.get(&TopicPartition::new(topic, partition));
        log.filter(|log| self.is_current(log))
    }

    /// The transactional ids that this node coordinates.
    pub fn transactions(&self) -> Vec<TransactionView> {
        match self.node.leader_epoch(&TopicPartition::transaction_state()) {
            Some(_) => self.transactions.views(),
            None => Vec::new(),
        }
    }

    /// The groups that this node coordinates.
    pub fn groups(&self) -> Vec<GroupView> {
        match self.node.leader_epoch(&TopicPartition::consumer_offsets()) {
            Some(_) => self.groups.views(),
            None => Vec::new(),
        }
    }

    /// Moves a known transactional id to an epoch, in place of thousands of bumps.
    pub fn set_producer_epoch(&mut self, now: Millis, transactional_id: &str, epoch: i16) {
        self.step(now, |broker| {
            let id = transactional_id.into();
            broker.transactions.set_epoch(&mut broker.node, &id, epoch);
        });
    }

    /// Hands out these producer ids first, as the broker of a recorded session did.
    pub fn reserve_producer_ids(&mut self, ids: impl IntoIterator<Item = i64>) {
        self.node.reserved_producer_ids.extend(ids);
    }

    /// A broker that is down or frozen still has the logs of the topics deleted in the meantime.
    fn is_current(&self, log: &PartitionLog) -> bool {
        let image = self.node.controller.image();
        image.topic_by_id(log.topic_id).is_some()
    }

    /// Acts at a moment, then serves every request that the action has unblocked.
    fn step(&mut self, now: Millis, act: impl FnOnce(&mut Self)) {
        self.node.now = now;
        self.catch_up();
        self.check_retention();
        self.transactions.expire_idle_ids(&mut self.node);
        act(self);
        loop {
            self.catch_up();
            self.fetches.answer_ready(&mut self.node);
            let Some((connection, frame)) = self.node.next_request() else {
                return;
            };
            dispatch::serve(self, connection, &frame);
        }
    }

    /// Follows the controller: a coordinator whose partition has a new epoch starts from its log.
    fn catch_up(&mut self) {
        if self.node.is_behind() {
            self.node.catch_up();
            self.transactions.on_metadata(&mut self.node);
            self.groups.on_metadata(&mut self.node);
        }
    }

    /// Sets no deadline, so that an idle cluster comes to rest.
    fn check_retention(&mut self) {
        let interval = self.node.config.retention_check_interval;
        if interval.is_some_and(|ms| self.node.now.saturating_sub(self.last_retention_check) >= ms)
        {
            self.last_retention_check = self.node.now;
            partitions::clean_logs(&mut self.node, topic_partition::is_internal);
        }
    }

    fn give_up(&mut self, is_lost: impl Fn(&Exchange) -> bool) {
        for exchange in self.node.peers.take_where(is_lost) {
            self.conclude(&exchange, None);
        }
    }

    /// Ends a request to another broker, with its answer or without one.
    fn conclude(&mut self, exchange: &Exchange, answer: Option<&Bytes>) {
        match &exchange.purpose {
            Purpose::Markers {
                transactional_id,
                partitions,
            } => self.transactions.on_markers_answered(
                &mut self.node,
                transactional_id,
                (exchange.to, partitions),
                exchange.decode(answer),
            ),
            Purpose::Verification { connection } => {
                let response = exchange.decode(answer);
                self.verifier.on_answer(&self.node, *connection, response);
                dispatch::write_verified(self);
            }
        }
    }
}

/// Makes another broker a partition's leader, as if it had been an in-sync replica. The old leader
/// may have crashed. Moving a coordinator's partition moves the coordinator.
///
/// Each broker acts on the change at its next step, for which it now has a deadline.
pub fn move_leader(brokers: &mut [Broker], partition: &TopicPartition, to: NodeId) -> Result<()> {
    let invalid = |message| Error::new(ErrorKind::InvalidValue, message);
    let new_leader = brokers.iter().position(|broker| broker.node.id == to);
    let new_leader = new_leader.ok_or_else(|| invalid(format!("there is no broker {to}")))?;
    let controller = brokers[new_leader].node.controller.clone();
    let image = controller.image();
    let (topic, from) = (image.topic(&partition.topic).zip(image.leader(partition)))
        .ok_or_else(|| invalid(format!("there is no partition {partition}")))?;
    if from == to {
        return Ok(());
    }
    let old_leader = brokers.iter_mut().find(|broker| broker.node.id == from);
    let log = old_leader.and_then(|leader| leader.node.logs.remove(partition));
    // A leader that has not caught up has no log yet, or that of a deleted topic.
    if let Some(log) = log.filter(|log| log.topic_id == topic.id) {
        brokers[new_leader].node.logs.insert(partition.clone(), log);
    }
    controller.elect(partition, to);
    Ok(())
}

//! What a broker's three roles share: the time, the metadata, the logs, the connections and the outbox.

use std::collections::{BTreeMap, BTreeSet, VecDeque, btree_map::Entry};
use std::rc::Rc;

use kafka_xray_codec::{
    ApiRequest, ApiResponse, Bytes, Error, ErrorCode, Request, Response, Result, Str,
};

use super::metadata::{Controller, Image};
use super::peers::{Peers, Purpose};
use super::versions::version_between_brokers;
use super::{Config, ConnectionId, Event, Millis, NodeId, Output, PartitionLog, TopicPartition};

/// Brokers take producer ids from the controller in blocks of this size.
const PRODUCER_ID_BLOCK: i64 = 1000;

/// A request that awaits its answer.
#[derive(Clone, Debug)]
pub(super) struct Call {
    pub connection: ConnectionId,
    pub version: i16,
    pub correlation_id: i32,
    pub client_id: Str,
}

/// Kafka reads a connection's next request only after answering the one before.
#[derive(Clone, Debug, Default)]
struct Connection {
    is_busy: bool,
    waiting: VecDeque<Bytes>,
}

#[derive(Debug)]
pub(super) struct Node {
    pub id: NodeId,
    pub config: Rc<Config>,
    pub controller: Controller,
    /// The metadata as of this step.
    pub image: Rc<Image>,
    pub now: Millis,
    pub started_at: Millis,
    pub logs: BTreeMap<TopicPartition, PartitionLog>,
    /// Counts whatever could change the answer to a waiting Fetch.
    pub log_changes: u64,
    pub client_hosts: BTreeMap<ConnectionId, Str>,
    pub peers: Peers,
    pub reserved_producer_ids: VecDeque<i64>,
    /// Stored batches and transactional ids that were gone through, and not yet counted against the run.
    pub scanned: usize,
    issued_producer_ids: i64,
    connections: BTreeMap<ConnectionId, Connection>,
    outbox: VecDeque<Output>,
}

impl Node {
    pub fn new(id: NodeId, controller: &Controller) -> Self {
        Self {
            id,
            config: controller.config.clone(),
            controller: controller.clone(),
            image: Rc::default(),
            now: 0,
            started_at: 0,
            logs: BTreeMap::new(),
            log_changes: 0,
            client_hosts: BTreeMap::new(),
            peers: Peers::default(),
            reserved_producer_ids: VecDeque::new(),
            scanned: 0,
            issued_producer_ids: 0,
            connections: BTreeMap::new(),
            outbox: VecDeque::new(),
        }
    }

    pub fn restart(&mut self, now: Millis) {
        self.now = now;
        self.started_at = now;
        self.client_hosts.clear();
        self.connections.clear();
        self.peers.take_where(|_| true);
        self.catch_up();
        self.controller.unfence(self.id);
        for (partition, log) in &self.logs {
            self.scanned += log.batches().len();
            self.controller.elect(partition, self.id);
        }
    }

    pub fn is_behind(&self) -> bool {
        !Rc::ptr_eq(&self.image, &self.controller.image())
    }

    /// Takes the controller's latest metadata, and opens and deletes logs to match.
    pub fn catch_up(&mut self) {
        let old = std::mem::replace(&mut self.image, self.controller.image());
        self.log_changes += 1;
        for topic in old
            .topics()
            .filter(|t| self.image.topic_by_id(t.id).is_none())
        {
            for (index, _) in (0..).zip(&topic.partitions) {
                // A later topic of that name may have had its log handed over already.
                if let Entry::Occupied(log) =
                    self.logs.entry(TopicPartition::new(&topic.name, index))
                    && log.get().topic_id == topic.id
                {
                    log.remove();
                }
            }
        }
        for topic in self.image.topics() {
            if old
                .topic_by_id(topic.id)
                .is_some_and(|old| Rc::ptr_eq(old, topic))
            {
                continue;
            }
            for (index, partition) in (0..).zip(&topic.partitions) {
                if partition.leader == self.id {
                    let log = self.logs.entry(TopicPartition::new(&topic.name, index));
                    let log = log.or_insert_with(|| PartitionLog::new(topic.id));
                    log.make_leader(partition.leader_epoch);
                }
            }
        }
    }

    /// The leader epoch of a partition that is led here. For an internal one, the coordinator epoch.
    pub fn leader_epoch(&self, partition: &TopicPartition) -> Option<i32> {
        self.logs.get(partition).map(|log| log.epochs.latest())
    }

    /// The address that a request came from, as Kafka prints it.
    pub fn client_host(&self, call: &Call) -> Str {
        self.client_hosts
            .get(&call.connection)
            .cloned()
            .unwrap_or_default()
    }

    /// The Unix time, for timestamps.
    pub fn wall_clock(&self) -> i64 {
        self.config.clock_origin.saturating_add(self.now)
    }

    pub fn after(&self, delay: impl Into<Millis>) -> Millis {
        self.now.saturating_add(delay.into())
    }

    /// A producer id that no node has given out: the nodes take blocks in turn.
    pub fn next_producer_id(&mut self) -> i64 {
        if let Some(id) = self.reserved_producer_ids.pop_front() {
            return id;
        }
        let nodes = &self.config.nodes;
        let turn = nodes.iter().position(|id| *id == self.id).unwrap_or(0) as i64;
        let issued = self.issued_producer_ids;
        let block = issued / PRODUCER_ID_BLOCK * nodes.len() as i64 + turn;
        self.issued_producer_ids += 1;
        let offset = block * PRODUCER_ID_BLOCK + issued % PRODUCER_ID_BLOCK;
        self.config.first_producer_id.saturating_add(offset)
    }

    /// A partition's log, or the error that tells a client why it is not here.
    pub fn log(&self, partition: &TopicPartition) -> Result<&PartitionLog, ErrorCode> {
        let log = self.logs.get(partition);
        log.ok_or_else(|| absence(&self.image, partition))
    }

    /// A partition's log, for a client that says which leader epoch it expects, or -1.
    pub fn log_in_epoch(
        &self,
        partition: &TopicPartition,
        epoch: i32,
    ) -> Result<&PartitionLog, ErrorCode> {
        let log = self.log(partition)?;
        let current = log.epochs.latest();
        require(
            epoch == -1 || epoch >= current,
            ErrorCode::FENCED_LEADER_EPOCH,
        )?;
        require(epoch <= current, ErrorCode::UNKNOWN_LEADER_EPOCH).map(|()| log)
    }

    pub fn log_mut(&mut self, partition: &TopicPartition) -> Result<&mut PartitionLog, ErrorCode> {
        let log = self.logs.get_mut(partition);
        log.ok_or_else(|| absence(&self.image, partition))
    }

    pub fn receive(&mut self, connection: ConnectionId, frame: Bytes) {
        let connection = self.connections.entry(connection).or_default();
        connection.waiting.push_back(frame);
    }

    /// A request whose turn has come. Its connection is busy until it is answered or released.
    pub fn next_request(&mut self) -> Option<(ConnectionId, Bytes)> {
        let (id, connection) = self.connections.iter_mut().find(|(_, c)| !c.is_busy)?;
        connection.is_busy = true;
        Some((*id, connection.waiting.pop_front()?))
    }

    pub fn respond<B: ApiResponse>(&mut self, call: &Call, body: B) {
        let connection = call.connection;
        if !self.connections.contains_key(&connection) {
            return;
        }
        self.release(connection);
        let response = Response::new(call.version, call.correlation_id, body);
        if let Some(frame) = self.encoded(response.encode()) {
            self.outbox
                .push_back(Output::Response { connection, frame });
        }
    }

    /// Lets a connection's next request in.
    pub fn release(&mut self, id: ConnectionId) {
        match self.connections.get_mut(&id) {
            Some(connection) if !connection.waiting.is_empty() => connection.is_busy = false,
            _ => self.forget(id),
        }
    }

    pub fn forget(&mut self, connection: ConnectionId) {
        self.connections.remove(&connection);
    }

    pub fn close(&mut self, connection: ConnectionId, reason: String) {
        self.forget(connection);
        self.outbox.push_back(Output::Close { connection, reason });
    }

    /// Sends a request to a broker, in the newest version that the cluster speaks.
    pub fn ask<B: ApiRequest>(&mut self, to: NodeId, purpose: Purpose, body: B) {
        let version = version_between_brokers(B::API_KEY, &self.config);
        let deadline = self.after(self.config.request_timeout);
        let correlation_id = self.peers.begin(to, version, deadline, purpose);
        let mut request = Request::new(version, correlation_id, body);
        request.client_id = Some(format!("broker-{}", self.id).into());
        if let Some(frame) = self.encoded(request.encode()) {
            self.outbox.push_back(Output::Request { to, frame });
        }
    }

    pub fn emit(&mut self, event: Event) {
        self.outbox.push_back(Output::Event(event));
    }

    /// Passes a value on, or reports the failure to whoever runs the model.
    pub fn succeeded<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }

    pub fn fail(&mut self, error: Error) {
        self.outbox.push_back(Output::Failed(error));
    }

    fn encoded(&mut self, frame: Result<Vec<u8>>) -> Option<Bytes> {
        self.succeeded(frame).map(Bytes::from)
    }

    pub fn poll(&mut self) -> Option<Output> {
        self.outbox.pop_front()
    }
}

fn absence(image: &Image, partition: &TopicPartition) -> ErrorCode {
    match image.leader(partition) {
        Some(_) => ErrorCode::NOT_LEADER_OR_FOLLOWER,
        None => ErrorCode::UNKNOWN_TOPIC_OR_PARTITION,
    }
}

/// The first entry for each key, so that repeating a name cannot multiply a large answer.
pub(super) fn distinct<T, K: Ord>(
    entries: Vec<T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = T> {
    let mut seen = BTreeSet::new();
    entries
        .into_iter()
        .filter(move |entry| seen.insert(key(entry)))
}

/// The code that a response carries for this outcome.
pub(super) fn code_of<T>(result: Result<T, ErrorCode>) -> ErrorCode {
    result.err().unwrap_or(ErrorCode::NONE)
}

/// Fails with `error` unless the condition holds.
pub(super) fn require(condition: bool, error: ErrorCode) -> Result<(), ErrorCode> {
    if condition { Ok(()) } else { Err(error) }
}

//! Two brokers. Node 1 coordinates and leads `t-0`; node 2 leads `t-1`.

use std::collections::{BTreeMap, VecDeque};

use kafka_xray_codec::messages::produce_request::{PartitionProduceData, TopicProduceData};
use kafka_xray_codec::messages::{
    EndTxnRequest, InitProducerIdRequest, ProduceRequest, ProduceResponse,
};
use kafka_xray_codec::records::{BatchBuilder, BatchOptions, NewRecord};
use kafka_xray_codec::transaction::{TransactionState, coordinator_machine};
use kafka_xray_codec::{ApiRequest, ApiResponse, Bytes, ErrorCode, Request, Response};
use kafka_xray_sim::broker::{
    Broker, Config, ConnectionId, Controller, Event, Millis, NodeId, Output, Topic, TopicPartition,
    group_machine, move_leader,
};

/// The one group that is not classic, and so has no diagram.
pub const CONSUMER_GROUP: &str = "consumers";

pub struct Rig {
    pub now: Millis,
    /// Requests between brokers, as sender, receiver and frame. Only `deliver` moves them.
    pub in_flight: VecDeque<(NodeId, NodeId, Bytes)>,
    /// All that is neither such a request nor an answer.
    pub other: Vec<Output>,
    pub answers: BTreeMap<ConnectionId, VecDeque<Bytes>>,
    pub controller: Controller,
    pub brokers: Vec<Broker>,
    last_connection: ConnectionId,
    transaction_version: u8,
}

impl Rig {
    pub fn new(config: Config) -> Self {
        let topics = vec![Topic {
            name: "t".into(),
            leaders: vec![1, 2],
        }];
        let config = Config {
            nodes: vec![1, 2],
            topics,
            ..config
        };
        let controller = Controller::new(&config);
        Self {
            now: 0,
            in_flight: VecDeque::new(),
            other: Vec::new(),
            answers: BTreeMap::new(),
            brokers: vec![Broker::new(1, &controller), Broker::new(2, &controller)],
            controller,
            last_connection: 0,
            transaction_version: config.transaction_version,
        }
    }

    /// With the id `tx` initialised as producer 0, epoch 0.
    pub fn with_producer(config: Config) -> Self {
        let mut rig = Self::new(config);
        assert_eq!(rig.init("tx"), ErrorCode::NONE);
        rig
    }

    pub fn broker(&mut self, node: NodeId) -> &mut Broker {
        &mut self.brokers[node as usize - 1]
    }

    pub fn send_on<B: ApiRequest>(
        &mut self,
        node: NodeId,
        connection: ConnectionId,
        version: i16,
        body: B,
    ) {
        let (now, frame) = (self.now, Request::new(version, 7, body).encode().unwrap());
        self.broker(node).on_request(now, connection, frame.into());
        self.drain();
    }

    pub fn send<B: ApiRequest>(&mut self, node: NodeId, version: i16, body: B) -> ConnectionId {
        self.last_connection += 1;
        self.send_on(node, self.last_connection, version, body);
        self.last_connection
    }

    pub fn answer<B: ApiResponse>(&mut self, connection: ConnectionId, version: i16) -> Option<B> {
        let frame = self.answers.get_mut(&connection)?.pop_front()?;
        Some(Response::decode(&frame, version).unwrap().body)
    }

    pub fn ask<B: ApiRequest>(&mut self, node: NodeId, version: i16, body: B) -> B::Response {
        let connection = self.send(node, version, body);
        self.answer(connection, version).unwrap()
    }

    /// Hands over the oldest request between brokers, and returns its sender and the answer.
    pub fn serve_next(&mut self) -> (NodeId, Bytes) {
        let (from, to, frame) = self.in_flight.pop_front().unwrap();
        self.last_connection += 1;
        let (now, connection) = (self.now, self.last_connection);
        self.broker(to).on_request(now, connection, frame);
        self.drain();
        (
            from,
            self.answers.remove(&connection).unwrap().remove(0).unwrap(),
        )
    }

    pub fn bring_back(&mut self, (node, answer): (NodeId, Bytes)) {
        let now = self.now;
        self.broker(node).on_response(now, answer);
        self.drain();
    }

    pub fn deliver(&mut self) {
        while !self.in_flight.is_empty() {
            let answer = self.serve_next();
            self.bring_back(answer);
        }
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.brokers.iter().filter_map(Broker::next_deadline).min()
    }

    pub fn pass(&mut self, duration: Millis) {
        let end = self.now + duration;
        while let Some(now) = self.next_deadline().filter(|at| *at <= end) {
            let now = self.now.max(now);
            self.now = now;
            self.brokers
                .iter_mut()
                .for_each(|broker| broker.on_deadline(now));
            self.drain();
        }
        self.now = end;
    }

    pub fn restart(&mut self, node: NodeId) {
        let now = self.now;
        self.broker(node).restart(now);
        self.drain();
    }

    pub fn move_leader(&mut self, partition: TopicPartition, to: NodeId) {
        move_leader(&mut self.brokers, &partition, to).unwrap();
        self.pass(0);
    }

    fn drain(&mut self) {
        for node in [1, 2] {
            while let Some(output) = self.broker(node).poll() {
                self.check_against_diagrams(&output);
                match output {
                    Output::Request { to, frame } => self.in_flight.push_back((node, to, frame)),
                    Output::Response { connection, frame } => {
                        self.answers.entry(connection).or_default().push_back(frame)
                    }
                    other => self.other.push(other),
                }
            }
        }
    }

    fn check_against_diagrams(&self, output: &Output) {
        let is_drawn = match output {
            Output::Event(Event::Transaction {
                from: Some(from),
                to,
                ..
            }) => coordinator_machine(self.transaction_version).allows(from.name(), to.name()),
            Output::Event(Event::Group {
                group_id, from, to, ..
            }) if group_id != CONSUMER_GROUP => group_machine().allows(from.name(), to.name()),
            _ => true,
        };
        assert!(is_drawn, "{output:?}");
    }

    pub fn init(&mut self, id: &str) -> ErrorCode {
        let request = InitProducerIdRequest {
            transactional_id: Some(id.into()),
            transaction_timeout_ms: 60_000,
            ..Default::default()
        };
        self.ask(1, 4, request).error_code
    }

    /// Starts to write one record of `tx` to a partition's leader.
    pub fn produce(&mut self, version: i16, index: i32, producer_epoch: i16) -> ConnectionId {
        let options = BatchOptions {
            producer_id: 0,
            producer_epoch,
            base_sequence: 0,
            is_transactional: true,
            ..Default::default()
        };
        let mut batch = BatchBuilder::new(options);
        batch.push(NewRecord::default()).unwrap();
        let records = Some(batch.finish().unwrap().into());
        let partition_data = vec![PartitionProduceData {
            index,
            records,
            ..Default::default()
        }];
        let topic_data = vec![TopicProduceData {
            name: "t".into(),
            partition_data,
            ..Default::default()
        }];
        let request = ProduceRequest {
            transactional_id: Some("tx".into()),
            acks: -1,
            topic_data,
            ..Default::default()
        };
        self.send(index + 1, version, request)
    }

    pub fn produce_error(&mut self, connection: ConnectionId, version: i16) -> Option<ErrorCode> {
        let response: ProduceResponse = self.answer(connection, version)?;
        Some(response.responses[0].partition_responses[0].error_code)
    }

    pub fn end(&mut self, version: i16, committed: bool) -> ErrorCode {
        let request = EndTxnRequest {
            transactional_id: "tx".into(),
            committed,
            ..Default::default()
        };
        self.ask(1, version, request).error_code
    }

    pub fn state(&mut self) -> TransactionState {
        self.broker(1).transactions()[0].state
    }

    /// The last stable offset and the high watermark.
    pub fn offsets(&mut self, partition: i32) -> (i64, i64) {
        let log = self.broker(partition + 1).log("t", partition).unwrap();
        (log.last_stable_offset(), log.high_watermark())
    }
}

//! Stories that the recording does not hold, written with the pcap writer.

use crate::{Reading, read};
use kafka_xray_capture::{FindingKind, Outcome, PcapWriter, SentFrame};
use kafka_xray_codec::frame::Body;
use kafka_xray_codec::messages::*;
use kafka_xray_codec::records::{BatchBuilder, BatchOptions, NewRecord};
use kafka_xray_codec::stream::Direction;
use kafka_xray_codec::transaction::coordinator_machine;
use kafka_xray_codec::{ErrorCode, Request, Response};

const OK: Option<ErrorCode> = Some(ErrorCode::NONE);

/// One client. After a request that gets no answer it reconnects.
#[derive(Default)]
struct Play {
    writer: PcapWriter,
    step: i32,
    connection: i32,
}

impl Play {
    fn ask(&mut self, version: i16, request: impl Body, response: Option<impl Body>) -> &mut Self {
        self.step += 1;
        let request = Request::new(version, self.step, request).with_client_id("app");
        self.send(Direction::Request, &request.encode().unwrap());
        match response {
            Some(body) => self.send(
                Direction::Response,
                &Response::new(version, self.step, body).encode().unwrap(),
            ),
            None => self.connection += 1,
        }
        self
    }

    fn send(&mut self, direction: Direction, frame: &[u8]) {
        let (time, connection) = (f64::from(self.step) * 1000.0, &self.connection.to_string());
        self.writer
            .push(&SentFrame {
                time,
                client: "app",
                server: "broker",
                connection,
                direction,
                frame,
            })
            .unwrap();
    }

    fn init(&mut self, name: Option<&str>, epoch: Option<i16>) -> &mut Self {
        let request = InitProducerIdRequest {
            transactional_id: name.map(Into::into),
            ..Default::default()
        };
        let response = |producer_epoch| InitProducerIdResponse {
            producer_id: 7,
            producer_epoch,
            ..Default::default()
        };
        self.ask(4, request, epoch.map(response))
    }

    fn produce(
        &mut self,
        producer_epoch: i16,
        base_sequence: i32,
        answer: Option<ErrorCode>,
    ) -> &mut Self {
        let options = BatchOptions {
            producer_id: 7,
            producer_epoch,
            base_sequence,
            is_transactional: true,
            ..Default::default()
        };
        let mut batch = BatchBuilder::new(options);
        batch.push(NewRecord::default()).unwrap();
        let data = produce_request::PartitionProduceData {
            records: Some(batch.finish().unwrap().into()),
            ..Default::default()
        };
        let topic = produce_request::TopicProduceData {
            name: "t".into(),
            partition_data: vec![data],
            ..Default::default()
        };
        let request = ProduceRequest {
            transactional_id: Some("id".into()),
            acks: -1,
            topic_data: vec![topic],
            ..Default::default()
        };
        let response = answer.map(|error_code| {
            let partition_responses = vec![produce_response::PartitionProduceResponse {
                error_code,
                ..Default::default()
            }];
            let topic = produce_response::TopicProduceResponse {
                name: "t".into(),
                partition_responses,
                ..Default::default()
            };
            ProduceResponse {
                responses: vec![topic],
                ..Default::default()
            }
        });
        self.ask(9, request, response)
    }

    fn end(
        &mut self,
        producer_epoch: i16,
        committed: bool,
        answer: Option<ErrorCode>,
    ) -> &mut Self {
        let request = EndTxnRequest {
            transactional_id: "id".into(),
            producer_id: 7,
            producer_epoch,
            committed,
            ..Default::default()
        };
        self.ask(
            3,
            request,
            answer.map(|error_code| EndTxnResponse {
                error_code,
                ..Default::default()
            }),
        )
    }

    fn heartbeat(&mut self, member_id: &str, error_code: ErrorCode) -> &mut Self {
        let request = HeartbeatRequest {
            group_id: "g".into(),
            member_id: member_id.into(),
            ..Default::default()
        };
        self.ask(
            4,
            request,
            Some(HeartbeatResponse {
                error_code,
                ..Default::default()
            }),
        )
    }

    fn read(&mut self) -> Reading {
        let reading = read(&std::mem::take(&mut self.writer).finish());
        assert_legal_states(&reading);
        reading
    }
}

impl Reading {
    fn transactions(&self) -> Vec<(Outcome, bool, f64)> {
        let transactions = self
            .report
            .producers
            .iter()
            .flat_map(|producer| &producer.transactions);
        transactions
            .map(|each| (each.outcome, each.inferred, each.records))
            .collect()
    }

    fn findings(&self) -> Vec<(FindingKind, u32)> {
        self.report
            .findings
            .iter()
            .map(|finding| (finding.kind, finding.count))
            .collect()
    }

    fn states(&self, story: u32) -> Vec<&'static str> {
        let steps = self.frames.iter().flat_map(|frame| &frame.steps);
        steps
            .filter(|step| step.story == story)
            .flat_map(|step| step.inferred_states.clone())
            .collect()
    }
}

fn assert_legal_states(reading: &Reading) {
    let is_whole = |producer: &&kafka_xray_capture::Producer| {
        producer
            .transactions
            .iter()
            .all(|each| each.outcome != Outcome::Unknown)
    };
    for producer in reading.report.producers.iter().filter(is_whole) {
        let states = reading.states(producer.story);
        assert!(
            states
                .windows(2)
                .all(|pair| coordinator_machine(2).allows(pair[0], pair[1])),
            "{states:?}"
        );
    }
}

#[test]
fn the_recordings_states_follow_the_coordinators_table() {
    let reading = read(&crate::packets::recorded_file());
    assert_legal_states(&reading);
    assert_eq!(
        reading.states(1)[..5],
        [
            "Empty",
            "Ongoing",
            "PrepareCommit",
            "CompleteCommit",
            "Ongoing"
        ]
    );
}

#[test]
fn a_retried_batch_is_counted_once_across_connections() {
    let reading = Play::default()
        .produce(0, 0, None)
        .produce(0, 0, OK)
        .produce(0, 0, OK)
        .produce(0, 1, OK)
        .end(0, true, OK)
        .read();
    assert_eq!(reading.transactions(), [(Outcome::Committed, false, 2.0)]);
    assert_eq!(
        reading.findings(),
        [(FindingKind::Retry, 1), (FindingKind::Retry, 1)]
    );
    assert_eq!(
        (reading.frames[1].connection, reading.frames[1].retry_of),
        (2, Some(1))
    );
}

#[test]
fn a_repeated_end_is_one_transaction() {
    let reading = Play::default()
        .produce(0, 0, OK)
        .end(0, false, None)
        .end(0, false, OK)
        .end(0, false, OK)
        .read();
    assert_eq!(reading.transactions(), [(Outcome::Aborted, false, 1.0)]);
}

#[test]
fn a_new_instance_aborts_the_open_transaction_and_fences_the_old() {
    let fenced = Some(ErrorCode::INVALID_PRODUCER_EPOCH);
    let mut play = Play::default();
    let reading = play
        .init(Some("id"), Some(0))
        .produce(0, 0, OK)
        .init(Some("id"), Some(2))
        .produce(0, 1, fenced)
        .read();
    assert_eq!(reading.transactions(), [(Outcome::Aborted, true, 1.0)]);
    assert_eq!(
        reading.states(1),
        [
            "Empty",
            "Ongoing",
            "PrepareEpochFence",
            "PrepareAbort",
            "CompleteAbort",
            "Empty"
        ]
    );
    assert_eq!(reading.findings(), [(FindingKind::Fenced, 1)]);
    assert!(
        reading.report.findings[0]
            .message
            .ends_with("given out producer 7 epoch 2 (frame 6).")
    );
}

#[test]
fn an_unanswered_commit_is_never_called_an_abort() {
    let reading = Play::default()
        .produce(0, 0, OK)
        .end(0, true, None)
        .init(Some("id"), Some(1))
        .read();
    assert_eq!(reading.transactions(), [(Outcome::Unknown, true, 1.0)]);
    let reading = Play::default().produce(0, 0, OK).end(0, true, None).read();
    assert_eq!(reading.transactions(), [(Outcome::Open, true, 1.0)]);
    assert!(
        reading.report.findings[0]
            .message
            .contains("its EndTxn has no response")
    );
}

#[test]
fn a_missed_answer_neither_merges_two_transactions_nor_makes_a_retry() {
    let reading = Play::default()
        .produce(0, 0, OK)
        .end(0, true, None)
        .produce(0, 1, OK)
        .end(0, true, OK)
        .read();
    assert_eq!(
        reading.transactions(),
        [
            (Outcome::Unknown, true, 1.0),
            (Outcome::Committed, false, 1.0)
        ]
    );
    assert_eq!(reading.findings(), []);
}

#[test]
fn a_write_after_the_abort_opens_a_transaction_with_no_end() {
    let reading = Play::default()
        .produce(0, 0, OK)
        .end(0, false, OK)
        .produce(0, 1, OK)
        .read();
    assert_eq!(
        reading.transactions(),
        [(Outcome::Aborted, false, 1.0), (Outcome::Open, true, 1.0)]
    );
    assert_eq!(reading.findings(), [(FindingKind::OpenTransaction, 1)]);
}

#[test]
fn an_abort_with_nothing_open_does_not_imply_ongoing() {
    let reading = Play::default()
        .init(Some("id"), Some(0))
        .end(0, false, OK)
        .end(1, false, OK)
        .read();
    assert_eq!(
        reading.states(1),
        ["Empty", "PrepareAbort", "CompleteAbort", "PrepareAbort"]
    );
}

#[test]
fn an_idempotent_producer_is_followed_before_it_has_an_id() {
    let reading = Play::default()
        .init(None, None)
        .init(None, None)
        .init(None, Some(0))
        .read();
    assert_eq!(
        reading
            .report
            .producers
            .iter()
            .map(|each| &each.producer_ids[..])
            .collect::<Vec<_>>(),
        [[7]]
    );
    assert_eq!(
        reading.findings(),
        [(FindingKind::InitUnanswered, 2), (FindingKind::Retry, 2)]
    );
}

#[test]
fn one_eviction_is_not_a_loop() {
    let unknown = ErrorCode::UNKNOWN_MEMBER_ID;
    let mut play = Play::default();
    let reading = play
        .heartbeat("a", ErrorCode::NONE)
        .heartbeat("a", unknown)
        .heartbeat("a", unknown)
        .read();
    assert_eq!(reading.findings(), [(FindingKind::UnknownMember, 1)]);

    let mut play = Play::default();
    play.heartbeat("a", unknown).connection += 1;
    let reading = play
        .heartbeat("b", ErrorCode::NONE)
        .heartbeat("b", unknown)
        .read();
    assert_eq!(reading.findings(), [(FindingKind::UnknownMemberLoop, 2)]);
    assert_eq!(reading.report.members[0].member_ids, ["a", "b"]);
}

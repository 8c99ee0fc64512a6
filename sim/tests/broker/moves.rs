//! Leaders and coordinators that move, and brokers that are down.

use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::messages::offset_for_leader_epoch_request::{
    OffsetForLeaderPartition, OffsetForLeaderTopic,
};
use kafka_xray_codec::messages::{
    FetchResponse, FindCoordinatorRequest, JoinGroupResponse, MetadataRequest,
    OffsetForLeaderEpochRequest,
};
use kafka_xray_codec::records::BatchOptions;
use kafka_xray_codec::transaction::TransactionState::{CompleteCommit, PrepareCommit};
use kafka_xray_sim::broker::{Config, TopicPartition, move_leader};

use crate::groups::join;
use crate::requests::{fetch, produce};
use crate::rig::Rig;

fn first() -> TopicPartition {
    TopicPartition::new("t", 0)
}

#[test]
fn the_old_leader_names_the_new_one_which_knows_the_producers() {
    let mut rig = Rig::new(Config::default());
    let idempotent = BatchOptions {
        producer_id: 5,
        producer_epoch: 0,
        base_sequence: 0,
        ..Default::default()
    };
    let write = produce("t", idempotent, b"k", b"v");
    rig.ask(1, 12, write.clone());
    let waiting = rig.send(1, 17, fetch(&rig, 1, 0));
    rig.move_leader(first(), 2);

    let fetched: FetchResponse = rig.answer(waiting, 17).unwrap();
    let partition = &fetched.responses[0].partitions[0];
    assert_eq!(partition.error_code, ErrorCode::NOT_LEADER_OR_FOLLOWER);
    let leader = &partition.current_leader;
    assert_eq!((leader.leader_id, leader.leader_epoch), (2, 1));
    assert_eq!(fetched.node_endpoints[0].host, "broker-2");
    let refused = rig.ask(1, 12, write.clone());
    assert_eq!(
        refused.responses[0].partition_responses[0]
            .current_leader
            .leader_id,
        2
    );

    let retried = rig.ask(2, 12, write);
    assert_eq!(retried.responses[0].partition_responses[0].base_offset, 0);
    assert_eq!(rig.broker(2).log("t", 0).unwrap().high_watermark(), 1);
    let stale = rig.ask(2, 17, fetch(&rig, 0, 0));
    assert_eq!(
        stale.responses[0].partitions[0].error_code,
        ErrorCode::FENCED_LEADER_EPOCH
    );
}

#[test]
fn a_consumer_learns_where_each_leader_epoch_ended() {
    let mut rig = Rig::new(Config::default());
    let write = produce("t", BatchOptions::default(), b"k", b"v");
    rig.ask(1, 12, write.clone());
    rig.move_leader(first(), 2);
    rig.move_leader(first(), 1);
    rig.ask(1, 12, write);
    let partitions = (0..4).map(|leader_epoch| OffsetForLeaderPartition {
        leader_epoch,
        ..Default::default()
    });
    let topic = OffsetForLeaderTopic {
        topic: "t".into(),
        partitions: partitions.collect(),
        ..Default::default()
    };
    let request = OffsetForLeaderEpochRequest {
        topics: vec![topic],
        ..Default::default()
    };
    let ends = rig.ask(1, 4, request).topics.remove(0).partitions;
    let ends: Vec<_> = ends
        .iter()
        .map(|it| (it.leader_epoch, it.end_offset))
        .collect();
    // Nothing was written in epoch 1.
    assert_eq!(ends, [(0, 1), (0, 1), (2, 2), (-1, -1)]);
}

#[test]
fn a_marker_follows_its_partition_to_the_new_leader() {
    let mut rig = Rig::with_producer(Config::default());
    rig.produce(12, 0, 0);
    rig.deliver();
    rig.end(5, true);
    rig.move_leader(first(), 2);
    rig.deliver();
    assert_eq!(rig.state(), PrepareCommit);
    rig.pass(1000);
    rig.deliver();
    assert_eq!(rig.state(), CompleteCommit);
    assert_eq!(rig.broker(2).log("t", 0).unwrap().last_stable_offset(), 2);
}

#[test]
fn a_new_transaction_coordinator_finishes_a_commit_and_fences_the_old_ones_marker() {
    let mut rig = Rig::with_producer(Config::default());
    rig.produce(12, 0, 0);
    rig.deliver();
    rig.end(5, true);
    let late = rig.in_flight.pop_front().unwrap();
    rig.move_leader(TopicPartition::transaction_state(), 2);
    assert_eq!(rig.init("tx"), ErrorCode::NOT_COORDINATOR);
    rig.in_flight.push_back(late);
    rig.deliver();
    assert!(rig.broker(1).transactions().is_empty());
    assert_eq!(rig.broker(2).transactions()[0].state, CompleteCommit);
    assert_eq!(rig.offsets(0), (2, 2));
}

#[test]
fn a_new_group_coordinator_has_the_offsets_and_the_old_one_sends_members_away() {
    let mut rig = Rig::new(Config::default());
    rig.commit(1, "g", 7);
    let joining = join(&mut rig);
    rig.move_leader(TopicPartition::consumer_offsets(), 2);
    let refused: JoinGroupResponse = rig.answer(joining, 3).unwrap();
    assert_eq!(refused.error_code, ErrorCode::NOT_COORDINATOR);
    assert_eq!(rig.commit(1, "g", 8), ErrorCode::NOT_COORDINATOR);
    assert_eq!(rig.broker(2).groups()[0].offsets, [(first(), 7)]);
    assert_eq!(rig.ask(1, 3, FindCoordinatorRequest::default()).node_id, 2);
}

#[test]
fn a_fenced_broker_is_hidden_and_given_nothing_until_it_restarts() {
    let mut rig = Rig::new(Config {
        group_coordinator: 2,
        ..Config::default()
    });
    rig.controller.fence(2);
    assert_eq!(rig.ask(1, 13, MetadataRequest::default()).brokers.len(), 1);
    let found = rig.ask(1, 3, FindCoordinatorRequest::default());
    assert_eq!(found.error_code, ErrorCode::COORDINATOR_NOT_AVAILABLE);
    let offline = rig.partitions(1, "t").remove(1);
    assert_eq!(
        (offline.error_code, offline.leader_id),
        (ErrorCode::LEADER_NOT_AVAILABLE, -1)
    );
    rig.create("new", (2, 1), &[]);
    assert!(rig.partitions(1, "new").iter().all(|it| it.leader_id == 1));

    rig.restart(2);
    let back = rig.partitions(1, "t").remove(1);
    assert_eq!((back.leader_id, back.leader_epoch), (2, 1));
}

#[test]
fn a_coordinator_that_is_down_shows_nothing_of_what_has_moved_away() {
    let mut rig = Rig::with_producer(Config::default());
    rig.commit(1, "g", 7);
    for partition in [
        TopicPartition::transaction_state(),
        TopicPartition::consumer_offsets(),
    ] {
        move_leader(&mut rig.brokers, &partition, 2).unwrap();
    }
    rig.broker(2).on_deadline(0);

    assert_eq!(rig.broker(1).transactions(), []);
    assert_eq!(rig.broker(1).groups(), []);
    assert_eq!(rig.broker(2).transactions().len(), 1);
    assert_eq!(rig.broker(2).groups().len(), 1);
}

use kafka_xray_codec::messages::AddPartitionsToTxnRequest;
use kafka_xray_codec::messages::add_partitions_to_txn_request::AddPartitionsToTxnTopic;
use kafka_xray_codec::{ApiKey, ErrorCode};
use kafka_xray_sim::broker::Config;

use crate::rig::Rig;

fn with_partition_added() -> Rig {
    let mut rig = Rig::with_producer(Config {
        transaction_version: 1,
        ..Config::default()
    });
    let topic = AddPartitionsToTxnTopic {
        name: "t".into(),
        partitions: vec![1],
        ..Default::default()
    };
    let request = AddPartitionsToTxnRequest {
        v3_and_below_transactional_id: "tx".into(),
        v3_and_below_topics: vec![topic],
        ..Default::default()
    };
    rig.ask(1, 3, request);
    rig
}

#[test]
fn a_marker_that_overtakes_a_verification_voids_it() {
    let mut rig = with_partition_added();
    let write = rig.produce(11, 1, 0);
    let approval = rig.serve_next();
    rig.end(4, false);
    rig.deliver();
    rig.bring_back(approval);
    assert_eq!(
        rig.produce_error(write, 11),
        Some(ErrorCode::INVALID_TXN_STATE)
    );
    assert_eq!(rig.offsets(1), (1, 1));
}

#[test]
fn a_silent_coordinator_gives_an_error_that_every_client_retries() {
    let mut rig = with_partition_added();
    let write = rig.produce(11, 1, 0);
    rig.pass(30_000);
    assert_eq!(
        rig.produce_error(write, 11),
        Some(ErrorCode::NOT_ENOUGH_REPLICAS)
    );
    rig.deliver();
    assert_eq!(rig.offsets(1), (0, 0));
}

#[test]
fn under_version_2_the_leader_waits_out_the_last_transactions_markers() {
    let mut rig = Rig::with_producer(Config::default());
    rig.produce(12, 1, 0);
    rig.deliver();
    rig.end(5, true);
    let markers = std::mem::take(&mut rig.in_flight);
    let write = rig.produce(12, 1, 1);
    rig.deliver();
    assert_eq!(rig.produce_error(write, 12), None);

    rig.in_flight = markers;
    rig.deliver();
    rig.pass(20);
    rig.deliver();
    assert_eq!(rig.produce_error(write, 12), Some(ErrorCode::NONE));
    assert_eq!(rig.offsets(1), (2, 3));
}

#[test]
fn a_coordinator_too_old_to_verify_is_not_asked() {
    let max_versions = vec![(ApiKey::ADD_PARTITIONS_TO_TXN, 3)];
    let mut rig = Rig::with_producer(Config {
        transaction_version: 0,
        max_versions,
        ..Config::default()
    });
    let write = rig.produce(9, 1, 0);
    assert_eq!(rig.produce_error(write, 9), Some(ErrorCode::NONE));
    assert_eq!(rig.offsets(1), (0, 1));
}

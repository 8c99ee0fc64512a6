use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::transaction::TransactionState::*;
use kafka_xray_sim::broker::Config;

use crate::rig::Rig;

fn written_to_both() -> Rig {
    let mut rig = Rig::with_producer(Config::default());
    rig.produce(12, 0, 0);
    rig.produce(12, 1, 0);
    rig.deliver();
    rig
}

#[test]
fn a_commit_is_acknowledged_first_and_then_becomes_visible_one_partition_at_a_time() {
    let mut rig = written_to_both();
    assert_eq!(rig.end(5, true), ErrorCode::NONE);
    assert_eq!((rig.offsets(0), rig.offsets(1)), ((0, 1), (0, 1)));

    let answer = rig.serve_next();
    rig.bring_back(answer);
    assert_eq!((rig.offsets(0), rig.offsets(1)), ((2, 2), (0, 1)));
    assert_eq!(rig.state(), PrepareCommit);
    assert_eq!(rig.init("tx"), ErrorCode::CONCURRENT_TRANSACTIONS);

    rig.deliver();
    assert_eq!((rig.state(), rig.offsets(1)), (CompleteCommit, (2, 2)));
    assert_eq!(rig.next_deadline(), None);
}

#[test]
fn a_lost_marker_is_sent_again_after_the_request_timeout() {
    let mut rig = written_to_both();
    rig.end(5, false);
    rig.in_flight.pop_back();
    rig.deliver();
    rig.pass(29_999);
    assert!(rig.in_flight.is_empty());

    rig.pass(2000);
    rig.deliver();
    assert_eq!(
        (rig.state(), rig.offsets(0), rig.offsets(1)),
        (CompleteAbort, (2, 2), (2, 2))
    );
}

#[test]
fn a_restarted_coordinator_finishes_what_it_had_decided() {
    let mut rig = written_to_both();
    rig.end(5, true);
    let stale = std::mem::take(&mut rig.in_flight);
    rig.restart(1);
    rig.deliver();
    assert_eq!((rig.state(), rig.offsets(1)), (CompleteCommit, (2, 2)));

    // The earlier coordinator epoch is refused.
    rig.in_flight = stale;
    rig.deliver();
    assert_eq!(rig.offsets(1), (2, 2));
}

#[test]
fn the_first_sweep_after_the_timeout_aborts_with_a_higher_epoch() {
    let mut rig = written_to_both();
    assert_eq!(rig.next_deadline(), Some(70_000));
    rig.pass(70_000);
    rig.deliver();
    assert_eq!((rig.state(), rig.offsets(1)), (CompleteAbort, (2, 2)));
    assert_eq!(rig.broker(1).transactions()[0].producer_epoch, 1);
}

#[test]
fn an_id_that_is_idle_for_a_week_is_forgotten_for_good() {
    let mut rig = Rig::with_producer(Config::default());
    rig.pass(7 * 24 * 3_600_000);
    assert_eq!(rig.end(5, false), ErrorCode::INVALID_PRODUCER_ID_MAPPING);
    rig.restart(1);
    assert_eq!(rig.broker(1).transactions(), []);
}

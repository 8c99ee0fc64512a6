//! Topics on more than one broker, and the model's own limits.

use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::messages::{DeleteTopicsRequest, FetchResponse};
use kafka_xray_codec::records::BatchOptions;
use kafka_xray_sim::broker::{Config, TopicPartition};

use crate::requests::{fetch, produce};
use crate::rig::Rig;

fn deletion(name: &str) -> DeleteTopicsRequest {
    DeleteTopicsRequest {
        topic_names: vec![name.into()],
        ..Default::default()
    }
}

#[test]
fn a_topic_made_on_one_broker_is_spread_over_both() {
    let mut rig = Rig::new(Config::default());
    assert_eq!(rig.create("wide", (2, 2), &[]), ErrorCode::NONE);
    let replicas: Vec<_> = rig
        .partitions(2, "wide")
        .into_iter()
        .map(|it| it.replica_nodes)
        .collect();
    assert_eq!(replicas, [[1, 2], [2, 1]]);
    assert!(rig.broker(2).log("wide", 1).is_some());
    assert_eq!(
        rig.create("wider", (1, 3), &[]),
        ErrorCode::INVALID_REPLICATION_FACTOR
    );
    assert_eq!(rig.next_deadline(), None);
}

#[test]
fn deleting_a_topic_ends_its_fetches_on_another_broker_and_its_successor_starts_empty() {
    let mut rig = Rig::new(Config::default());
    rig.ask(1, 12, produce("t", BatchOptions::default(), b"k", b"v"));
    rig.commit(1, "g", 1);
    let waiting = rig.send(1, 17, fetch(&rig, 1, -1));
    // Broker 1 hears of all this at once.
    rig.ask(2, 5, deletion("t"));
    rig.controller.create_topic("t", 2).unwrap();
    rig.move_leader(TopicPartition::new("t", 0), 2);

    let fetched: FetchResponse = rig.answer(waiting, 17).unwrap();
    assert_eq!(
        fetched.responses[0].partitions[0].error_code,
        ErrorCode::UNKNOWN_TOPIC_ID
    );
    assert_eq!(rig.broker(2).log("t", 0).unwrap().high_watermark(), 0);
    assert!(rig.broker(1).log("t", 0).is_none());
    assert!(rig.broker(1).groups()[0].offsets.is_empty());
}

#[test]
fn too_many_partitions_and_the_loss_of_an_internal_topic_are_refused() {
    let mut rig = Rig::new(Config::default());
    assert_eq!(
        rig.create("huge", (i32::MAX, 1), &[]),
        ErrorCode::POLICY_VIOLATION
    );
    rig.controller.create_topic("large", 99_996).unwrap();
    let error = rig.controller.create_topic("last", 1).unwrap_err();
    assert!(
        error
            .message()
            .ends_with("at most 100000 partitions in all")
    );
    let refused = rig.ask(1, 5, deletion("__consumer_offsets"));
    assert_eq!(refused.responses[0].error_code, ErrorCode::INVALID_REQUEST);
}

#[test]
fn a_broker_that_is_down_shows_no_log_of_a_deleted_topic() {
    let mut rig = Rig::new(Config::default());
    rig.controller.fence(2);
    rig.ask(1, 5, deletion("t"));

    assert!(rig.broker(2).log("t", 1).is_none());
    assert_eq!(rig.broker(2).logs().count(), 0);
}

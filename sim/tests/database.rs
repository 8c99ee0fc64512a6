//! The database of a scenario.

use kafka_xray_sim::{Scenario, report::Measured};

#[test]
fn a_consumer_starts_over_once_its_stored_offsets_are_deleted() {
    let scenario = r#"{
        "formatVersion": 1,
        "topics": [{ "name": "t" }],
        "actors": [
            { "name": "producer", "type": "producer" },
            { "name": "consumer", "type": "consumer", "topics": ["t"], "groupId": "g", "autoCommit": false },
            { "name": "db", "type": "database" }
        ],
        "steps": [
            { "actor": "producer", "do": "send", "topic": "t" },
            { "actor": "consumer", "do": "read" },
            { "actor": "db", "do": "insert", "from": "consumer", "tables": ["rows"], "withOffsets": true },
            { "actor": "db", "do": "delete", "table": "offsets" },
            { "actor": "consumer", "do": "stop" },
            { "actor": "consumer", "do": "restart" },
            { "actor": "consumer", "do": "read", "offsetsFrom": "db" }
        ],
        "outcome": { "deliveries": { "measure": "deliveries", "actor": "consumer" } }
    }"#;
    let run = Scenario::from_json(scenario).unwrap().run().unwrap();
    assert_eq!(run.outcome["deliveries"], Measured::Number(2));
}

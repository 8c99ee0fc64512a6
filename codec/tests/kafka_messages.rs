//! The typed structs against messages that Kafka's own classes wrote.
#![allow(clippy::unwrap_used)]

use kafka_xray_codec::{
    AnyRequest, AnyResponse, Body, Bytes, Limits, Message, Request, Response, Value, messages,
    schema::{self, Api},
    wire::Reader,
};
use std::collections::BTreeSet;

struct Sample {
    name: String,
    version: i16,
    bytes: Bytes,
}

/// `node tests/kafka/record/messages.mjs` remakes the file.
fn samples(kind: &str) -> Vec<Sample> {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/fixtures/messages/frames.txt"
    );
    let text = std::fs::read_to_string(path).unwrap();
    let samples: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix(kind))
        .map(parse)
        .collect();
    assert!(!samples.is_empty());
    samples
}

fn parse(line: &str) -> Sample {
    let words: Vec<_> = line.split_whitespace().collect();
    let hex = words.get(2).copied().unwrap_or_default();
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    Sample {
        name: words[0].into(),
        version: words[1].parse().unwrap(),
        bytes: (0..hex.len()).step_by(2).map(byte).collect(),
    }
}

#[test]
fn every_request_encodes_back_to_kafkas_bytes() {
    for Sample {
        name,
        version,
        bytes,
    } in samples("request")
    {
        let request = Request::<AnyRequest>::decode(&bytes)
            .unwrap_or_else(|error| panic!("{name} v{version}: {error}"));
        assert_eq!(
            format!("{}Request", request.body.api_key().name().unwrap()),
            name
        );
        assert_eq!(request.api_version, version, "{name}");
        assert_eq!(request.encode().unwrap(), bytes, "{name} v{version}");
    }
}

#[test]
fn every_response_encodes_back_to_kafkas_bytes() {
    for Sample {
        name,
        version,
        bytes,
    } in samples("response")
    {
        let api = Api::all()
            .iter()
            .find(|api| api.response.name == name)
            .unwrap();
        let response = Response::<AnyResponse>::decode_any(&bytes, api.key, version)
            .unwrap_or_else(|error| panic!("{name} v{version}: {error}"));
        assert_eq!(response.api_version, version, "{name}");
        assert_eq!(response.encode().unwrap(), bytes, "{name} v{version}");
    }
}

#[test]
fn the_schemas_have_exactly_kafkas_messages_and_versions() {
    let recorded = ["request", "response", "stored"]
        .into_iter()
        .flat_map(samples);
    let recorded: BTreeSet<_> = recorded
        .map(|sample| (sample.name, sample.version))
        .collect();
    let known: BTreeSet<_> = schema::Message::all()
        .flat_map(|message| {
            (message.versions.min()..=message.versions.max())
                .map(|version| (message.name.to_owned(), version))
        })
        .collect();
    let unmatched: Vec<_> = known.symmetric_difference(&recorded).collect();
    assert!(unmatched.is_empty(), "{unmatched:?}");
}

#[test]
fn every_stored_format_reads_to_its_last_byte() {
    for Sample {
        name,
        version,
        bytes,
    } in samples("stored")
    {
        let mut reader = Reader::new(&bytes);
        let schema = schema::Message::from_name(&name).unwrap();
        Value::read(&mut reader, schema, version, &Limits::DEFAULT)
            .unwrap_or_else(|error| panic!("{name} v{version}: {error}"));
        assert!(reader.rest().is_empty(), "{name} v{version}");
    }
}

#[test]
fn typed_stored_formats_encode_back_to_kafkas_bytes() {
    fn check<M: Message>(samples: &[Sample]) {
        let own: Vec<_> = samples
            .iter()
            .filter(|sample| sample.name == M::SCHEMA.name)
            .collect();
        assert!(!own.is_empty(), "{}", M::SCHEMA.name);
        for Sample {
            name,
            version,
            bytes,
        } in own
        {
            let encoded = M::decode(bytes, *version).and_then(|message| message.encode(*version));
            assert_eq!(encoded.unwrap(), *bytes, "{name} v{version}");
        }
    }
    let samples = samples("stored");
    check::<messages::AbortedTxn>(&samples);
    check::<messages::ConsumerGroupMemberMetadataValue>(&samples);
    check::<messages::ConsumerProtocolAssignment>(&samples);
    check::<messages::ConsumerProtocolSubscription>(&samples);
    check::<messages::GroupMetadataValue>(&samples);
    check::<messages::OffsetCommitKey>(&samples);
    check::<messages::OffsetCommitValue>(&samples);
    check::<messages::ProducerSnapshot>(&samples);
    check::<messages::TransactionLogKey>(&samples);
    check::<messages::TransactionLogValue>(&samples);
    check::<messages::VotersRecord>(&samples);
}

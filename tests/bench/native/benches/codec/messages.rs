//! Typed message bodies, both ways.

use bytes::{Bytes, BytesMut};
use criterion::Criterion;
use kafka_xray_codec::Message;
use kafka_xray_codec::messages::{
    InitProducerIdRequest, ListTransactionsResponse, MetadataResponse,
    list_transactions_response::TransactionState,
    metadata_response::{MetadataResponsePartition, MetadataResponseTopic},
};
use std::hint::black_box;

/// Times one crate both ways, once it has shown that it gives back the bytes it was given.
fn compare<'a, T>(
    criterion: &mut Criterion,
    [label, name]: [&str; 2],
    body: &'a Bytes,
    decode: impl Fn(&'a Bytes) -> T,
    encode: impl Fn(&T) -> Bytes,
) {
    let message = decode(body);
    assert_eq!(&encode(&message), body, "{name}");
    (criterion.benchmark_group(format!("Decode {label}")))
        .bench_function(name, |bencher| bencher.iter(|| decode(black_box(body))));
    (criterion.benchmark_group(format!("Encode {label}")))
        .bench_function(name, |bencher| bencher.iter(|| encode(black_box(&message))));
}

/// Every side gets a buffer of the right size for free.
fn written(body: &Bytes, write: impl FnOnce(&mut BytesMut)) -> Bytes {
    let mut out = BytesMut::with_capacity(body.len());
    write(&mut out);
    out.freeze()
}

macro_rules! compare_crates {
    ($criterion:expr, $label:expr, $module:ident::$name:ident, $version:expr, $message:expr) => {{
        use kafka_protocol::protocol::{Decodable, Encodable};
        use krabka_protocol::{DecodeBorrow, Encode};
        let body = Bytes::from($message.encode($version).unwrap());
        compare(
            $criterion,
            [$label, "kafka-xray"],
            &body,
            |body| $name::decode(body, $version).unwrap(),
            |message| {
                let mut out = Vec::with_capacity(body.len());
                message.encode_into(&mut out, $version).unwrap();
                out.into()
            },
        );
        compare(
            $criterion,
            [$label, "kafka-protocol"],
            &body,
            |body| kafka_protocol::messages::$name::decode(&mut body.clone(), $version).unwrap(),
            |message| {
                written(&body, |out| {
                    Encodable::encode(message, out, $version).unwrap()
                })
            },
        );
        compare(
            $criterion,
            [$label, "kafka-wire-codec"],
            &body,
            |body| {
                kafka_wire_codec::generated::$module::$name::decode($version, &mut body.clone())
                    .unwrap()
            },
            |message| written(&body, |out| message.encode($version, out).unwrap()),
        );
        compare(
            $criterion,
            [$label, "krabka-protocol"],
            &body,
            |body| {
                krabka_protocol::borrowed::$module::$name::decode_borrow(&mut &body[..], $version)
                    .unwrap()
            },
            |message| written(&body, |out| Encode::encode(message, out, $version).unwrap()),
        );
    }};
}

pub fn run(criterion: &mut Criterion) {
    let request = InitProducerIdRequest {
        transactional_id: Some("orders-eu-7".into()),
        transaction_timeout_ms: 60_000,
        ..Default::default()
    };
    compare_crates!(
        criterion,
        "InitProducerId",
        init_producer_id_request::InitProducerIdRequest,
        4,
        request
    );
    compare_crates!(
        criterion,
        "ListTransactions of 1000",
        list_transactions_response::ListTransactionsResponse,
        1,
        transactions()
    );
    compare_crates!(
        criterion,
        "Metadata of 1000",
        metadata_response::MetadataResponse,
        12,
        metadata()
    );
}

fn transactions() -> ListTransactionsResponse {
    let state = |producer_id| TransactionState {
        transactional_id: format!("orders-service-{producer_id}").into(),
        producer_id,
        transaction_state: "Ongoing".into(),
        ..Default::default()
    };
    ListTransactionsResponse {
        transaction_states: (0..1000).map(state).collect(),
        ..Default::default()
    }
}

fn metadata() -> MetadataResponse {
    let partition = |partition_index| MetadataResponsePartition {
        partition_index,
        replica_nodes: vec![0, 1, 2],
        isr_nodes: vec![0, 1, 2],
        ..Default::default()
    };
    let topic = |index| MetadataResponseTopic {
        name: Some(format!("topic-{index}").into()),
        partitions: (0..10).map(partition).collect(),
        ..Default::default()
    };
    MetadataResponse {
        topics: (0..100).map(topic).collect(),
        ..Default::default()
    }
}

//! Uncompressed batches of 100 records. All sides check the CRC. kafka-wire-codec has no batch codec.

use bytes::{Bytes, BytesMut};
use criterion::Criterion;
use kafka_protocol::records::{
    Compression, RecordBatchDecoder, RecordBatchEncoder, RecordEncodeOptions,
};
use kafka_xray_codec::records::{BatchBuilder, BatchOptions, Batches, Header, NewRecord};
use kafka_xray_codec::{Limits, crc};
use krabka_protocol::{DecodeBorrow, records as krabka};
use std::hint::black_box;

const HEADERS: &[Header<'_>] = &[
    Header {
        key: b"trace-id",
        value: Some(b"5f3a09c1"),
    },
    Header {
        key: b"source",
        value: Some(b"checkout"),
    },
];

pub fn run(criterion: &mut Criterion) {
    for (label, size) in [("100 B", 100), ("1 KB", 1000)] {
        let value =
            |index| format!(r#"{{"id":{index},"state":"paid"}}"#).repeat(size)[..size].to_owned();
        let texts: Vec<_> = (0..100)
            .map(|index| (format!("key-{index:06}"), value(index)))
            .collect();
        let records: Vec<_> = (1_700_000_000_000..)
            .zip(&texts)
            .map(|(timestamp, (key, value))| NewRecord {
                offset: None,
                timestamp,
                key: Some(key.as_bytes()),
                value: Some(value.as_bytes()),
                headers: HEADERS,
            })
            .collect();
        let batch = Bytes::from(encode(&records, Vec::new()));
        compare_decoding(
            criterion,
            label,
            &batch.repeat(1_000_000 / batch.len()).into(),
        );
        compare_encoding(criterion, label, &records, &batch);
    }
}

/// Every side looks at each value and header, as the peers build them all.
fn compare_decoding(criterion: &mut Criterion, label: &str, input: &Bytes) {
    let sides: [(&str, fn(&Bytes) -> usize); 3] = [
        ("kafka-xray", decode),
        ("kafka-protocol", decode_kafka_protocol),
        ("krabka-protocol", decode_krabka),
    ];
    let mut group = criterion.benchmark_group(format!("Decode 1 MB, {label}"));
    for (name, side) in sides {
        assert_eq!(side(input), decode(input), "{name}");
        group.bench_function(name, |bencher| bencher.iter(|| side(black_box(input))));
    }
    let mut copy = input.to_vec();
    group.bench_function("memcpy", |bencher| {
        bencher.iter(|| black_box(&mut copy).copy_from_slice(input))
    });
    group.bench_function("CRC only", |bencher| {
        bencher.iter(|| crc::crc32c(black_box(input)))
    });
    group.bench_function("portable CRC only", |bencher| {
        bencher.iter(|| crc::portable_crc32c(black_box(input)))
    });
}

fn weigh(value: Option<&[u8]>) -> usize {
    value.map_or(0, |value| value.len() + usize::from(value[0]))
}

fn decode(input: &Bytes) -> usize {
    let (mut sum, mut scratch) = (0, Vec::new());
    for batch in Batches::new(input) {
        let batch = batch.unwrap();
        batch.verify_crc().unwrap();
        for record in batch.records(&mut scratch, &Limits::DEFAULT).unwrap() {
            let record = record.unwrap();
            sum += weigh(record.value)
                + record
                    .headers
                    .map(|header| weigh(header.value))
                    .sum::<usize>();
        }
    }
    sum
}

fn decode_kafka_protocol(input: &Bytes) -> usize {
    let (mut sum, mut rest) = (0, input.clone());
    while !rest.is_empty() {
        for record in RecordBatchDecoder::decode(&mut rest).unwrap().records {
            sum += weigh(record.value.as_deref());
            sum += record
                .headers
                .values()
                .map(|value| weigh(value.as_deref()))
                .sum::<usize>();
        }
    }
    sum
}

fn decode_krabka(input: &Bytes) -> usize {
    let (mut sum, mut rest) = (0, &input[..]);
    while !rest.is_empty() {
        for record in &krabka::RecordBatchBorrowed::decode_borrow(&mut rest, 0).unwrap() {
            let record = record.unwrap();
            sum += weigh(record.value)
                + record
                    .headers
                    .iter()
                    .map(|header| weigh(header.value))
                    .sum::<usize>();
        }
    }
    sum
}

fn encode(records: &[NewRecord<'_>], buffer: Vec<u8>) -> Vec<u8> {
    let options = BatchOptions {
        base_sequence: 0,
        ..Default::default()
    };
    let mut builder = BatchBuilder::with_buffer(options, buffer);
    for record in records {
        builder.push(*record).unwrap();
    }
    builder.finish().unwrap()
}

/// Every side writes into a buffer that it reuses.
fn compare_encoding(
    criterion: &mut Criterion,
    label: &str,
    records: &[NewRecord<'_>],
    batch: &Bytes,
) {
    let mut group = criterion.benchmark_group(format!("Encode one batch, {label}"));
    let mut buffer = Vec::new();
    group.bench_function("kafka-xray", |bencher| {
        bencher.iter(|| buffer = encode(black_box(records), std::mem::take(&mut buffer)))
    });

    let mut out = BytesMut::new();
    let mut compare = |name: &str, write: &dyn Fn(&mut BytesMut)| {
        let mut rewrite = |check: bool| {
            out.clear();
            write(&mut out);
            assert!(!check || out == batch, "{name}");
        };
        rewrite(true);
        group.bench_function(name, |bencher| bencher.iter(|| rewrite(false)));
    };
    let theirs = RecordBatchDecoder::decode(&mut batch.clone())
        .unwrap()
        .records;
    let options = RecordEncodeOptions {
        version: 2,
        compression: Compression::None,
    };
    compare("kafka-protocol", &|out| {
        RecordBatchEncoder::encode(out, &theirs, &options).unwrap()
    });
    let theirs = krabka::RecordBatch::decode_batch(&mut batch.clone()).unwrap();
    compare("krabka-protocol", &|out| theirs.encode_batch(out).unwrap());
}

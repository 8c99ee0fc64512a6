//! The rules of the three record formats, on bytes laid out by hand from Kafka's documentation.
#![allow(clippy::unwrap_used)]

use kafka_xray_codec::records::{
    self, Batch, BatchBuilder, BatchOptions, Batches, Compression, ControlType, End, Header,
    Marker, NewRecord,
};
use kafka_xray_codec::{ErrorKind, Limits, Result, crc};

/// One bit at a time, straight from the definition.
fn plain_crc(polynomial: u32, crc: u32, byte: u8) -> u32 {
    (0..8).fold(crc ^ u32::from(byte), |crc, _| {
        (crc >> 1) ^ ((crc & 1) * polynomial)
    })
}

fn checksum(polynomial: u32, bytes: &[u8]) -> [u8; 4] {
    (!bytes
        .iter()
        .fold(!0, |crc, &byte| plain_crc(polynomial, crc, byte)))
    .to_be_bytes()
}

const CASTAGNOLI: u32 = 0x82f6_3b78;
const IEEE: u32 = 0xedb8_8320;

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// A magic 2 batch from producer 7 at offsets 40 to 42, whose last sequence has wrapped.
fn batch(attributes: u8, count: i32, records: &[u8]) -> Vec<u8> {
    let covered = [
        &[0, attributes][..],
        &2i32.to_be_bytes(),           // last offset delta
        &1000i64.to_be_bytes(),        // base timestamp
        &5000i64.to_be_bytes(),        // max timestamp
        &7i64.to_be_bytes(),           // producer id
        &1i16.to_be_bytes(),           // producer epoch
        &(i32::MAX - 1).to_be_bytes(), // base sequence
        &count.to_be_bytes(),
        records,
    ]
    .concat();
    let epoch_and_magic = [0, 0, 0, 3, 2];
    let body = [
        &epoch_and_magic[..],
        &checksum(CASTAGNOLI, &covered),
        &covered,
    ]
    .concat();
    [40i64.to_be_bytes().to_vec(), sized(&body)].concat()
}

#[rustfmt::skip]
const RECORD: [u8; 15] = [
    28, 0,          // length 14, attributes
    1, 4,           // timestamp delta -1, offset delta 2
    1, 2, b'v',     // null key, value
    4,              // two headers
    2, b'h', 1,     // one null
    2, b'h', 2, b'x',
];

fn message(magic: u8, offset: i64, attributes: u8, timestamp: i64, value: &[u8]) -> Vec<u8> {
    let timestamp = &timestamp.to_be_bytes()[..8 * usize::from(magic)];
    let covered = [&[magic, attributes], timestamp, &[0xff; 4], &sized(value)].concat();
    [
        offset.to_be_bytes().to_vec(),
        sized(&[&checksum(IEEE, &covered), &covered[..]].concat()),
    ]
    .concat()
}

/// A snappy wrapper, whose one block is a single literal.
fn wrapper(magic: u8, offset: i64, attributes: u8, inner: &[Vec<u8>]) -> Vec<u8> {
    let inner = inner.concat();
    let block = match u8::try_from(inner.len()).unwrap() {
        0 => vec![0],
        length => [&[length, 60 << 2, length - 1], &inner[..]].concat(),
    };
    message(magic, offset, attributes | 2, 9000, &block)
}

/// Each record's offset and timestamp.
fn read(bytes: &[u8]) -> Result<Vec<(i64, i64)>> {
    let (mut found, mut scratch) = (Vec::new(), Vec::new());
    for batch in Batches::new(bytes) {
        for record in batch?.records(&mut scratch, &Limits::DEFAULT)? {
            found.push(record.map(|record| (record.offset, record.timestamp))?);
        }
    }
    Ok(found)
}

#[test]
fn the_folded_crcs_equal_the_plain_ones_at_every_length() {
    let noise: Vec<u8> = (0..50_000u32)
        .map(|index| (index.pow(2).wrapping_mul(2654435761) >> 24) as u8)
        .collect();
    assert_eq!(crc::crc32c(b"123456789"), 0xe306_9283);
    assert_eq!(crc::crc32(b"123456789"), 0xcbf4_3926);
    let (mut castagnoli, mut ieee) = (!0, !0);
    for (length, &byte) in noise.iter().enumerate() {
        // The wasm build is checked at every length; here an unoptimised one would take too long.
        if length < 1500 || length % 331 == 0 {
            assert_eq!(
                crc::portable_crc32c(&noise[..length]),
                !castagnoli,
                "{length}"
            );
            assert_eq!(crc::crc32(&noise[..length]), !ieee, "{length}");
        }
        (castagnoli, ieee) = (
            plain_crc(CASTAGNOLI, castagnoli, byte),
            plain_crc(IEEE, ieee, byte),
        );
    }
}

#[test]
fn a_compacted_batch_reads_and_builds_as_the_same_bytes() {
    let bytes = batch(0x10, 1, &RECORD);
    let view = Batch::parse(&bytes).unwrap();
    view.verify_crc().unwrap();
    assert_eq!(
        (view.base_offset(), view.next_offset(), view.last_sequence()),
        (40, 43, 0)
    );
    let mut scratch = Vec::new();
    let record = view
        .records(&mut scratch, &Limits::DEFAULT)
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(
        (record.offset, record.timestamp, record.range()),
        (42, 999, 61..76)
    );
    assert_eq!((record.key, record.value), (None, Some(&b"v"[..])));
    let headers = [None, Some(&b"x"[..])].map(|value| Header { key: b"h", value });
    assert!(record.headers.eq(headers));

    let mut builder = BatchBuilder::new(view.options().unwrap());
    builder.push_record(&record).unwrap();
    assert_eq!(builder.finish().unwrap(), bytes);
}

#[test]
fn keys_of_every_length_are_written_whole() {
    let text: Vec<u8> = (0..70).collect();
    let mut builder = BatchBuilder::new(BatchOptions::default());
    for length in 0..70 {
        builder
            .push(NewRecord {
                key: Some(&text[..length]),
                ..Default::default()
            })
            .unwrap();
    }
    let (bytes, mut scratch) = (builder.finish().unwrap(), Vec::new());
    let records = Batch::parse(&bytes)
        .unwrap()
        .records(&mut scratch, &Limits::DEFAULT)
        .unwrap();
    assert!(
        records
            .map(|record| record.unwrap().key.unwrap())
            .eq((0..70).map(|length| &text[..length]))
    );
}

#[test]
fn nothing_of_a_reused_buffer_shows() {
    // Length, attributes, two deltas, a null key, the value and no headers.
    let expected = [14, 0, 0, 0, 1, 2, b'v', 0];
    let build = |buffer| {
        let mut builder = BatchBuilder::with_buffer(BatchOptions::default(), buffer);
        let record = NewRecord {
            value: Some(b"v"),
            ..Default::default()
        };
        builder.push(record).unwrap();
        builder.finish().unwrap()
    };
    let fresh = build(Vec::new());
    assert_eq!(fresh[61..], expected);
    for length in 0..100 {
        assert_eq!(build(vec![0xff; length]), fresh);
    }
}

#[test]
fn a_batch_with_a_bad_crc_stays_viewable() {
    let mut bytes = batch(0, 1, &RECORD);
    bytes[67] = b'w';
    assert_eq!(
        Batch::parse(&bytes)
            .unwrap()
            .verify_crc()
            .unwrap_err()
            .kind(),
        ErrorKind::BadChecksum
    );
    assert_eq!(read(&bytes).unwrap(), [(42, 999)]);
}

#[test]
fn the_broker_restamps_a_batch_in_place() {
    let mut bytes = batch(0, 1, &RECORD);
    records::set_base_offset(&mut bytes, 100).unwrap();
    records::set_partition_leader_epoch(&mut bytes, 9).unwrap();
    records::set_log_append_time(&mut bytes, 7000).unwrap();
    let view = Batch::parse(&bytes).unwrap();
    view.verify_crc().unwrap();
    assert_eq!(
        (view.partition_leader_epoch(), read(&bytes).unwrap()),
        (9, vec![(102, 7000)])
    );
    assert!(records::set_base_offset(&mut message(1, 0, 0, 0, b""), 1).is_err());
}

#[test]
fn iteration_says_why_it_ended() {
    let whole = batch(0, 1, &RECORD);
    let ending = |tail: &[u8]| {
        let bytes = [&whole, tail].concat();
        let mut batches = Batches::new(&bytes);
        assert_eq!(batches.by_ref().flatten().count(), 1);
        assert_eq!(batches.position(), whole.len());
        batches.end()
    };
    assert_eq!(ending(&[]), Some(End::Complete));
    assert_eq!(ending(&whole[..5]), Some(End::PartialBatch { missing: 7 }));
    assert_eq!(ending(&whole[..70]), Some(End::PartialBatch { missing: 6 }));
    assert_eq!(ending(&[0; 12]), Some(End::ZeroTail));
    assert_eq!(ending(&[[0; 12], [1; 12]].concat()), None);
}

#[test]
fn each_fault_names_its_byte_and_field() {
    let with = |at: usize, bytes: &[u8]| {
        let mut record = RECORD;
        record[at..at + bytes.len()].copy_from_slice(bytes);
        batch(0, 1, &record)
    };
    let cases = [
        (batch(5, 1, &RECORD), 21, "attributes"),
        (batch(0, -1, &RECORD), 57, "recordCount"),
        (batch(0, i32::MAX, &RECORD), 57, "recordCount"),
        (batch(0, 2, &RECORD), 76, "records"),
        (batch(0, 0, &RECORD), 61, "records"),
        (batch(1, 1, &RECORD), 61, "records"),
        (with(0, &[30]), 61, "records[0].length"),
        (with(0, &[2]), 63, "records[0].timestampDelta"),
        (with(3, &[0x80; 5]), 64, "records[0].offsetDelta"),
        (with(5, &[100]), 66, "records[0].valueLength"),
        (with(7, &[1]), 68, "records[0].headerCount"),
        (with(7, &[2]), 72, "records[0]"),
        (with(11, &[1]), 72, "records[0].headers[1].headerKeyLength"),
    ];
    for (bytes, offset, path) in cases {
        let error = read(&bytes).unwrap_err();
        assert_eq!(
            (error.kind(), error.offset(), error.path()),
            (ErrorKind::Malformed, Some(offset), Some(path)),
            "{error}"
        );
    }
}

#[test]
fn a_marker_has_its_type_in_the_key_and_the_epoch_in_the_value() {
    let marker = Marker {
        kind: ControlType::COMMIT,
        producer_id: 7,
        producer_epoch: 1,
        coordinator_epoch: 5,
        timestamp: 1000,
        offset: 40,
        partition_leader_epoch: 3,
    };
    let bytes = marker.encode().unwrap();
    assert_eq!(bytes[21..23], [0, 0x30]);
    assert_eq!(
        bytes[61..],
        [32, 0, 0, 0, 8, 0, 0, 0, 1, 12, 0, 0, 0, 0, 0, 5, 0]
    );
    let control = |bytes: &[u8]| Batch::parse(bytes).unwrap().control(&Limits::DEFAULT);
    assert_eq!(control(&bytes).unwrap().unwrap().coordinator_epoch, Some(5));
    assert_eq!(control(&batch(0x30, 0, &[])), Ok(None));
    assert_eq!(
        control(&batch(0x30, 1, &RECORD)).unwrap_err().path(),
        Some("records[0].key")
    );
}

#[test]
fn old_formats_mix_and_wrappers_place_their_messages() {
    let pair = |magic, first: i64| {
        [
            message(magic, first, 0, 10, b"a"),
            message(magic, first + 2, 0, 20, b"b"),
        ]
    };
    let segment = [
        message(0, 1, 0, 0, b"v"),
        message(1, 2, 0, 30, b"v"),
        batch(0, 1, &RECORD),
    ]
    .concat();
    assert_eq!(read(&segment).unwrap(), [(1, -1), (2, 30), (42, 999)]);
    assert!(Batches::new(&segment).all(|batch| batch.unwrap().verify_crc().is_ok()));
    assert_eq!(
        read(&wrapper(0, 7, 0, &pair(0, 5))).unwrap(),
        [(5, -1), (7, -1)]
    );
    assert_eq!(
        read(&wrapper(1, 7, 0, &pair(1, 0))).unwrap(),
        [(5, 10), (7, 20)]
    );
    assert_eq!(
        read(&wrapper(1, 0, 0, &pair(1, 0))).unwrap(),
        [(0, 10), (2, 20)]
    );
    assert_eq!(
        read(&wrapper(1, 7, 8, &pair(1, 0))).unwrap(),
        [(5, 9000), (7, 9000)]
    );

    let nested = wrapper(1, 0, 0, &pair(1, 0)[..1]);
    let invalid = [
        wrapper(1, 1, 0, &pair(1, 0)),
        wrapper(1, 7, 0, &[]),
        wrapper(1, 0, 0, &[nested]),
        message(1, 0, 4, 0, b"zstd"),
    ];
    for bytes in invalid {
        assert_eq!(read(&bytes).unwrap_err().kind(), ErrorKind::Malformed);
    }
}

#[test]
fn no_change_to_one_byte_panics() {
    let mut compressed = BatchBuilder::new(BatchOptions {
        compression: Compression::Lz4,
        ..Default::default()
    });
    compressed.push(NewRecord::default()).unwrap();
    let inner = [message(1, 0, 0, 10, b"a"), message(1, 1, 0, 20, b"b")];
    for intact in [
        batch(0, 1, &RECORD),
        wrapper(1, 7, 0, &inner),
        message(0, 1, 0, 0, b"v"),
        compressed.finish().unwrap(),
    ] {
        for at in 0..intact.len() {
            for byte in [0, 1, 2, 3, 0x20, 0x7f, 0x80, 0xff] {
                let mut bytes = intact.clone();
                bytes[at] = byte;
                if let Err(error) = read(&bytes) {
                    assert!(
                        error.offset().is_some_and(|offset| offset <= bytes.len()),
                        "{error}"
                    );
                }
            }
        }
    }
}

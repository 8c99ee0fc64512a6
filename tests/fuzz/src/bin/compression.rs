//! Input: a codec's id, then compressed bytes. With 8 added to the id, bytes to compress.
#![no_main]

use kafka_xray_codec::records::{
    Batch, BatchBuilder, BatchOptions, Compression, HEADER_SIZE, NewRecord, SIZE_PREFIX,
};
use kafka_xray_fuzz::limits;
use std::io::Read;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [id, bytes @ ..] = data else { return };
    match Compression::from_id(id & 7) {
        Some(codec) if id & 8 == 0 => decompress(codec, bytes),
        // Repeating the bytes crosses the codecs' block boundaries.
        Some(codec) => round_trip(codec, &bytes.repeat(1 + usize::from(id >> 4) * 3)),
        None => {}
    }
});

/// The codecs are private, so they are reached through a batch that counts no records.
fn decompress(codec: Compression, payload: &[u8]) {
    let mut bytes = vec![0; HEADER_SIZE];
    let length = (HEADER_SIZE - SIZE_PREFIX + payload.len()) as u32;
    bytes[8..12].copy_from_slice(&length.to_be_bytes());
    (bytes[16], bytes[22]) = (2, codec.id());
    bytes.extend(payload);
    let mut scratch = Vec::new();
    let batch = Batch::parse(&bytes).expect("the header is sound");
    let Ok(records) = batch.records(&mut scratch, &limits()) else {
        return;
    };
    assert!(records.buffer().len() <= limits().max_batch_bytes);
    let mut expected = Vec::new();
    if codec == Compression::Gzip
        && (flate2::read::MultiGzDecoder::new(payload).read_to_end(&mut expected)).is_ok()
    {
        assert_eq!(records.buffer(), expected);
    }
}

fn round_trip(compression: Compression, value: &[u8]) {
    let mut builder = BatchBuilder::new(BatchOptions {
        compression,
        ..Default::default()
    });
    let record = NewRecord {
        value: Some(value),
        ..Default::default()
    };
    builder.push(record).unwrap();
    let (bytes, mut scratch) = (builder.finish().unwrap(), Vec::new());
    let batch = Batch::parse(&bytes).unwrap();
    let mut records = batch.records(&mut scratch, &Default::default()).unwrap();
    assert_eq!(records.next().unwrap().unwrap().value, Some(value));
}

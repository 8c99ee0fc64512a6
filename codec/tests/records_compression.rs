//! Every codec gives back what it was given, and stops at the limit.
#![allow(clippy::unwrap_used)]

use kafka_xray_codec::records::{Batch, BatchBuilder, BatchOptions, Compression, NewRecord};
use kafka_xray_codec::{ErrorKind, Limits, Result};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    /// Literals from an alphabet of random size, mixed with repeats of every distance and length.
    fn bytes(&mut self, length: usize) -> Vec<u8> {
        let (alphabet, repeats) = (1 << self.below(9), self.below(4));
        let mut bytes = Vec::new();
        while bytes.len() < length {
            let (run, reach) = (1 << self.below(11), 1 << self.below(18));
            let distance = 1 + self.below(reach);
            let is_repeat = distance <= bytes.len() && self.below(4) < repeats;
            for _ in 0..=self.below(run) {
                let range = 1 + self.below(alphabet);
                let literal = self.below(range) as u8;
                bytes.push(if is_repeat {
                    bytes[bytes.len() - distance]
                } else {
                    literal
                });
            }
        }
        bytes.truncate(length);
        bytes
    }
}

fn batch_of(value: &[u8], compression: Compression) -> Vec<u8> {
    let mut builder = BatchBuilder::new(BatchOptions {
        compression,
        ..Default::default()
    });
    builder
        .push(NewRecord {
            value: Some(value),
            ..Default::default()
        })
        .unwrap();
    builder.finish().unwrap()
}

fn values_of(bytes: &[u8], max_batch_bytes: usize) -> Result<Vec<u8>> {
    let mut limits = Limits::DEFAULT;
    limits.max_batch_bytes = max_batch_bytes;
    let (mut scratch, mut values) = (Vec::new(), Vec::new());
    for record in Batch::parse(bytes)?.records(&mut scratch, &limits)? {
        values.extend_from_slice(record?.value.unwrap_or_default());
    }
    Ok(values)
}

#[test]
fn values_of_every_shape_come_back() {
    let mut random = Random(1);
    let around_blocks = [32, 64, 128]
        .into_iter()
        .flat_map(|kib| kib * 1024 - 13..kib * 1024 - 9);
    for length in (0..300)
        .chain([1000, 5000, 20_000, 300_000])
        .chain(around_blocks)
    {
        let value = random.bytes(length);
        for compression in Compression::ALL {
            let decoded = values_of(&batch_of(&value, compression), 1 << 20);
            assert!(decoded.unwrap() == value, "{compression}, {length} bytes");
        }
    }
}

#[test]
fn the_limit_is_exact() {
    let value = vec![7; 200_000];
    let size = batch_of(&value, Compression::None).len() - 61;
    for compression in Compression::ALL {
        let batch = batch_of(&value, compression);
        assert!(values_of(&batch, size).is_ok(), "{compression}");
        for limit in [0, 1000, size - 1] {
            let error = values_of(&batch, limit).unwrap_err();
            assert_eq!(
                error.kind(),
                ErrorKind::LimitExceeded,
                "{compression}: {error}"
            );
        }
    }
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    let mut random = Random(2);
    for round in 0..60 {
        let value = random.bytes(20 + round * 40);
        for compression in Compression::ALL {
            let intact = batch_of(&value, compression);
            for _ in 0..60 {
                let mut batch = intact.clone();
                for _ in 0..=random.below(3) {
                    let reach = (batch.len() - 61).min(1 << random.below(12));
                    batch[61 + random.below(reach)] = random.below(256) as u8;
                }
                if let Err(error) = values_of(&batch, 1 << 16) {
                    let kinds = [ErrorKind::Malformed, ErrorKind::LimitExceeded];
                    assert!(kinds.contains(&error.kind()), "{error:?}");
                    assert!(error.offset().unwrap() <= batch.len(), "{error:?}");
                }
            }
        }
    }
}

//! Generated and damaged logs. Those of a real broker are tested through the npm package.
#![allow(clippy::unwrap_used)]

mod support;

use kafka_xray_codec::{
    Bytes,
    crc::crc32c,
    isolation::delivered_batches,
    messages::fetch_response::{AbortedTransaction, PartitionData},
};
use kafka_xray_log::{
    DumpOptions, Filter, InternalTopic, Isolation, Log, Options, Status, TransactionTracker,
    aborted_in_fetch, dump,
};
use pollster::block_on;
use std::collections::BTreeMap;
use support::{Files, Remarks, data, marker, name, open, seeded, statuses};

/// A log of interleaved producers, and what its writer knows to have become of each offset.
struct Generated {
    files: Files,
    statuses: Vec<Status>,
    /// The first offset of each transaction, and that of its marker.
    ranges: Vec<(i64, Option<i64>)>,
}

fn generate(seed: u64, batches: usize, producers: usize) -> Generated {
    let mut below = seeded(seed);
    let mut log = Generated {
        files: Vec::new(),
        statuses: Vec::new(),
        ranges: Vec::new(),
    };
    let mut writing = BTreeMap::<i64, Vec<usize>>::new();
    for number in 0..batches {
        let (offset, producer) = (log.statuses.len() as i64, below(producers) as i64 - 1);
        if number == 0 || below(batches / 3) == 0 {
            log.files.push((name(offset, "log"), Vec::new()));
        }
        let segment = &mut log.files.last_mut().unwrap().1;
        if producer >= 0 && below(3) == 0 {
            let outcome = [Status::Committed, Status::Aborted][below(2)];
            let written = writing.remove(&producer).unwrap_or_default();
            written.iter().for_each(|&at| log.statuses[at] = outcome);
            log.ranges
                .extend(written.first().map(|&first| (first as i64, Some(offset))));
            log.statuses.push(Status::Marker);
            segment.extend(marker(offset, producer, outcome));
            continue;
        }
        let count = 1 + below(9);
        segment.extend(data(offset, producer, count));
        log.statuses.extend(
            [if producer < 0 {
                Status::Plain
            } else {
                Status::Open
            }]
            .repeat(count),
        );
        if producer >= 0 {
            writing
                .entry(producer)
                .or_default()
                .extend(offset as usize..log.statuses.len());
        }
    }
    log.ranges
        .extend(writing.values().map(|written| (written[0] as i64, None)));
    log
}

#[test]
fn every_offset_gets_the_status_that_its_writer_gave_it() {
    // The larger logs span several blocks, and several pages of transactions.
    for (seed, batches, producers) in [(1, 60, 4), (2, 300, 2), (3, 9000, 6), (4, 9000, 900)] {
        let log = generate(seed, batches, producers);
        let partition = open(&log.files, &Options::default());
        let expected: Vec<_> = (0..).zip(log.statuses.iter().copied()).collect();
        assert_eq!(
            statuses(&partition, &log.files, &Filter::default()),
            expected
        );

        let mut tail = Filter::default();
        tail.from_offset = Some(expected.len() as i64 - 100);
        assert_eq!(
            statuses(&partition, &log.files, &tail),
            expected[expected.len() - 100..]
        );

        let listed = partition.transactions(&Filter::default());
        let mut ranges: Vec<_> = listed
            .map(|it| {
                (
                    it.first_offset,
                    (it.status != Status::Open).then_some(it.last_offset),
                )
            })
            .collect();
        let mut written = log.ranges;
        ranges.sort_unstable();
        written.sort_unstable();
        assert_eq!(ranges, written);
    }
}

#[test]
fn views_follow_the_log_start_and_the_high_watermark() {
    let log = generate(5, 5000, 5);
    let mut below = seeded(6);
    for _ in 0..12 {
        let high = 1 + below(log.statuses.len()) as i64;
        let start = below(high as usize) as i64;
        let unstable = log
            .ranges
            .iter()
            .filter(|it| it.1.is_none_or(|marker| marker >= high));
        let stable = unstable
            .map(|it| it.0)
            .min()
            .unwrap_or(high)
            .clamp(start, high);
        let wanted = |end: i64, skipped: &[Status]| {
            (start..end)
                .filter(|&at| !skipped.contains(&log.statuses[at as usize]))
                .count()
        };

        let mut options = Options::default();
        (options.log_start_offset, options.high_watermark) = (Some(start), Some(high));
        let partition = open(&log.files, &options);
        let summary = partition.summary();
        assert_eq!(summary.last_stable_offset, stable);
        assert_eq!(
            summary.read_uncommitted.delivered.0 as usize,
            wanted(high, &[Status::Marker])
        );
        let committed = wanted(stable, &[Status::Marker, Status::Aborted]);
        assert_eq!(summary.read_committed.delivered.0 as usize, committed);
        let mut filter = Filter::default();
        filter.isolation = Some(Isolation::ReadCommitted);
        assert_eq!(statuses(&partition, &log.files, &filter).len(), committed);
    }
}

#[test]
fn a_fetch_is_told_only_of_the_aborts_that_it_can_meet() {
    let mut tracker = TransactionTracker::default();
    tracker.write(1, 0);
    tracker.write(2, 2);
    let mut index = vec![tracker.end(2, 4).unwrap()];
    tracker.write(2, 5);
    index.extend([tracker.end(1, 7).unwrap(), tracker.end(2, 8).unwrap()]);
    assert_eq!(tracker.end(2, 9), None);
    assert_eq!(
        index
            .iter()
            .map(|it| it.last_stable_offset)
            .collect::<Vec<_>>(),
        [0, 5, 9]
    );

    let told = |from, to| {
        aborted_in_fetch(&index, from, to)
            .map(|it| it.first_offset)
            .collect::<Vec<_>>()
    };
    assert_eq!(told(0, 2), [0]);
    assert_eq!(told(0, 5), [2, 0]);
    assert_eq!(told(5, 9), [0, 5]);
}

#[test]
fn a_consumer_drops_an_aborted_transaction_but_not_the_next() {
    let batches = [
        data(0, 7, 2),
        data(2, -1, 1),
        marker(3, 7, Status::Aborted),
        data(4, 7, 1),
        marker(5, 7, Status::Committed),
    ];
    let aborted = AbortedTransaction {
        producer_id: 7,
        first_offset: 0,
        ..Default::default()
    };
    let partition = PartitionData {
        aborted_transactions: Some(vec![aborted]),
        records: Some(Bytes::from(batches.concat())),
        ..Default::default()
    };
    let delivered: Vec<_> = delivered_batches(&partition)
        .map(|it| it.unwrap().base_offset())
        .collect();
    assert_eq!(delivered, [2, 4]);
}

#[test]
fn a_flipped_bit_costs_only_its_own_batch() {
    let batches = [
        data(0, -1, 2),
        data(2, 7, 2),
        data(4, -1, 2),
        data(6, -1, 2),
    ];
    let start = batches[0].len();
    // No checksum covers the leader epoch, and nothing here depends on it.
    for at in (0..batches[1].len()).filter(|at| !(12..16).contains(at)) {
        for bit in [0x02, 0x10, 0x80] {
            let mut bytes = batches.concat();
            bytes[start + at] ^= bit;
            let files = vec![(name(0, "log"), bytes)];
            let partition = open(&files, &Options::default());
            let summary = partition.summary();
            let damage: Vec<_> = summary
                .damage
                .iter()
                .map(|it| (it.position.0 as usize, it.size.0 as usize))
                .collect();
            assert_eq!(damage, [(start, batches[1].len())], "byte {at}, bit {bit}");
            assert_eq!(
                (summary.records.plain.0, summary.uncertain_from),
                (6, Some(2))
            );
        }
    }
}

#[test]
fn a_copy_cut_anywhere_is_no_damage() {
    let (first, second) = (data(0, -1, 2), data(2, 7, 3));
    for kept in 1..second.len() {
        for zeros in [0, 4096] {
            // With fewer bytes missing, zeros in their place cannot be told from damage.
            if zeros > 0 && kept > second.len() - 16 {
                continue;
            }
            let bytes = [&first[..], &second[..kept], &vec![0; zeros]].concat();
            let partition = open(&vec![(name(0, "log"), bytes)], &Options::default());
            let summary = partition.summary();
            assert_eq!(
                (
                    summary.damage.len(),
                    summary.notices.len(),
                    summary.log_end_offset
                ),
                (0, 1, 2),
                "{kept} {zeros}"
            );
        }
    }
}

fn recorded(pattern: &str) -> Files {
    let root =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/log/recorded");
    let mut paths = Vec::new();
    for entry in root.read_dir().unwrap().map(|it| it.unwrap().path()) {
        match entry.read_dir() {
            Ok(files) => paths.extend(files.map(|it| it.unwrap().path())),
            Err(_) => paths.push(entry),
        }
    }
    paths.sort();
    let files = paths.iter().map(|it| {
        (
            it.to_string_lossy().replace('\\', "/"),
            std::fs::read(it).unwrap(),
        )
    });
    files.filter(|it| it.0.contains(pattern)).collect()
}

/// Makes the checksums right again, so that mutations reach the code behind them.
fn reseal(segment: &mut [u8]) -> Option<()> {
    let length = u32::from_be_bytes(*segment.get(8..)?.first_chunk()?) as usize;
    let (batch, rest) = segment.split_at_mut_checked(length.checked_add(12)?)?;
    let crc = crc32c(batch.get(21..)?);
    batch[17..21].copy_from_slice(&crc.to_be_bytes());
    reseal(rest)
}

fn mutate((name, bytes): &mut (String, Vec<u8>), below: &mut impl FnMut(usize) -> usize) {
    if bytes.is_empty() {
        return;
    }
    let at = below(bytes.len());
    let end = bytes.len().min(at + 1 + below(8));
    match below(6) {
        0 => bytes[at] ^= 1 << below(8),
        1 => bytes[at..end].fill([0, 0x7f, 0x80, 0xff, b'9'][below(5)]),
        2 => bytes.truncate(at),
        3 => drop(bytes.drain(at..end)),
        4 => drop(bytes.splice(at..at, *b"9223372036854775807")),
        _ => bytes.extend_from_within(at..),
    }
    if name.ends_with(".log") && below(2) == 0 {
        reseal(bytes);
    } else if name.ends_with(".snapshot") && bytes.len() > 6 {
        let crc = crc32c(&bytes[6..]);
        bytes[2..6].copy_from_slice(&crc.to_be_bytes());
    }
}

#[test]
fn closing_remarks_are_limited_over_all_files() {
    // Each entry has the timestamp 1 and the offset 1, which the empty segment lacks.
    let index = [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1].repeat(600_000);
    let files = vec![(name(0, "timeindex"), index), (name(0, "log"), Vec::new())];
    let mut options = DumpOptions::default();
    options.verify_index_only = true;
    let mut remarks = Remarks::default();
    block_on(dump(&files, &[0, 0], &options, &mut remarks)).unwrap();
    assert_eq!(remarks.0.matches("Indexed offset: 1,").count(), 1_000_000);
    assert!(remarks.0.ends_with("  and 200000 more\n"));
}

#[test]
fn mutated_directories_and_dumps_never_panic() {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(400, |it| it.parse().unwrap());
    let seeds = [
        "orders-0/",
        "balances-0/",
        "state-0/",
        "offsets-0/",
        "orders-0.dump",
        "state-0.dump",
    ]
    .map(recorded);
    let mut below = seeded(7);
    for round in 0..rounds {
        let mut files = seeds[round % seeds.len()].clone();
        for _ in 0..=below(6) {
            let index = below(files.len());
            mutate(&mut files[index], &mut below);
        }
        if below(4) == 0 {
            files.remove(below(files.len()));
        }
        let mut options = DumpOptions::default();
        options.print_data_log = true;
        options.decoder = [
            None,
            Some(InternalTopic::TransactionState),
            Some(InternalTopic::ConsumerOffsets),
        ][below(3)];
        block_on(dump(
            &files,
            &Vec::from_iter(0..files.len()),
            &options,
            &mut Remarks::default(),
        ))
        .unwrap();

        let Ok(log) = block_on(Log::open(&files, &Options::default())) else {
            continue;
        };
        for partition in &log.partitions {
            let summary = partition.summary();
            assert!(
                [
                    summary.log_start_offset,
                    summary.last_stable_offset,
                    summary.high_watermark
                ]
                .is_sorted(),
                "round {round}"
            );
            let counted = block_on(partition.count(&files, &Filter::default())).unwrap();
            assert!(
                summary.from_dump || counted == summary.records,
                "round {round}"
            );
            block_on(partition.overview(&files, 0, i64::MAX)).unwrap();
        }
    }
}

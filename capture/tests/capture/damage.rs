//! Files that are cut, damaged or something else.

use crate::packets::*;
use crate::{read, read_in_chunks, seeded};

#[test]
fn a_cut_file_gives_all_that_came_before_the_cut() {
    let packets = raw(&recorded());
    for write in [Layout::pcap, Layout::pcapng] {
        let file = write(RAW, &packets);
        for count in (1..packets.len()).step_by(97) {
            let before = write(RAW, &packets[..count]);
            for extra in [1, 15, 40] {
                let reading = read(&file[..before.len() + extra]);
                assert!(reading.essence() == read(&before).essence());
                let damage = reading.report.damage.unwrap();
                assert_eq!(
                    (damage.code, damage.offset),
                    ("TRUNCATED", Some(before.len() as f64))
                );
                assert!(damage.message.contains("cut short"), "{}", damage.message);
            }
        }
    }
}

#[test]
fn damage_gives_all_that_came_before_it() {
    let packets = raw(&recorded());
    for write in [Layout::pcap, Layout::pcapng] {
        let before = write(RAW, &packets[..400]);
        for filler in [0, 0xff, b'x'] {
            let mut file = write(RAW, &packets);
            file[before.len()..][..64].fill(filler);
            let reading = read(&file);
            assert!(reading.essence() == read(&before).essence());
            let damage = reading.report.damage.unwrap();
            assert_eq!(
                (damage.code, damage.offset),
                ("MALFORMED", Some(before.len() as f64))
            );
            assert!(
                damage.message.contains("after 400 packets"),
                "{}",
                damage.message
            );
        }
    }
}

#[test]
fn cut_or_damaged_gzip_gives_what_it_can() {
    let (file, all) = (gzip(&recorded_file()), read(&recorded_file()).essence());
    let half = read(&file[..file.len() / 2]);
    assert!(half.frames.len() > all.len() / 4 && all.starts_with(&half.essence()));
    assert_eq!(half.report.damage.unwrap().code, "TRUNCATED");

    let mut wrong_checksum = file.clone();
    wrong_checksum[file.len() - 6] ^= 1;
    let reading = read(&wrong_checksum);
    assert!(reading.essence() == all);
    assert!(
        reading
            .report
            .damage
            .unwrap()
            .message
            .contains("gzip data is damaged")
    );
}

#[test]
fn names_what_a_file_is_instead() {
    let cases: [(&[u8], &str); 6] = [
        (b"", "it is empty"),
        (
            b"12:00:00.000 IP 127.0.0.1.9092 > 127.0.0.1.50000: Flags [P.]",
            "it is text",
        ),
        (b"\x28\xb5\x2f\xfd....", "zstd"),
        (b"\0\0\0\0\0\0\0\x28\0\0\x01\0\0\0\0\0\x02", "log segment"),
        (b"\x00\x01\x02\x03\x04", "magic number"),
        (&recorded_file()[..10], "cut short"),
    ];
    for (file, expected) in cases {
        let damage = read(file).report.damage.unwrap();
        assert!(damage.message.contains(expected), "{}", damage.message);
    }
}

#[test]
fn mutated_files_never_panic_or_depend_on_chunking() {
    let packets: Vec<_> = recorded()
        .into_iter()
        .filter(|packet| packet.payload.len() < 2000)
        .collect();
    for seed in 0..300 {
        let mut draw = seeded(seed);
        let start = draw(packets.len() - 150);
        let mut part = raw(&packets[start..start + 150]);
        for _ in 0..draw(60) {
            let (_, packet) = &mut part[draw(150)];
            let at = draw(packet.len());
            packet[at] = [0, 0xff, 0x7f, draw(256) as u8][draw(4)];
        }
        let mut file = [Layout::pcap, Layout::pcapng][draw(2)](RAW, &part);
        for _ in 0..draw(3) {
            let at = draw(file.len()) >> (4 * draw(3));
            file[at] = draw(256) as u8;
        }
        let (whole, chunked) = (read(&file), read_in_chunks(&file, 1 + draw(3000)));
        assert!(whole.essence() == chunked.essence(), "seed {seed}");
        assert!(
            whole
                .frames
                .iter()
                .map(|frame| frame.bytes.len())
                .sum::<usize>()
                <= file.len()
        );
    }
}

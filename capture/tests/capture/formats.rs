//! File formats and link layers.

use crate::packets::*;
use crate::{read, read_in_chunks};
use kafka_xray_capture::NoticeKind;

#[test]
fn every_byte_of_the_recording_is_in_a_valid_frame() {
    let reading = read(&recorded_file());
    let totals = &reading.report.totals;
    assert_eq!(
        (
            totals.invalid_frames,
            totals.skipped_bytes,
            totals.missing_bytes
        ),
        (0, 0.0, 0.0)
    );
    let kafka = reading
        .report
        .connections
        .iter()
        .filter(|connection| !connection.tls);
    let clients: Vec<_> = kafka.map(|connection| connection.client.port()).collect();
    let is_kafka =
        |packet: &&Tcp| clients.contains(&packet.ports.0) || clients.contains(&packet.ports.1);
    let mut packets = recorded();
    packets.sort_by_key(|packet| (packet.ports, packet.sequence, packet.payload.len()));
    packets.dedup_by_key(|packet| (packet.ports, packet.sequence, packet.payload.len()));
    let sent: usize = packets
        .iter()
        .filter(is_kafka)
        .map(|packet| packet.payload.len())
        .sum();
    assert_eq!(
        reading
            .frames
            .iter()
            .map(|frame| frame.bytes.len())
            .sum::<usize>(),
        sent
    );
}

#[test]
fn reads_both_formats_in_both_byte_orders_and_precisions() {
    let (expected, packets) = (read(&recorded_file()), raw(&recorded()));
    let times = |frames: &[kafka_xray_capture::Frame]| {
        frames.iter().map(|frame| frame.time).collect::<Vec<_>>()
    };
    for (big_endian, nanos) in [(false, false), (false, true), (true, false), (true, true)] {
        let layout = Layout {
            big_endian,
            nanos,
            ..RAW
        };
        for file in [layout.pcap(&packets), layout.pcapng(&packets)] {
            let reading = read(&file);
            assert!(
                reading.essence() == expected.essence(),
                "big-endian {big_endian}, nanoseconds {nanos}"
            );
            assert_eq!(times(&reading.frames), times(&expected.frames));
        }
    }
}

#[test]
fn reads_joined_sections_and_joined_gzip_members_in_any_chunks() {
    let (expected, packets) = (read(&recorded_file()).essence(), raw(&recorded()));
    let (first, second) = packets.split_at(300);
    let (first, second) = (
        RAW.pcapng(first),
        Layout {
            big_endian: true,
            ..RAW
        }
        .pcapng(second),
    );
    for file in [
        [gzip(&first), gzip(&second), vec![0; 9]].concat(),
        [first, second].concat(),
    ] {
        for size in [1, 7, 5000, usize::MAX] {
            let reading = read_in_chunks(&file, size);
            assert!(
                reading.report.damage.is_none() && reading.essence() == expected,
                "chunks of {size}"
            );
        }
    }
}

#[test]
fn reads_every_link_type_over_both_ip_versions() {
    let expected = read(&recorded_file()).essence();
    let packets: Vec<_> = recorded()
        .iter()
        .flat_map(|packet| packet.split(9000))
        .collect();
    for (ip, ether_type, family) in [
        (Tcp::ipv4 as fn(&Tcp) -> _, [8, 0], 2),
        (Tcp::ipv6, [0x86, 0xdd], 30),
    ] {
        let links: [(u32, Vec<u8>, &[u8]); 8] = [
            (
                1,
                [&[0; 12][..], &ether_type].concat(),
                b"padding and checksum",
            ),
            (
                1,
                [&[0; 12][..], &[0x81, 0, 0, 7], &ether_type].concat(),
                b"",
            ),
            (
                1,
                [
                    &[0; 12][..],
                    &[0x88, 0xa8, 0, 7, 0x81, 0, 0, 8],
                    &ether_type,
                ]
                .concat(),
                b"",
            ),
            (
                113,
                [&[0, 0, 3, 4, 0, 6][..], &[0; 8], &ether_type].concat(),
                b"",
            ),
            (
                276,
                [&ether_type[..], &[0, 0, 0, 0, 0, 1, 3, 4, 0, 6], &[0; 8]].concat(),
                b"",
            ),
            (0, vec![family, 0, 0, 0], b""),
            (108, vec![0, 0, 0, family], b""),
            (101, vec![], b""),
        ];
        for (link, header, trailer) in links {
            let wrap = |packet: &Tcp| (packet.micros, [&header, &ip(packet), trailer].concat());
            let file = Layout { link, ..RAW }.pcap(&packets.iter().map(wrap).collect::<Vec<_>>());
            assert!(
                read(&file).essence() == expected,
                "link type {link}, header {header:?}"
            );
        }
    }
}

#[test]
fn reads_packets_whose_ip_length_was_left_to_the_network_card() {
    let mut packets = raw(&recorded());
    packets.iter_mut().for_each(|(_, ip)| ip[2..4].fill(0));
    assert!(read(&RAW.pcap(&packets)).essence() == read(&recorded_file()).essence());
}

#[test]
fn says_once_which_packets_it_cannot_read() {
    let packets = raw(&Script::connect(0).exchange(1).packets);
    let reading = read(&Layout { link: 127, ..RAW }.pcap(&packets));
    assert_eq!(reading.report.totals.unreadable_packets, 4);
    let [message] = reading.messages(NoticeKind::Unreadable)[..] else {
        panic!("{:?}", reading.notices)
    };
    assert!(message.contains("link type 127"), "{message}");
}

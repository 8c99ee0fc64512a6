//! Takes the recorded capture apart and writes packets, without the code under test.

use std::io::{Read, Write};

pub const FIN: u8 = 1;
pub const SYN: u8 = 2;
pub const ACK: u8 = 16;

#[derive(Clone, Default)]
pub struct Tcp {
    pub micros: u64,
    pub ports: (u16, u16),
    pub sequence: u32,
    pub acknowledged: u32,
    pub flags: u8,
    pub payload: Vec<u8>,
}

pub fn recorded_file() -> Vec<u8> {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/fixtures/capture/clients.pcap.gz"
    );
    let mut file = Vec::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap())
        .read_to_end(&mut file)
        .unwrap();
    file
}

/// tcpdump wrote little-endian records of Ethernet and IPv4.
pub fn recorded() -> Vec<Tcp> {
    let file = recorded_file();
    let (mut rest, mut packets) = (&file[24..], Vec::new());
    while !rest.is_empty() {
        let word = |at: usize| u64::from(u32::from_le_bytes(rest[at..at + 4].try_into().unwrap()));
        let (record, next) = rest.split_at(16 + word(8) as usize);
        let tcp = &record[16 + 14 + 20..];
        let number = |at: usize| u32::from_be_bytes(tcp[at..at + 4].try_into().unwrap());
        packets.push(Tcp {
            micros: word(0) * 1_000_000 + word(4),
            ports: ((number(0) >> 16) as u16, number(0) as u16),
            sequence: number(4),
            acknowledged: number(8),
            flags: tcp[13],
            payload: tcp[usize::from(tcp[12] >> 4) * 4..].to_vec(),
        });
        rest = next;
    }
    packets
}

impl Tcp {
    /// The part of this segment from `start` to `end`.
    pub fn part(&self, start: usize, end: usize) -> Self {
        let end = end.min(self.payload.len());
        Self {
            sequence: self.sequence.wrapping_add(start as u32),
            flags: if end < self.payload.len() {
                self.flags & !FIN
            } else {
                self.flags
            },
            payload: self.payload[start..end].to_vec(),
            ..*self
        }
    }

    pub fn split(&self, size: usize) -> Vec<Self> {
        (0..self.payload.len().max(1))
            .step_by(size)
            .map(|start| self.part(start, start + size))
            .collect()
    }

    fn bytes(&self) -> Vec<u8> {
        [
            &self.ports.0.to_be_bytes()[..],
            &self.ports.1.to_be_bytes(),
            &self.sequence.to_be_bytes(),
            &self.acknowledged.to_be_bytes(),
            &[8 << 4, self.flags, 0xff, 0xff, 0, 0, 0, 0],
            &[1; 12], // options
            &self.payload,
        ]
        .concat()
    }

    pub fn ipv4(&self) -> Vec<u8> {
        let tcp = self.bytes();
        let length = (20 + tcp.len() as u16).to_be_bytes();
        [
            &[0x45, 0][..],
            &length,
            &[0, 0, 0x40, 0, 64, 6, 0, 0, 127, 0, 0, 1, 127, 0, 0, 1],
            &tcp,
        ]
        .concat()
    }

    pub fn ipv6(&self) -> Vec<u8> {
        let (tcp, address) = (self.bytes(), 1u128.to_be_bytes());
        let hop_by_hop = [6, 0, 1, 4, 0, 0, 0, 0];
        let length = (8 + tcp.len() as u16).to_be_bytes();
        [
            &[0x60, 0, 0, 0][..],
            &length,
            &[0, 64],
            &address,
            &address,
            &hop_by_hop,
            &tcp,
        ]
        .concat()
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub link: u32,
    pub big_endian: bool,
    pub nanos: bool,
    pub snap_length: usize,
}

pub const RAW: Layout = Layout {
    link: 101,
    big_endian: false,
    nanos: false,
    snap_length: 262_144,
};

/// A packet's time in microseconds, and its bytes.
pub type Timed = (u64, Vec<u8>);

pub fn raw(packets: &[Tcp]) -> Vec<Timed> {
    packets
        .iter()
        .map(|packet| (packet.micros, packet.ipv4()))
        .collect()
}

pub fn file_of(packets: &[Tcp]) -> Vec<u8> {
    RAW.pcap(&raw(packets))
}

impl Layout {
    fn words(self, words: &[u32]) -> Vec<u8> {
        let order = if self.big_endian {
            u32::to_be_bytes
        } else {
            u32::to_le_bytes
        };
        words.iter().copied().flat_map(order).collect()
    }

    /// Two 16-bit fields as the word that holds them.
    fn pair(self, first: u32, second: u32) -> u32 {
        if self.big_endian {
            first << 16 | second
        } else {
            second << 16 | first
        }
    }

    pub fn pcap(self, packets: &[Timed]) -> Vec<u8> {
        let (magic, scale) = if self.nanos {
            (0xa1b2_3c4d, 1000)
        } else {
            (0xa1b2_c3d4, 1)
        };
        let mut file = self.words(&[
            magic,
            self.pair(2, 4),
            0,
            0,
            self.snap_length as u32,
            self.link,
        ]);
        for (micros, data) in packets {
            let kept = data.len().min(self.snap_length);
            let (seconds, fraction) = (
                (micros / 1_000_000) as u32,
                (micros % 1_000_000) as u32 * scale,
            );
            file.extend(self.words(&[seconds, fraction, kept as u32, data.len() as u32]));
            file.extend(&data[..kept]);
        }
        file
    }

    pub fn block(self, kind: u32, fields: &[u32], data: &[u8]) -> Vec<u8> {
        let padding = vec![0; data.len().next_multiple_of(4) - data.len()];
        let length = (12 + 4 * fields.len() + data.len() + padding.len()) as u32;
        [
            &self.words(&[kind, length]),
            &self.words(fields),
            data,
            &padding,
            &self.words(&[length]),
        ]
        .concat()
    }

    /// Packets come from the second of two interfaces, whose times count from an offset.
    pub fn pcapng(self, packets: &[Timed]) -> Vec<u8> {
        const OFFSET_SECONDS: u32 = 1000;
        let (resolution, scale) = if self.nanos { (9, 1000) } else { (6, 1) };
        let resolution = if self.big_endian {
            resolution << 24
        } else {
            resolution
        };
        let [first, second] = if self.big_endian {
            [0, OFFSET_SECONDS]
        } else {
            [OFFSET_SECONDS, 0]
        };
        let options = [
            self.pair(9, 1),
            resolution,
            self.pair(14, 8),
            first,
            second,
            0,
        ];
        let mut file = self.block(0x0a0d_0d0a, &[0x1a2b_3c4d, self.pair(1, 0), !0, !0], &[]);
        file.extend(self.block(1, &[self.pair(147, 0), 0], &[]));
        file.extend(self.block(
            1,
            &[&[self.pair(self.link, 0), 0][..], &options].concat(),
            &[],
        ));
        file.extend(self.block(0x7777, &[], b"a block of an unknown type"));
        for (micros, data) in packets {
            let ticks = (micros - u64::from(OFFSET_SECONDS) * 1_000_000) * scale;
            let kept = data.len().min(self.snap_length);
            let fields = [
                1,
                (ticks >> 32) as u32,
                ticks as u32,
                kept as u32,
                data.len() as u32,
            ];
            file.extend(self.block(6, &fields, &data[..kept]));
        }
        file
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One connection, written a segment at a time.
pub struct Script {
    pub packets: Vec<Tcp>,
    next: [u32; 2],
}

impl Script {
    pub fn connect(first_sequence: u32) -> Self {
        let mut script = Self {
            packets: Vec::new(),
            next: [first_sequence; 2],
        };
        script.send(0, SYN, &[]).send(1, SYN | ACK, &[]);
        script
    }

    /// Side 0 is the client.
    pub fn send(&mut self, side: usize, flags: u8, payload: &[u8]) -> &mut Self {
        self.packets.push(Tcp {
            micros: 1_700_000_000_000_000 + 1000 * self.packets.len() as u64,
            ports: [(50_000, 1234), (1234, 50_000)][side],
            sequence: self.next[side],
            acknowledged: self.next[1 - side],
            flags,
            payload: payload.to_vec(),
        });
        let length = payload.len() as u32 + u32::from(flags & (SYN | FIN) != 0);
        self.next[side] = self.next[side].wrapping_add(length);
        self
    }

    /// An ApiVersions v0 request and its response.
    pub fn exchange(&mut self, correlation_id: u8) -> &mut Self {
        self.send(0, ACK, &request(correlation_id))
            .send(1, ACK, &response(correlation_id))
    }
}

pub fn request(correlation_id: u8) -> Vec<u8> {
    vec![
        0,
        0,
        0,
        13,
        0,
        18,
        0,
        0,
        0,
        0,
        0,
        correlation_id,
        0,
        3,
        b'a',
        b'p',
        b'p',
    ]
}

pub fn response(correlation_id: u8) -> Vec<u8> {
    vec![0, 0, 0, 10, 0, 0, 0, correlation_id, 0, 0, 0, 0, 0, 0]
}

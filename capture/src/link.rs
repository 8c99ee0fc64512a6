//! From a captured packet, through its link and IP layers, to a TCP segment.

use crate::file::Packet;
use etherparse::{EtherType, IpNumber, LaxNetSlice, LaxSlicedPacket, LenSource, TcpSlice};
use pcap_parser::Linktype;
use std::net::{IpAddr, SocketAddr};

const MIN_TCP_HEADER: usize = 20;

pub(crate) struct Segment<'a> {
    pub(crate) source: SocketAddr,
    pub(crate) destination: SocketAddr,
    pub(crate) sequence: u32,
    pub(crate) acknowledged: Option<u32>,
    pub(crate) syn: bool,
    pub(crate) fin: bool,
    pub(crate) rst: bool,
    pub(crate) payload: &'a [u8],
    /// Payload bytes that the snap length cut off.
    pub(crate) cut: u32,
}

/// Why a packet gave no segment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unread {
    NotTcp,
    LinkType(i32),
    Fragment,
    Headers,
}

impl Unread {
    pub(crate) fn explanation(self) -> String {
        match self {
            Self::NotTcp => "it is not TCP".to_owned(),
            Self::LinkType(link) => format!(
                "link type {link} is not one of Ethernet, Linux SLL, SLL2, BSD loopback and raw IP"
            ),
            Self::Fragment => "IP fragments are not reassembled".to_owned(),
            Self::Headers => {
                "the IP or TCP header is damaged, or cut off by the snap length".to_owned()
            }
        }
    }
}

#[inline(never)]
pub(crate) fn segment<'a>(packet: &Packet<'a>) -> Result<Segment<'a>, Unread> {
    let sliced = slice(packet.link, packet.data)?;
    let (source, destination, declared, ip): (IpAddr, IpAddr, _, _) = match &sliced.net {
        Some(LaxNetSlice::Ipv4(ip)) => {
            let header = ip.header();
            let declared = usize::from(header.total_len()).saturating_sub(header.slice().len());
            (
                header.source_addr().into(),
                header.destination_addr().into(),
                declared,
                ip.payload(),
            )
        }
        Some(LaxNetSlice::Ipv6(ip)) => {
            let header = ip.header();
            let extensions = ip.extensions().slice().len();
            let declared = usize::from(header.payload_length()).saturating_sub(extensions);
            (
                header.source_addr().into(),
                header.destination_addr().into(),
                declared,
                ip.payload(),
            )
        }
        None if sliced.stop_err.is_some() => return Err(Unread::Headers),
        _ => return Err(Unread::NotTcp),
    };
    if ip.ip_number != IpNumber::TCP {
        return Err(Unread::NotTcp);
    }
    if ip.fragmented {
        return Err(Unread::Fragment);
    }
    // Segmentation offload leaves the IP length 0, and then only the file knows what was cut.
    let cut = match ip.len_source {
        _ if ip.incomplete => declared.saturating_sub(ip.payload.len()) as u32,
        LenSource::Slice => packet.cut,
        _ => 0,
    };
    read_tcp(source, destination, ip.payload, cut).ok_or(Unread::Headers)
}

fn slice(link: Linktype, data: &[u8]) -> Result<LaxSlicedPacket<'_>, Unread> {
    let ip = |start: usize| LaxSlicedPacket::from_ip(data.get(start..)?).ok();
    let cooked = |protocol_at: usize, start: usize| {
        let protocol = u16::from_be_bytes(*data.get(protocol_at..)?.first_chunk()?);
        Some(LaxSlicedPacket::from_ether_type(
            EtherType(protocol),
            data.get(start..)?,
        ))
    };
    match link {
        Linktype::ETHERNET => LaxSlicedPacket::from_ethernet(data).ok(),
        Linktype::LINUX_SLL => cooked(14, 16),
        Linktype::LINUX_SLL2 => cooked(0, 20),
        // The address family differs between systems, and the IP version says the same.
        Linktype::NULL | Linktype::LOOP => ip(4),
        // 12 and 14 are the numbers that raw IP had before 101.
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | Linktype(12 | 14) => ip(0),
        Linktype(other) => return Err(Unread::LinkType(other)),
    }
    .ok_or(Unread::Headers)
}

fn read_tcp(source: IpAddr, destination: IpAddr, bytes: &[u8], cut: u32) -> Option<Segment<'_>> {
    // A short snap length can cut the options, which are not needed: read the header without them.
    let mut fixed = *bytes.first_chunk::<MIN_TCP_HEADER>()?;
    let header_length = usize::from(fixed[12] >> 4) * 4;
    fixed[12] = fixed[12].min(5 << 4);
    let tcp = TcpSlice::from_slice(&fixed).ok()?;
    Some(Segment {
        source: SocketAddr::new(source, tcp.source_port()),
        destination: SocketAddr::new(destination, tcp.destination_port()),
        sequence: tcp.sequence_number(),
        acknowledged: tcp.ack().then(|| tcp.acknowledgment_number()),
        syn: tcp.syn(),
        fin: tcp.fin(),
        rst: tcp.rst(),
        payload: bytes.get(header_length..).unwrap_or_default(),
        cut: cut.checked_sub(header_length.saturating_sub(bytes.len()) as u32)?,
    })
}

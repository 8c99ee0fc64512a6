//! One TCP connection: what it carries, which end is the client, and how it ended.

use super::Output;
use super::expect::{Requests, Responses, Sender};
use super::framer::{Cause, Framer, Piece, Skip};
use super::frames::Exchanges;
use crate::tcp::{Loss, Side, Stamp};
use crate::wording::duration;
use crate::{Connection, NoticeKind};
use kafka_xray_codec::frame::is_tls;
use kafka_xray_codec::stream::{Direction, Pairing};
use kafka_xray_codec::text::plural;
use std::net::SocketAddr;

pub(super) struct Session {
    ends: [SocketAddr; 2],
    /// Whether any packet of each side was captured.
    pub(super) is_heard: [bool; 2],
    framers: [Framer; 2],
    /// The latest packet that added to the frame being read in each direction.
    stamps: [Stamp; 2],
    /// Known from the handshake, or else from the first request.
    client: Option<Side>,
    /// A TLS connection has its number before it is known what it carries.
    number: Option<u32>,
    /// Set once the connection is known to carry Kafka.
    exchanges: Option<Exchanges>,
    hang_up: Option<(Side, &'static str, Stamp)>,
}

impl Session {
    pub(super) fn new(ends: [SocketAddr; 2]) -> Self {
        Self {
            ends,
            framers: [Framer::new(), Framer::new()],
            is_heard: [false; 2],
            stamps: Default::default(),
            client: None,
            number: None,
            exchanges: None,
            hang_up: None,
        }
    }

    pub(super) fn open(&mut self, client: Side) {
        self.client.get_or_insert(client);
        self.framers.iter_mut().for_each(Framer::open);
    }

    /// If `bytes` show that the connection is TLS, gives them from the start of their record.
    pub(super) fn as_tls(&self, side: Side, bytes: &[u8]) -> Option<Vec<u8>> {
        if self.exchanges.is_some() {
            return None;
        }
        // The first segments may have been too short to tell by.
        let held = Some(self.unfinished(side)).filter(|held| (1..4).contains(&held.len()));
        let joined = held.map(|held| [held, bytes].concat());
        (joined.filter(|joined| is_tls(joined))).or_else(|| is_tls(bytes).then(|| bytes.to_vec()))
    }

    /// From now on it gets only what TLS carried. Gives the connection's number.
    pub(super) fn start_tls(&mut self, output: &mut Output) -> u32 {
        self.framers = [Framer::new(), Framer::new()];
        *self.number.insert(output.next_connection())
    }

    pub(super) fn open_inside_tls(&mut self, client: Side) {
        if self.exchanges.is_none() {
            self.client = None;
            self.open(client);
        }
    }

    /// What the report says of it before its first frame.
    pub(super) fn connection(&self, number: u32) -> Connection {
        let client = self.likely_client();
        Connection {
            number,
            client: self.ends[client],
            server: self.ends[1 - client],
            tls: false,
            decrypted: false,
            tls_problem: None,
            client_id: None,
            frames: 0,
        }
    }

    pub(super) fn role(&self, side: Side) -> &'static str {
        if side == self.likely_client() {
            "client"
        } else {
            "server"
        }
    }

    fn likely_client(&self) -> Side {
        let higher_port = usize::from(self.ends[1].port() > self.ends[0].port());
        self.client.unwrap_or(higher_port)
    }

    fn advance(&mut self, side: Side, stamp: Stamp) {
        if stamp.packet > self.stamps[side].packet {
            self.stamps[side] = stamp;
        }
    }

    pub(super) fn hang_up(&mut self, side: Side, verb: &'static str, stamp: Stamp) {
        self.hang_up.get_or_insert((side, verb, stamp));
    }

    pub(super) fn receive(&mut self, side: Side, bytes: &[u8], stamp: Stamp, output: &mut Output) {
        self.advance(side, stamp);
        let sender = match self.client {
            Some(_) if self.framers[side].is_opening() => Sender::Opener,
            Some(_) if self.exchanges.is_some() => Sender::Client,
            _ => Sender::Unknown,
        };
        self.framers[side].push(bytes);
        if self.exchanges.is_none() && self.client == Some(1 - side) {
            return self.framers[side].expect_responses();
        }
        while let Some(piece) = self.next_piece(side, sender, output) {
            self.take(side, piece, self.stamps[side], output);
        }
    }

    #[inline(never)]
    pub(super) fn lose(&mut self, side: Side, length: u64, loss: Loss, output: &mut Output) {
        // Under a short snap length no frame is ever whole, so none can prove itself by decoding.
        let requests = Requests {
            pairing: &Pairing::default(),
            sender: Sender::Client,
        };
        if self.exchanges.is_none()
            && loss == Loss::SnapLength
            && let Some(skipped) = self.framers[side].trust_header(&requests)
        {
            self.recognise(side, output);
            if let Some(piece) = skipped {
                self.take(side, piece, self.stamps[side], output);
            }
        }
        if let Some(piece) = self.framers[side].gap(length, loss) {
            self.take(side, piece, self.stamps[side], output);
        }
    }

    /// Accounts for TLS records that cannot be read.
    #[inline(never)]
    pub(super) fn interrupt(
        &mut self,
        side: Side,
        length: u64,
        loss: Loss,
        stamp: Stamp,
        output: &mut Output,
    ) {
        if let Some(piece) = self.framers[side].interrupt(length, loss) {
            self.take(side, piece, self.stamps[side], output);
        }
        self.advance(side, stamp);
    }

    pub(super) fn unfinished(&self, side: Side) -> &[u8] {
        self.framers[side].unfinished()
    }

    pub(super) fn has_data(&self) -> bool {
        self.framers.iter().any(|framer| !framer.is_untouched)
    }

    pub(super) fn buffered(&self) -> usize {
        self.framers.iter().map(Framer::buffered).sum()
    }

    pub(super) fn shed(&mut self, side: Side, output: &mut Output) {
        if let Some(piece) = self.framers[side].shed() {
            self.take(side, piece, self.stamps[side], output);
        }
    }

    /// Gives the connection's entry in the report, if it carried Kafka.
    #[inline(never)]
    pub(super) fn close(&mut self, now: Stamp, output: &mut Output) -> Option<Connection> {
        let client = self.client.filter(|_| self.exchanges.is_some())?;
        self.close_kafka(client, now, output);
        self.exchanges.take().map(|exchanges| exchanges.connection)
    }

    fn close_kafka(&mut self, client: Side, now: Stamp, output: &mut Output) {
        let (ending, ended) = match self.hang_up {
            Some((side, verb, stamp)) => (
                format!("the {} {verb} the connection", self.role(side)),
                stamp,
            ),
            None => ("the capture of this connection ends".to_owned(), now),
        };
        for side in [client, 1 - client] {
            if let Some(piece) = self.framers[side].finish(&ending) {
                self.take(side, piece, self.stamps[side], output);
            }
            output.report.totals.skipped_bytes += self.framers[side].skipped as f64;
            output.report.totals.missing_bytes += self.framers[side].missing as f64;
        }
        self.update_coverage(client);
        if let Some(exchanges) = &mut self.exchanges {
            if self.hang_up.is_some() {
                output.stories.hung_up(exchanges.connection.number);
            }
            exchanges.abandon(ended, output, |sent| {
                format!("{ending} {} later", duration(ended.millis_since(sent)))
            });
        }
    }

    /// Tells the exchanges how much of the server's side the capture lacks.
    fn update_coverage(&mut self, client: Side) {
        if let Some(exchanges) = &mut self.exchanges {
            exchanges.missing_responses = self.framers[1 - client].unseen();
            exchanges.hears_server = self.is_heard[1 - client];
        }
    }

    fn next_piece(&mut self, side: Side, sender: Sender, output: &mut Output) -> Option<Piece> {
        let framer = &mut self.framers[side];
        let Some(Exchanges { pairing, .. }) = &self.exchanges else {
            let piece = framer.next(&Requests {
                pairing: &Pairing::default(),
                sender,
            });
            if piece.is_some() || framer.has_place() {
                self.recognise(side, output);
            }
            return piece;
        };
        if self.client == Some(side) {
            framer.next(&Requests { pairing, sender })
        } else {
            framer.next(&Responses(pairing))
        }
    }

    fn recognise(&mut self, client: Side, output: &mut Output) {
        self.client = Some(client);
        self.framers[1 - client].expect_responses();
        let number = self.number.unwrap_or_else(|| output.next_connection());
        self.exchanges = Some(Exchanges::new(self.connection(number)));
        output.report.totals.kafka_connections += 1;
    }

    fn take(&mut self, side: Side, piece: Piece, stamp: Stamp, output: &mut Output) {
        self.update_coverage(self.client.unwrap_or(side));
        let (Some(client), Some(exchanges)) = (self.client, &mut self.exchanges) else {
            return;
        };
        let direction = if side == client {
            Direction::Request
        } else {
            Direction::Response
        };
        match piece {
            Piece::Frame(bytes) => exchanges.frame(direction, bytes, None, stamp, output),
            Piece::Partial(bytes, error) => {
                exchanges.frame(direction, bytes, Some(error), stamp, output)
            }
            Piece::BadSize(bytes, error) => {
                exchanges.unframed(direction, bytes, error, stamp, output)
            }
            Piece::Skipped(skip) => {
                exchanges.notice(
                    NoticeKind::Skipped,
                    stamp,
                    None,
                    describe(skip, direction),
                    output,
                );
            }
        }
    }
}

fn describe(skip: Skip, direction: Direction) -> String {
    let what = match direction {
        Direction::Request => "requests",
        Direction::Response => "responses",
    };
    let cause = match skip.cause {
        Cause::MidStream => "the capture starts in the middle of the connection",
        Cause::Opening => "the connection does not start with a frame",
        Cause::Loss(Loss::Packets) => "packets are missing from the capture",
        Cause::Loss(Loss::SnapLength) => "the snap length cut a packet (capture with tcpdump -s 0)",
        Cause::Loss(Loss::Undecrypted) => "their TLS records cannot be decrypted",
        Cause::BadFrame => "the frame before has no usable size",
    };
    let missing = match skip.missing {
        0 => String::new(),
        missing => format!(" ({missing} not captured)"),
    };
    format!(
        "Skipped {} of {what}{missing}: {cause}.",
        plural(skip.captured + skip.missing, "byte")
    )
}

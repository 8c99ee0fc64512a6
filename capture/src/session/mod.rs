//! From the bytes of TCP connections to Kafka frames.

mod connection;
mod encrypted;
mod expect;
mod framed;
mod framer;
mod frames;
mod search;

pub(crate) use framed::Framed;

use crate::limits::{MAX_LISTED_CONNECTIONS, MAX_UNFINISHED_BYTES};
use crate::story::{SentRequest, Stories};
use crate::tcp::{Chunk, Delivery, Loss, Side, Stamp};
use crate::tls::Keys;
use crate::{Connection, Event, Notice, NoticeKind, Report};
use connection::Session;
use encrypted::Encrypted;
use std::collections::{BTreeMap, VecDeque};

#[derive(Default)]
pub(crate) struct Sessions {
    by_flow: BTreeMap<u64, Box<Layers>>,
    unfinished_bytes: usize,
    pub(crate) keys: Keys,
    pub(crate) output: Output,
}

/// One TCP connection: Kafka, and perhaps TLS around it.
struct Layers {
    session: Session,
    encrypted: Option<Box<Encrypted>>,
}

/// What all connections contribute to.
#[derive(Default)]
pub(crate) struct Output {
    pub(crate) events: VecDeque<Event>,
    pub(crate) report: Report,
    pub(crate) stories: Stories,
    first_packet: Stamp,
    /// Requests that await a response, over all connections.
    in_flight: usize,
    frames: u32,
    connections: u32,
}

/// What is kept of a request until its response comes.
struct Pending {
    stamp: Stamp,
    client_id: Option<String>,
    sent: SentRequest,
    /// How many bytes of responses were missing when it was sent.
    missing_before: u64,
}

impl Sessions {
    pub(crate) fn deliver(&mut self, delivery: Delivery<'_>) {
        let Delivery {
            flow,
            ends,
            side,
            stamp,
            chunk,
        } = delivery;
        let (keys, output) = (&mut self.keys, &mut self.output);
        let layers = self.by_flow.entry(flow).or_insert_with(|| {
            Box::new(Layers {
                session: Session::new(ends),
                encrypted: None,
            })
        });
        self.unfinished_bytes -= layers.buffered();
        match chunk {
            Chunk::Heard => layers.session.is_heard[side] = true,
            Chunk::Opened => layers.session.open(side),
            Chunk::Bytes(bytes) => layers.receive(&bytes, (side, stamp), keys, output),
            Chunk::Exported(bytes) => {
                // Wireshark exports a long frame's first record alone, and then the whole frame.
                let new = bytes.strip_prefix(layers.session.unfinished(side));
                layers.receive(new.unwrap_or(bytes), (side, stamp), keys, output);
            }
            Chunk::Missing(length, loss) => layers.lose(length, loss, (side, stamp), keys, output),
            Chunk::Fin => layers.session.hang_up(side, "closed", stamp),
            Chunk::Reset => layers.session.hang_up(side, "reset", stamp),
            Chunk::Closed => {
                layers.close(stamp, keys, output);
                self.by_flow.remove(&flow);
                return;
            }
        }
        if self.unfinished_bytes + layers.buffered() > MAX_UNFINISHED_BYTES {
            layers.session.shed(side, output);
            if layers.encrypted.is_some() {
                layers.lose(0, Loss::Undecrypted, (side, stamp), keys, output);
            }
        }
        self.unfinished_bytes += layers.buffered();
    }
}

impl Layers {
    fn receive(&mut self, bytes: &[u8], from: (Side, Stamp), keys: &mut Keys, output: &mut Output) {
        let (session, (side, stamp)) = (&mut self.session, from);
        if let Some(encrypted) = &mut self.encrypted {
            let reads = encrypted.tls.receive(side, bytes, keys);
            encrypted.hand_on(reads, from, session, keys, output);
        } else if let Some(start) = session.as_tls(side, bytes) {
            self.encrypted = Some(Box::new(Encrypted::new(session, output)));
            self.receive(&start, from, keys, output);
        } else {
            session.receive(side, bytes, stamp, output);
        }
    }

    fn lose(
        &mut self,
        length: u64,
        loss: Loss,
        from: (Side, Stamp),
        keys: &Keys,
        output: &mut Output,
    ) {
        match &mut self.encrypted {
            Some(encrypted) => {
                let reads = encrypted.tls.lose(from.0, length, loss);
                encrypted.hand_on(reads, from, &mut self.session, keys, output);
            }
            None => self.session.lose(from.0, length, loss, output),
        }
    }

    #[inline(never)]
    fn close(&mut self, now: Stamp, keys: &mut Keys, output: &mut Output) {
        let connection = match &mut self.encrypted {
            Some(encrypted) => Some(encrypted.close(now, &mut self.session, keys, output)),
            None => self.session.close(now, output),
        };
        match connection {
            Some(connection) => output.list(connection),
            None => output.report.totals.other_connections += u32::from(self.session.has_data()),
        }
    }

    fn buffered(&self) -> usize {
        let records = self.encrypted.as_ref().map(|it| it.tls.buffered());
        self.session.buffered() + records.unwrap_or(0)
    }
}

impl Output {
    pub(crate) fn notice(
        &mut self,
        kind: NoticeKind,
        stamp: Stamp,
        connection: Option<u32>,
        message: String,
    ) {
        self.events.push_back(Event::Notice(Notice {
            kind,
            time: stamp.millis(),
            connection,
            frame: None,
            message,
        }));
    }

    fn list(&mut self, connection: Connection) {
        if connection.number as usize <= MAX_LISTED_CONNECTIONS {
            self.report.connections.push(connection);
        }
    }

    fn next_connection(&mut self) -> u32 {
        self.connections = self.connections.saturating_add(1);
        self.connections
    }

    pub(crate) fn count_packet(&mut self, stamp: Stamp) {
        if stamp.packet == 1 {
            self.first_packet = stamp;
        }
        let (report, time) = (&mut self.report, stamp.millis());
        report.totals.packets = report.totals.packets.saturating_add(1);
        report.start_time = Some(report.start_time.map_or(time, |start| start.min(time)));
        report.end_time = Some(report.end_time.map_or(time, |end| end.max(time)));
    }

    pub(crate) fn finish(mut self) -> Report {
        self.report
            .connections
            .sort_by_key(|connection| connection.number);
        if self.connections as usize > MAX_LISTED_CONNECTIONS {
            let omission =
                format!("Only the first {MAX_LISTED_CONNECTIONS} connections are listed.");
            self.report.omissions.push(omission);
        }
        self.stories.finish(&mut self.report);
        self.report
    }
}

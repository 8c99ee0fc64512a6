//! A connection whose frames arrive whole and in order, so that none has to be searched for.

use super::Output;
use super::connection::Session;
use super::frames::Exchanges;
use crate::tcp::Stamp;
use crate::wording::duration;
use bytes::Bytes;
use kafka_xray_codec::stream::Direction;
use std::net::SocketAddr;

pub(crate) struct Framed(Exchanges);

impl Framed {
    /// The client's end comes first.
    pub(crate) fn open(ends: [SocketAddr; 2], output: &mut Output) -> Self {
        let mut session = Session::new(ends);
        session.open(0);
        let mut exchanges = Exchanges::new(session.connection(output.next_connection()));
        exchanges.hears_server = true;
        output.report.totals.kafka_connections += 1;
        Self(exchanges)
    }

    pub(crate) fn frame(
        &mut self,
        direction: Direction,
        bytes: Bytes,
        stamp: Stamp,
        output: &mut Output,
    ) {
        self.0.frame(direction, bytes, None, stamp, output);
    }

    /// The side that sends in `direction` has hung up.
    pub(crate) fn hang_up(&mut self, direction: Direction, stamp: Stamp, output: &mut Output) {
        let who = match direction {
            Direction::Request => "client",
            Direction::Response => "server",
        };
        output.stories.hung_up(self.0.connection.number);
        self.0.abandon(stamp, output, |sent| {
            let wait = duration(stamp.millis_since(sent));
            format!("the {who} closed the connection {wait} later")
        });
    }

    /// Puts the connection in the report.
    pub(crate) fn finish(self, output: &mut Output) {
        output.list(self.0.connection);
    }
}

//! Connections, from their bytes to one request at a time, and the faults that strike on the way.
//!
//! Nothing here knows what serves the requests. As in Kafka, a connection's next request is read
//! only once the answer to the last has been sent, so a client that does not read holds one answer.

use super::{
    Ends, Output,
    error_response::error_response,
    faults::{Effect, Faults},
};
use crate::{
    broker::{ConnectionId, Millis, NodeId},
    report::Direction,
};
use kafka_xray_codec::{
    ApiKey, Bytes, ErrorCode,
    stream::{Exchange, FrameKind, Pairing, Splitter},
};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Kafka's `socket.request.max.bytes`.
const MAX_REQUEST_BYTES: u32 = 100 << 20;
/// A connection that is waiting for an answer may send this much before its socket is paused.
pub(super) const READ_AHEAD_BYTES: usize = 256 << 10;

/// A request that has passed the faults. Follow it with `respond`, `release` or `close`.
#[derive(Clone)]
pub(super) struct Request {
    pub connection: ConnectionId,
    pub broker: NodeId,
    pub exchange: Exchange,
    pub frame: Bytes,
}

enum Stage {
    Reading,
    DelayedRequest(Millis, Request),
    Serving(Request),
    DelayedResponse(Millis, Bytes),
    /// A request was dropped, and so is all that follows it.
    Blocked,
}

struct Connection {
    ends: Ends,
    splitter: Splitter,
    stage: Stage,
    is_paused: bool,
    /// Its socket has yet to take the last response.
    is_congested: bool,
    /// A response was dropped, and so are all that follow it.
    loses_responses: bool,
    /// The client has gone. What it sent before is still served.
    has_left: bool,
}

#[derive(Default)]
pub(super) struct Connections {
    pub now: Millis,
    pub faults: Faults,
    pub outbox: VecDeque<Output>,
    by_id: BTreeMap<ConnectionId, Connection>,
    ready: VecDeque<ConnectionId>,
    delayed: BTreeSet<(Millis, ConnectionId)>,
    opened: ConnectionId,
}

impl Connections {
    pub fn open(&mut self, ends: Ends) -> ConnectionId {
        self.opened += 1;
        let connection = Connection {
            ends,
            splitter: Splitter::default(),
            stage: Stage::Reading,
            is_paused: false,
            is_congested: false,
            loses_responses: false,
            has_left: false,
        };
        self.by_id.insert(self.opened, connection);
        self.opened
    }

    pub fn ends(&self, id: ConnectionId) -> Option<Ends> {
        Some(self.by_id.get(&id)?.ends)
    }

    pub fn find(&self, is_wanted: impl Fn(Ends) -> bool) -> Vec<ConnectionId> {
        let found = self.by_id.iter().filter(|(_, it)| is_wanted(it.ends));
        found.map(|(id, _)| *id).collect()
    }

    /// Whether a request sent now would be read at once, and its answer arrive.
    pub fn is_idle(&self, id: ConnectionId) -> bool {
        self.by_id.get(&id).is_some_and(|it| {
            matches!(it.stage, Stage::Reading)
                && it.splitter.buffered().is_empty()
                && !it.loses_responses
        })
    }

    /// Takes bytes from the client, and gives how many now wait.
    pub fn receive(&mut self, id: ConnectionId, bytes: &[u8]) -> usize {
        match self.by_id.get_mut(&id) {
            None
            | Some(Connection {
                stage: Stage::Blocked,
                ..
            }) => 0,
            Some(connection) => {
                connection.splitter.push(bytes);
                self.ready.push_back(id);
                connection.splitter.buffered().len()
            }
        }
    }

    pub fn set_congested(&mut self, id: ConnectionId, is_congested: bool) {
        if let Some(connection) = self.by_id.get_mut(&id) {
            connection.is_congested = is_congested;
            self.ready.push_back(id);
        }
    }

    /// The client has sent its last byte, and will read no more.
    pub fn leave(&mut self, id: ConnectionId) {
        if let Some(connection) = self.by_id.get_mut(&id) {
            (connection.has_left, connection.is_congested) = (true, false);
            self.ready.push_back(id);
        }
    }

    pub fn close(&mut self, id: ConnectionId) {
        let Some(connection) = self.by_id.remove(&id) else {
            return;
        };
        if let Stage::DelayedRequest(due, _) | Stage::DelayedResponse(due, _) = connection.stage {
            self.delayed.remove(&(due, id));
        }
        let (ends, time, by_client) = (connection.ends, self.now, connection.has_left);
        self.outbox.push_back(Output::Close {
            connection: id,
            ends,
            time,
            by_client,
        });
    }

    pub fn refuse(&mut self, id: ConnectionId, reason: &str) {
        self.outbox.push_back(Output::Notice {
            connection: Some(id),
            text: format!("closed the connection: {reason}"),
        });
        self.close(id);
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.delayed.first().map(|(due, _)| *due)
    }

    /// Moves one connection on, which may bring a request to serve. `None` if none can move.
    pub fn step(&mut self) -> Option<Option<Request>> {
        if self.next_deadline().is_some_and(|due| due <= self.now) {
            let (_, id) = self.delayed.pop_first()?;
            return Some(self.end_delay(id));
        }
        let id = self.ready.pop_front()?;
        Some(self.read(id))
    }

    fn end_delay(&mut self, id: ConnectionId) -> Option<Request> {
        match self.enter(id, Stage::Reading)? {
            Stage::DelayedRequest(_, request) => return self.serve(request),
            Stage::DelayedResponse(_, frame) => self.write(id, frame),
            _ => {}
        }
        None
    }

    /// Gives the stage that it was in.
    fn enter(&mut self, id: ConnectionId, stage: Stage) -> Option<Stage> {
        let connection = self.by_id.get_mut(&id)?;
        if let Stage::DelayedRequest(due, _) | Stage::DelayedResponse(due, _) = stage {
            self.delayed.insert((due, id));
        }
        self.ready.push_back(id);
        Some(std::mem::replace(&mut connection.stage, stage))
    }

    fn read(&mut self, id: ConnectionId) -> Option<Request> {
        let connection = self.by_id.get_mut(&id)?;
        let can_read = matches!(connection.stage, Stage::Reading) && !connection.is_congested;
        if can_read {
            match next_request(&mut connection.splitter) {
                Ok(Some((exchange, frame))) => return self.admit(id, exchange, frame),
                Ok(None) => {}
                Err(reason) => {
                    self.refuse(id, &reason);
                    return None;
                }
            }
        }
        let waiting = connection.splitter.buffered().len();
        let has_work = match &connection.stage {
            Stage::Reading | Stage::Blocked => false,
            Stage::DelayedRequest(..) => true,
            // An answer that nobody will read is not worth waiting for, as a long Fetch would have it.
            Stage::Serving(request) => waiting > 0 || request.exchange.api_key != ApiKey::FETCH,
            Stage::DelayedResponse(..) => waiting > 0,
        };
        let is_paused = !can_read && waiting > READ_AHEAD_BYTES;
        if connection.has_left && !has_work {
            self.close(id);
        } else if std::mem::replace(&mut connection.is_paused, is_paused) != is_paused {
            self.outbox.push_back(Output::Pause {
                connection: id,
                is_paused,
            });
        }
        None
    }

    fn admit(&mut self, id: ConnectionId, exchange: Exchange, frame: Bytes) -> Option<Request> {
        let request = Request {
            connection: id,
            broker: self.ends(id)?.broker,
            exchange,
            frame,
        };
        self.show(id, Direction::Request, request.frame.clone());
        let Some((effect, refusal)) = self.strike(&request, Direction::Request) else {
            return self.serve(request);
        };
        match (effect, refusal) {
            (Effect::Drop, _) => {
                self.by_id.get_mut(&id)?.splitter = Splitter::default();
                self.enter(id, Stage::Blocked);
            }
            (Effect::Delay(ms), _) => {
                self.enter(id, Stage::DelayedRequest(self.now + ms, request));
            }
            (Effect::Error(_), Some(frame)) if exchange.expects_response => self.write(id, frame),
            // Closing is also how Kafka tells a producer with acks=0 of an error.
            (Effect::Disconnect | Effect::Error(_), _) => self.close(id),
        }
        None
    }

    fn serve(&mut self, request: Request) -> Option<Request> {
        self.enter(request.connection, Stage::Serving(request.clone()))?;
        Some(request)
    }

    /// Ends a request that has no answer.
    pub fn release(&mut self, id: ConnectionId) {
        self.enter(id, Stage::Reading);
    }

    pub fn respond(&mut self, id: ConnectionId, frame: Bytes) {
        let Some(Stage::Serving(request)) = self.enter(id, Stage::Reading) else {
            return;
        };
        match self.strike(&request, Direction::Response) {
            None => self.write(id, frame),
            Some((Effect::Error(_), refusal)) => self.write(id, refusal.unwrap_or(frame)),
            Some((Effect::Delay(ms), _)) => {
                self.enter(id, Stage::DelayedResponse(self.now + ms, frame));
            }
            Some((Effect::Disconnect, _)) => self.close(id),
            Some((Effect::Drop, _)) => {
                if let Some(connection) = self.by_id.get_mut(&id) {
                    connection.loses_responses = true;
                }
            }
        }
    }

    /// Answers with an error, or closes the connection if the request's answer cannot carry one.
    pub fn decline(&mut self, request: &Request, error: ErrorCode, message: &str) {
        match error_response(&request.frame, error, message) {
            Some(frame) if request.exchange.expects_response => {
                self.respond(request.connection, frame.into())
            }
            _ => self.close(request.connection),
        }
    }

    /// The fault that strikes a request or its response, with the answer that an `error` makes.
    fn strike(
        &mut self,
        request: &Request,
        direction: Direction,
    ) -> Option<(Effect, Option<Bytes>)> {
        let (api, broker) = (request.exchange.api_key, request.broker);
        let (fault, effect, refusal) =
            (self.faults).strike_exchange(api, &request.frame, direction, broker)?;
        self.outbox.push_back(Output::Strike(fault));
        Some((effect, refusal))
    }

    fn write(&mut self, id: ConnectionId, frame: Bytes) {
        if (self.by_id.get(&id)).is_some_and(|it| !it.loses_responses && !it.has_left) {
            self.show(id, Direction::Response, frame);
        }
        self.ready.push_back(id);
    }

    fn show(&mut self, id: ConnectionId, direction: Direction, frame: Bytes) {
        self.outbox.extend(self.ends(id).map(|ends| Output::Frame {
            connection: id,
            ends,
            direction,
            time: self.now,
            frame,
        }));
    }
}

fn next_request(splitter: &mut Splitter) -> Result<Option<(Exchange, Bytes)>, String> {
    let declared = splitter
        .buffered()
        .first_chunk()
        .copied()
        .map(u32::from_be_bytes);
    let frame = splitter
        .next_frame()
        .map_err(|error| error.message().to_owned())?;
    if let Some(size) = declared.filter(|&size| size > MAX_REQUEST_BYTES) {
        return Err(format!(
            "a request of {size} bytes is over the limit of {MAX_REQUEST_BYTES}"
        ));
    }
    let Some(frame) = frame else { return Ok(None) };
    match Pairing::<()>::default().request(&frame) {
        FrameKind::Message(exchange) => Ok(Some((exchange, frame))),
        _ => Err("the frame does not start with a request's header".into()),
    }
}

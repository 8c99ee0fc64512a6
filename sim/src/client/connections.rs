//! A client's connections and the requests in flight on them.

use super::Failure;
use crate::broker::{Millis, NodeId};
use kafka_xray_codec::{ApiKey, Bytes};
use std::collections::BTreeMap;

/// Numbers one client's connections. Never reused, even after a crash.
pub(crate) type Connection = u32;

/// Where a request goes. A consumer keeps a second connection to its group's coordinator, so
/// that a waiting Fetch does not hold up heartbeats.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Route {
    pub broker: NodeId,
    pub is_for_group: bool,
}

impl From<NodeId> for Route {
    fn from(broker: NodeId) -> Self {
        Self {
            broker,
            is_for_group: false,
        }
    }
}

/// Why a request got no response.
#[derive(Clone)]
pub(super) enum Lost {
    TimedOut,
    Disconnected,
    /// It cannot be encoded, or its response decoded, so a retry would not help.
    Unusable(Failure),
}

pub(super) struct InFlight {
    pub correlation_id: i32,
    pub api: ApiKey,
    pub deadline: Millis,
}

struct Open {
    id: Connection,
    in_flight: Vec<InFlight>,
}

#[derive(Default)]
pub(super) struct Connections {
    open: BTreeMap<Route, Open>,
    answers: BTreeMap<i32, Result<Bytes, Lost>>,
    opened: Connection,
    requests: i32,
}

impl Connections {
    pub fn next_correlation_id(&mut self) -> i32 {
        self.requests += 1;
        self.requests
    }

    /// Notes a request, connecting first if need be.
    pub fn send(&mut self, route: Route, request: InFlight) -> Connection {
        let open = self.open.entry(route).or_insert_with(|| {
            self.opened += 1;
            Open {
                id: self.opened,
                in_flight: Vec::new(),
            }
        });
        open.in_flight.push(request);
        open.id
    }

    pub fn receive(&mut self, connection: Connection, correlation_id: i32, frame: Bytes) -> bool {
        let Some(open) = self.open.values_mut().find(|open| open.id == connection) else {
            return false;
        };
        open.in_flight
            .retain(|request| request.correlation_id != correlation_id);
        self.answers.insert(correlation_id, Ok(frame));
        true
    }

    pub fn take_answer(&mut self, correlation_id: i32) -> Option<Result<Bytes, Lost>> {
        self.answers.remove(&correlation_id)
    }

    /// Fails all that is in flight on a connection. Returns its broker if there was anything.
    pub fn close(&mut self, connection: Connection, why: Lost) -> Option<NodeId> {
        let (&route, _) = self.open.iter().find(|(_, open)| open.id == connection)?;
        let in_flight = self.open.remove(&route)?.in_flight;
        let failures = in_flight
            .iter()
            .map(|request| (request.correlation_id, Err(why.clone())));
        self.answers.extend(failures);
        in_flight.first().map(|_| route.broker)
    }

    /// Closes one connection that has an overdue request, and names that request.
    pub fn close_overdue(&mut self, now: Millis) -> Option<(NodeId, ApiKey)> {
        let (connection, api) = self.open.values().find_map(|open| {
            let overdue = open
                .in_flight
                .iter()
                .find(|request| request.deadline <= now)?;
            Some((open.id, overdue.api))
        })?;
        Some((self.close(connection, Lost::TimedOut)?, api))
    }

    pub fn close_all(&mut self) {
        self.open.clear();
        self.answers.clear();
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        let in_flight = self.open.values().flat_map(|open| &open.in_flight);
        in_flight.map(|request| request.deadline).min()
    }
}

//! Stands between clients and a real cluster. Like the host, it has no socket and no clock.
//!
//! Tell a [`Relay`] the time and what the sockets did, and after each call drain [`Relay::poll`].

mod addresses;
mod routes;
mod tunnel;

pub use addresses::Address;

use super::{FaultId, connections::READ_AHEAD_BYTES, faults::Faults};
use crate::{
    broker::{ConnectionId, Millis, NodeId},
    report::Direction,
};
use kafka_xray_codec::{Bytes, Result};
use routes::Routes;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use tunnel::Tunnel;

/// For the unfinished frames of all connections.
const MAX_MEMORY_MIB: usize = 1024;

/// Something for whoever owns the sockets to do or show about one connection.
#[derive(Debug)]
pub enum Output {
    /// Write a request to the broker, or a response to the client.
    Send(Direction, Bytes),
    /// The client has sent this request, or is being sent this response. The node id may be -1, for unknown.
    Show(NodeId, Direction, Bytes),
    /// Stop reading the frames that travel in this direction, or go on.
    Pause(Direction, bool),
    /// Close both sockets once they have sent what they hold. The side that sends in this direction hung up.
    Close(Direction),
    /// Open a local port for this address, and answer with [`Relay::listening`].
    Listen(Address),
    /// This fault struck.
    Strike(FaultId),
    /// Tell the user why the connection is about to be closed.
    Notice(String),
}

/// What all connections share.
#[derive(Default)]
struct Shared {
    now: Millis,
    faults: Faults,
    routes: Routes,
    outbox: VecDeque<(ConnectionId, Output)>,
    /// When to look at a connection again. It may be gone by then.
    delayed: BTreeSet<(Millis, ConnectionId)>,
}

/// The connections of a proxy.
pub struct Relay {
    shared: Shared,
    tunnels: BTreeMap<ConnectionId, Tunnel>,
    memory_used: fn() -> usize,
}

impl Relay {
    /// A relay at time 0. `memory_used` gives the bytes that count against its cap.
    pub fn new(memory_used: fn() -> usize) -> Self {
        Self {
            shared: Shared::default(),
            tunnels: BTreeMap::new(),
            memory_used,
        }
    }

    /// Moves the clock forward, and lets delayed frames go on.
    pub fn set_time(&mut self, now: Millis) {
        self.shared.now = now;
        while self.next_deadline().is_some_and(|due| due <= now)
            && let Some((_, connection)) = self.shared.delayed.pop_first()
        {
            self.update(connection, |_, _| {});
        }
    }

    /// When a delay ends.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.shared.delayed.first().map(|(due, _)| *due)
    }

    /// A client has been connected to this server.
    pub fn open(&mut self, connection: ConnectionId, server: Address) {
        let tunnel = Tunnel::new(connection, server);
        self.tunnels.insert(connection, tunnel);
    }

    /// Takes the next bytes from the client or the broker.
    pub fn receive(&mut self, connection: ConnectionId, direction: Direction, bytes: &[u8]) {
        let is_full = (self.memory_used)() > MAX_MEMORY_MIB << 20;
        self.update(connection, |tunnel, shared| {
            if tunnel.receive(direction, bytes) > 2 * READ_AHEAD_BYTES && is_full {
                let reason = format!("unfinished frames hold more than {MAX_MEMORY_MIB} MiB");
                tunnel.refuse(&reason, shared);
            }
        });
    }

    /// Holds back the frames of one direction while their socket has bytes left to send.
    pub fn set_congested(
        &mut self,
        connection: ConnectionId,
        direction: Direction,
        is_congested: bool,
    ) {
        self.update(connection, |tunnel, _| {
            tunnel.set_congested(direction, is_congested)
        });
    }

    /// The side that sends in `direction` has gone. What it had sent is still passed on.
    pub fn disconnect(&mut self, connection: ConnectionId, direction: Direction) {
        self.update(connection, |tunnel, _| tunnel.disconnect(direction));
    }

    /// This local port now leads to `address`. Without one, the connections that wait for a port are closed.
    pub fn listening(&mut self, address: Address, port: Option<u16>) {
        match port {
            Some(port) => self.shared.routes.set_port(address, port),
            None => self.shared.routes.forget(&address),
        }
        let waiting = self.tunnels.iter().filter(|(_, it)| it.needs_ports());
        for connection in waiting.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.update(connection, |tunnel, shared| {
                if port.is_none() {
                    tunnel.refuse("a broker that the response names has no port", shared);
                }
            });
        }
    }

    /// Each broker that the cluster has advertised, its address and its local port.
    pub fn brokers(&self) -> Vec<(NodeId, &Address, u16)> {
        self.shared.routes.brokers().collect()
    }

    /// Arms a fault, written as JSON. Any broker may turn up later.
    pub fn inject(&mut self, fault: &str) -> Result<FaultId> {
        self.shared.faults.arm(fault, None)
    }

    /// Disarms a fault, unless it is spent.
    pub fn remove_fault(&mut self, fault: FaultId) {
        self.shared.faults.disarm(fault);
    }

    /// The next thing to do or show.
    pub fn poll(&mut self) -> Option<(ConnectionId, Output)> {
        self.shared.outbox.pop_front()
    }

    /// Changes a connection, and moves its frames as far as they can go.
    fn update(&mut self, connection: ConnectionId, change: impl FnOnce(&mut Tunnel, &mut Shared)) {
        if let Some(tunnel) = self.tunnels.get_mut(&connection) {
            change(tunnel, &mut self.shared);
            if !tunnel.advance(&mut self.shared) {
                self.tunnels.remove(&connection);
            }
        }
    }
}

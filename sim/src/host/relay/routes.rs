//! The local port that stands for each address that the cluster advertises.

use super::addresses::{
    Address, Finder, MAX_MENTIONS, carries_addresses, only_hints_at_leaders, outgrown_version,
    without_unknown_versions,
};
use crate::broker::NodeId;
use kafka_xray_codec::{ApiKey, Bytes, stream::Exchange};
use std::collections::BTreeMap;

/// Each takes a listening socket.
const MAX_ROUTES: usize = 1_000;
const LOOPBACK: &str = "127.0.0.1";
/// Stands for a server that no response has named yet.
pub(super) const NO_NODE: NodeId = -1;

struct Route {
    node: NodeId,
    /// `None` until its listener is open.
    port: Option<u16>,
}

#[derive(Default)]
pub(super) struct Routes(BTreeMap<Address, Route>);

/// What a client may be given for a response.
pub(super) enum Routed {
    Frame(Bytes),
    /// Nothing yet: some of its addresses have no port. These have not been asked for before.
    NeedsPorts(Vec<Address>),
    /// Nothing, for this reason.
    Refused(String),
}

impl Routes {
    pub fn node_at(&self, address: &Address) -> NodeId {
        self.0.get(address).map_or(NO_NODE, |route| route.node)
    }

    /// Each advertised broker, its address and its local port.
    pub fn brokers(&self) -> impl Iterator<Item = (NodeId, &Address, u16)> {
        let named = self.0.iter().filter(|(_, route)| route.node != NO_NODE);
        named.filter_map(|(address, route)| Some((route.node, address, route.port?)))
    }

    pub fn set_port(&mut self, address: Address, port: u16) {
        let (node, port) = (self.node_at(&address), Some(port));
        self.0.insert(address, Route { node, port });
    }

    pub fn forget(&mut self, address: &Address) {
        self.0.remove(address);
    }

    pub fn route(&mut self, exchange: Exchange, frame: &Bytes) -> Routed {
        let (api, version) = (exchange.api_key, exchange.api_version);
        if api == ApiKey::API_VERSIONS {
            let lowered = without_unknown_versions(frame, version);
            return Routed::Frame(lowered.map_or_else(|| frame.clone(), Bytes::from));
        }
        if !carries_addresses(api) {
            return Routed::Frame(frame.clone());
        }
        // Most new versions keep the layout of the last. A known one that cannot be read goes on with
        // the addresses before the error rewritten, since the client will get no further either.
        let (mut finder, newest) = (Finder::default(), outgrown_version(exchange));
        let read = finder.read(frame, api, newest.unwrap_or(version));
        if let (Err(_), Some(newest)) = (read, newest) {
            if only_hints_at_leaders(api) && !self.is_any_host_in(frame) {
                return Routed::Frame(frame.clone());
            }
            let api = api.name().unwrap_or_default();
            return Routed::Refused(format!(
                "the client asked for {api} v{version}, but the proxy offers only up to v{newest}, \
                 and cannot find the brokers' addresses in the response"
            ));
        }
        if finder.found.len() > MAX_MENTIONS {
            return Routed::Refused(format!(
                "a response lists more than {MAX_MENTIONS} addresses, which is the proxy's limit"
            ));
        }
        if finder.found.is_empty() {
            return Routed::Frame(frame.clone());
        }
        self.rewrite(&finder, frame)
    }

    fn rewrite(&mut self, finder: &Finder<'_>, frame: &[u8]) -> Routed {
        let unknown = (finder.found.iter()).filter(|it| !self.0.contains_key(&it.address));
        let mut unknown: Vec<Address> = unknown.map(|it| it.address.clone()).collect();
        unknown.sort();
        unknown.dedup();
        if !unknown.is_empty() && self.0.len() + unknown.len() > MAX_ROUTES {
            return Routed::Refused(format!(
                "the cluster has advertised more than {MAX_ROUTES} addresses, which is the proxy's limit"
            ));
        }
        let mut ports = Vec::new();
        for found in &finder.found {
            let (node, port) = (found.node, None);
            let route = self.0.entry(found.address.clone());
            let route = route.or_insert(Route { node, port });
            route.node = node;
            ports.extend(route.port);
        }
        if ports.len() < finder.found.len() {
            return Routed::NeedsPorts(unknown);
        }
        Routed::Frame(finder.rewrite(frame, LOOPBACK, &ports).into())
    }

    fn is_any_host_in(&self, frame: &[u8]) -> bool {
        let mut hosts: Vec<&[u8]> = self.0.keys().map(|(host, _)| host.as_bytes()).collect();
        hosts.dedup();
        let is_in = |host: &&[u8]| frame.windows(host.len().max(1)).any(|it| it == *host);
        hosts.iter().any(is_in)
    }
}

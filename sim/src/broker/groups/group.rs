//! A group and its members.

use std::collections::BTreeMap;

use kafka_xray_codec::messages::join_group_request::JoinGroupRequestProtocol;
use kafka_xray_codec::{Bytes, ErrorCode, Str};

use super::GroupState;
use super::rebalance::Timer;
use crate::broker::node::{Call, Node, require};
use crate::broker::{Event, Millis};

#[derive(Clone, Debug, Default)]
pub(super) struct Member {
    pub id: Str,
    pub client_id: Str,
    pub session_timeout_ms: i32,
    pub rebalance_timeout_ms: i32,
    pub protocols: Vec<JoinGroupRequestProtocol>,
    pub assignment: Bytes,
    pub session_ends: Millis,
    pub join_call: Option<Call>,
    pub sync_call: Option<Call>,
    /// It has been told of this generation, and has not asked for its assignment.
    pub owes_sync: bool,
    /// Its first JoinGroup has not been answered.
    pub is_new: bool,
}

impl Member {
    pub fn renew_session(&mut self, node: &Node) {
        self.session_ends = node.after(self.session_timeout_ms);
    }

    /// A member that waits for the coordinator's answer cannot heartbeat, and is not expected to.
    /// A new one is dropped all the same, since its client may have given up and joined afresh.
    pub fn eviction_time(&self) -> Option<Millis> {
        let is_waiting = self.join_call.is_some() || self.sync_call.is_some();
        (self.is_new || !is_waiting).then_some(self.session_ends)
    }

    pub fn metadata(&self, protocol: &Str) -> Option<&Bytes> {
        let found = self
            .protocols
            .iter()
            .find(|offered| offered.name == *protocol);
        found.map(|offered| &offered.metadata)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub id: Str,
    pub state: GroupState,
    pub generation: i32,
    pub protocol_type: Option<Str>,
    pub protocol: Option<Str>,
    /// Oldest first. The first is the leader.
    pub members: Vec<Member>,
    /// Ids handed out with MEMBER_ID_REQUIRED, and when each lapses.
    pub offered_ids: BTreeMap<Str, Millis>,
    pub timer: Option<(Millis, Timer)>,
}

impl Group {
    pub fn new(id: Str) -> Self {
        Self {
            id,
            state: GroupState::Empty,
            generation: 0,
            protocol_type: None,
            protocol: None,
            members: Vec::new(),
            offered_ids: BTreeMap::new(),
            timer: None,
        }
    }

    pub fn leader(&self) -> Option<&Str> {
        self.members.first().map(|member| &member.id)
    }

    pub fn member_ids(&self) -> Vec<String> {
        self.members
            .iter()
            .map(|member| member.id.to_string_lossy().into())
            .collect()
    }

    /// There are no static members, so an instance id is always unknown.
    pub fn member(
        &mut self,
        id: &Str,
        instance_id: &Option<Str>,
    ) -> Result<&mut Member, ErrorCode> {
        let member = self.members.iter_mut().find(|member| member.id == *id);
        member
            .filter(|_| instance_id.is_none())
            .ok_or(ErrorCode::UNKNOWN_MEMBER_ID)
    }

    /// An evicted member is told that it is unknown, not that its generation is old.
    pub fn current_member(
        &mut self,
        id: &Str,
        instance_id: &Option<Str>,
        generation: i32,
    ) -> Result<&mut Member, ErrorCode> {
        let is_current = generation == self.generation;
        let member = self.member(id, instance_id)?;
        require(is_current, ErrorCode::ILLEGAL_GENERATION).map(|()| member)
    }

    pub fn all_support(&self, protocol: &Str) -> bool {
        self.members
            .iter()
            .all(|member| member.metadata(protocol).is_some())
    }

    pub fn enter(&mut self, node: &mut Node, to: GroupState) {
        let from = std::mem::replace(&mut self.state, to);
        node.emit(Event::Group {
            group_id: self.id.to_string_lossy().into(),
            from,
            to,
            generation: self.generation,
            members: self.member_ids(),
        });
    }
}

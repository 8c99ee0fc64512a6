//! A group and its members.

use std::collections::{BTreeMap, BTreeSet};

use kafka_xray_codec::messages::ConsumerProtocolSubscription;
use kafka_xray_codec::messages::join_group_request::JoinGroupRequestProtocol;
use kafka_xray_codec::messages::leave_group_request::MemberIdentity;
use kafka_xray_codec::stored::consumer_protocol;
use kafka_xray_codec::{Bytes, ErrorCode, Str};

use super::rebalance::Timer;
use crate::broker::GroupState;
use crate::broker::node::{Call, Node, code_of, require};
use crate::broker::{Event, Millis};

#[derive(Clone, Debug, Default)]
pub struct Member {
    pub id: Str,
    /// A static member keeps its place when its client restarts.
    pub instance_id: Option<Str>,
    pub client_id: Str,
    pub client_host: Str,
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
pub struct ClassicGroup {
    pub id: Str,
    pub state: GroupState,
    pub generation: i32,
    pub protocol_type: Option<Str>,
    pub protocol: Option<Str>,
    /// The leader, and then the others from the oldest on.
    pub members: Vec<Member>,
    /// Ids handed out with MEMBER_ID_REQUIRED, and when each lapses.
    pub pending_members: BTreeMap<Str, Millis>,
    pub timer: Option<(Millis, Timer)>,
    /// What this generation consumes, if the coordinator can tell.
    pub subscribed_topics: Option<BTreeSet<Str>>,
}

impl ClassicGroup {
    pub fn new(id: Str) -> Self {
        Self {
            id,
            state: GroupState::Empty,
            generation: 0,
            protocol_type: None,
            protocol: None,
            members: Vec::new(),
            pending_members: BTreeMap::new(),
            timer: None,
            subscribed_topics: None,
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

    pub fn static_member(&mut self, instance_id: &Str) -> Option<&mut Member> {
        let mut members = self.members.iter_mut();
        members.find(|member| member.instance_id.as_ref() == Some(instance_id))
    }

    /// An instance id that another member has taken over fences the one that had it.
    pub fn member(
        &mut self,
        id: &Str,
        instance_id: &Option<Str>,
    ) -> Result<&mut Member, ErrorCode> {
        let member = match instance_id {
            Some(instance_id) => self.static_member(instance_id),
            None => self.members.iter_mut().find(|member| member.id == *id),
        };
        let member = member.ok_or(ErrorCode::UNKNOWN_MEMBER_ID)?;
        require(member.id == *id, ErrorCode::FENCED_INSTANCE_ID).map(|()| member)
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

    pub fn is_of_consumers(&self) -> bool {
        self.protocol_type
            .as_ref()
            .is_some_and(|kind| *kind == consumer_protocol::PROTOCOL_TYPE)
    }

    /// Reads the subscriptions of a new generation.
    pub fn note_subscriptions(&mut self) {
        let topics_of = |member: &Member| {
            let metadata = member.metadata(self.protocol.as_ref()?)?;
            Some(
                consumer_protocol::decode::<ConsumerProtocolSubscription>(metadata)
                    .ok()?
                    .topics,
            )
        };
        let lists: Option<Vec<_>> = self.members.iter().map(topics_of).collect();
        let lists = lists.filter(|_| self.is_of_consumers());
        self.subscribed_topics = lists.map(|lists| lists.into_iter().flatten().collect());
    }

    /// Returns an error code for each of those who leave.
    pub fn leave(&mut self, node: &mut Node, leavers: &[MemberIdentity]) -> Vec<ErrorCode> {
        let errors: Vec<_> = leavers
            .iter()
            .map(|leaver| code_of(self.remove(node, leaver)))
            .collect();
        if errors.contains(&ErrorCode::NONE) && self.state != GroupState::Empty {
            self.rebalance(node);
        }
        errors
    }

    fn remove(&mut self, node: &mut Node, leaver: &MemberIdentity) -> Result<(), ErrorCode> {
        if self.pending_members.remove(&leaver.member_id).is_some() {
            return Ok(());
        }
        let member = match &leaver.group_instance_id {
            // An administrator need not know a static member's id.
            Some(instance_id) if leaver.member_id.is_empty() => self
                .static_member(instance_id)
                .ok_or(ErrorCode::UNKNOWN_MEMBER_ID)?,
            instance_id => self.member(&leaver.member_id, instance_id)?,
        };
        member.dismiss(node);
        let id = member.id.clone();
        self.members.retain(|member| member.id != id);
        Ok(())
    }

    /// Sends the members that are waiting to look for the new coordinator.
    pub fn resign(&mut self, node: &mut Node) {
        for member in &mut self.members {
            member.refuse_waiting(node, ErrorCode::NOT_COORDINATOR);
        }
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

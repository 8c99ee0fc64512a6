use kafka_xray_codec::messages::join_group_response::JoinGroupResponseMember;
use kafka_xray_codec::messages::{JoinGroupRequest, JoinGroupResponse};
use kafka_xray_codec::{ErrorCode, Str};

use super::group::{ClassicGroup, Member};
use super::sync;
use crate::broker::GroupState::{CompletingRebalance, Empty, Stable};
use crate::broker::Millis;
use crate::broker::groups::GroupCoordinator;
use crate::broker::node::{Call, Node, require};

/// From this version on, a new member is first given an id and must ask again with it.
const FIRST_TWO_STEP_VERSION: i16 = 4;
const FIRST_NULLABLE_PROTOCOL_VERSION: i16 = 7;
const FIRST_SKIP_ASSIGNMENT_VERSION: i16 = 9;
const NEW_MEMBER_JOIN_TIMEOUT: Millis = 300_000;

pub(in crate::broker) fn join_group(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    call: Call,
    mut request: JoinGroupRequest,
) {
    if call.version == 0 {
        request.rebalance_timeout_ms = request.session_timeout_ms;
    }
    if let Err(error) = groups.join(node, &call, &mut request) {
        node.respond(&call, refusal(&call, error, request.member_id));
    }
}

fn refusal(call: &Call, error_code: ErrorCode, member_id: Str) -> JoinGroupResponse {
    let protocol_name = (call.version < FIRST_NULLABLE_PROTOCOL_VERSION).then(Str::default);
    JoinGroupResponse {
        error_code,
        member_id,
        protocol_name,
        ..Default::default()
    }
}

impl GroupCoordinator {
    /// Fills in the request's member id if it has none.
    fn join(
        &mut self,
        node: &mut Node,
        call: &Call,
        request: &mut JoinGroupRequest,
    ) -> Result<(), ErrorCode> {
        require(!request.group_id.is_empty(), ErrorCode::INVALID_GROUP_ID)?;
        let allowed = node.config.group_min_session_timeout..=node.config.group_max_session_timeout;
        require(
            allowed.contains(&request.session_timeout_ms.into()),
            ErrorCode::INVALID_SESSION_TIMEOUT,
        )?;
        self.check_coordinator()?;
        let group_id = &request.group_id.clone();
        if let Some(group) = self.consumer.get(group_id) {
            require(
                group.state() == Empty,
                ErrorCode::INCONSISTENT_GROUP_PROTOCOL,
            )?;
            require(request.member_id.is_empty(), ErrorCode::UNKNOWN_MEMBER_ID)?;
            self.remove_empty(node, group_id);
        }
        if !request.member_id.is_empty() {
            let group = self.joined(group_id)?;
            group.check_protocols(request)?;
            if !group.pending_members.contains_key(&request.member_id) {
                return group.rejoin(node, call, request);
            }
            // Only a dynamic member is offered an id, and Kafka throws if it then claims otherwise.
            require(
                request.group_instance_id.is_none(),
                ErrorCode::UNKNOWN_SERVER_ERROR,
            )?;
            group.pending_members.remove(&request.member_id);
            group.admit(node, call, request);
            return Ok(());
        }
        self.ensure_group(group_id);
        self.joined(group_id)?.check_protocols(request)?;
        let prefix = request
            .group_instance_id
            .as_ref()
            .unwrap_or(&call.client_id);
        request.member_id = format!("{prefix}-{}", self.new_member_uuid()).into();
        let group = self.joined(group_id)?;
        if let Some(instance_id) = &request.group_instance_id {
            group.replace(node, call, request, instance_id);
        } else if call.version >= FIRST_TWO_STEP_VERSION {
            let lapses = node.after(request.session_timeout_ms);
            group
                .pending_members
                .insert(request.member_id.clone(), lapses);
            return Err(ErrorCode::MEMBER_ID_REQUIRED);
        } else {
            group.admit(node, call, request);
        }
        Ok(())
    }
}

impl ClassicGroup {
    fn check_protocols(&self, request: &JoinGroupRequest) -> Result<(), ErrorCode> {
        let is_right_type = match self.state {
            Empty => !request.protocol_type.is_empty(),
            _ => self.protocol_type.as_ref() == Some(&request.protocol_type),
        };
        let has_common = request
            .protocols
            .iter()
            .any(|protocol| self.all_support(&protocol.name));
        require(
            is_right_type && has_common,
            ErrorCode::INCONSISTENT_GROUP_PROTOCOL,
        )
    }

    fn admit(&mut self, node: &mut Node, call: &Call, request: &JoinGroupRequest) {
        let mut member = Member {
            id: request.member_id.clone(),
            instance_id: request.group_instance_id.clone(),
            client_id: call.client_id.clone(),
            client_host: node.client_host(call),
            is_new: true,
            session_ends: node.after(NEW_MEMBER_JOIN_TIMEOUT),
            ..Default::default()
        };
        member.wait_for_join(call, request);
        self.protocol_type = Some(request.protocol_type.clone());
        self.members.push(member);
        self.rebalance(node);
    }

    fn rejoin(
        &mut self,
        node: &mut Node,
        call: &Call,
        request: &JoinGroupRequest,
    ) -> Result<(), ErrorCode> {
        // The leader of a stable group rejoins in order to assign again.
        let is_leader = self.leader() == Some(&request.member_id);
        let is_settled = self.state == CompletingRebalance || self.state == Stable && !is_leader;
        let member = self.member(&request.member_id, &request.group_instance_id)?;
        if is_settled && member.protocols == request.protocols {
            node.respond(call, self.join_response(&request.member_id));
        } else {
            member.wait_for_join(call, request);
            self.rebalance(node);
        }
        Ok(())
    }

    /// A static member comes back under a new id. A stable group takes it without a rebalance.
    fn replace(
        &mut self,
        node: &mut Node,
        call: &Call,
        request: &JoinGroupRequest,
        instance_id: &Str,
    ) {
        let (id, old_leader) = (&request.member_id, self.leader().cloned());
        let Some(member) = self.static_member(instance_id) else {
            return self.admit(node, call, request);
        };
        member.refuse_waiting(node, ErrorCode::FENCED_INSTANCE_ID);
        (member.id, member.is_new, member.owes_sync) = (id.clone(), false, false);
        member.renew_session(node);
        member.wait_for_join(call, request);
        if self.state != Stable || self.elect_protocol() != self.protocol {
            return self.rebalance(node);
        }
        self.members
            .iter_mut()
            .for_each(|member| member.join_call = None);
        self.store(node);
        let mut response = self.join_response(id);
        if call.version >= FIRST_SKIP_ASSIGNMENT_VERSION {
            response.skip_assignment = response.leader == *id;
        } else {
            // An older client would assign if it took itself for the leader.
            (response.leader, response.members) = (old_leader.unwrap_or_default(), Vec::new());
        }
        node.respond(call, response);
    }

    /// Only the leader learns who the members are.
    pub fn join_response(&self, member_id: &Str) -> JoinGroupResponse {
        let protocol = self.protocol.clone().unwrap_or_default();
        let members = self
            .members
            .iter()
            .filter(|_| self.leader() == Some(member_id));
        let members = members.map(|member| JoinGroupResponseMember {
            member_id: member.id.clone(),
            group_instance_id: member.instance_id.clone(),
            metadata: member.metadata(&protocol).cloned().unwrap_or_default(),
            ..Default::default()
        });
        JoinGroupResponse {
            generation_id: self.generation,
            protocol_type: self.protocol_type.clone(),
            leader: self.leader().cloned().unwrap_or_default(),
            member_id: member_id.clone(),
            members: members.collect(),
            protocol_name: Some(protocol),
            ..Default::default()
        }
    }
}

impl Member {
    /// Answers its JoinGroup, if one is waiting, as it is removed from the group.
    pub fn dismiss(&mut self, node: &mut Node) {
        if let Some(call) = self.join_call.take() {
            node.respond(
                &call,
                refusal(&call, ErrorCode::UNKNOWN_MEMBER_ID, Str::default()),
            );
        }
    }

    /// Answers its JoinGroup or SyncGroup, if one is waiting.
    pub fn refuse_waiting(&mut self, node: &mut Node, error: ErrorCode) {
        if let Some(call) = self.join_call.take() {
            node.respond(&call, refusal(&call, error, self.id.clone()));
        }
        self.answer_sync(node, sync::refusal(error));
    }

    fn wait_for_join(&mut self, call: &Call, request: &JoinGroupRequest) {
        self.protocols = request.protocols.clone();
        self.session_timeout_ms = request.session_timeout_ms;
        self.rebalance_timeout_ms = request.rebalance_timeout_ms;
        // Kafka never answers a JoinGroup that a later one has replaced.
        self.join_call = Some(call.clone());
    }
}

//! LeaveGroup, which an administrator also sends for the members of a consumer group.

use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::messages::leave_group_request::MemberIdentity;
use kafka_xray_codec::messages::leave_group_response::MemberResponse;
use kafka_xray_codec::messages::{LeaveGroupRequest, LeaveGroupResponse};

use super::GroupCoordinator;
use crate::broker::node::{Call, Node};

const FIRST_BATCHED_VERSION: i16 = 3;

pub(in crate::broker) fn leave_group(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    call: &Call,
    request: LeaveGroupRequest,
) -> LeaveGroupResponse {
    let is_batched = call.version >= FIRST_BATCHED_VERSION;
    let only = MemberIdentity {
        member_id: request.member_id,
        ..Default::default()
    };
    let leavers = if is_batched {
        request.members
    } else {
        vec![only]
    };
    let id = &request.group_id;
    if let Err(error_code) = groups.check_id_and_coordinator(id) {
        return LeaveGroupResponse {
            error_code,
            ..Default::default()
        };
    }
    let errors = match (groups.classic.get_mut(id), groups.consumer.get_mut(id)) {
        (Some(group), _) => group.leave(node, &leavers),
        (_, Some(group)) => group.leave(node, &leavers),
        _ => vec![ErrorCode::UNKNOWN_MEMBER_ID; leavers.len()],
    };
    if let (false, &[error_code]) = (is_batched, errors.as_slice()) {
        return LeaveGroupResponse {
            error_code,
            ..Default::default()
        };
    }
    let members = leavers
        .into_iter()
        .zip(errors)
        .map(|(leaver, error_code)| MemberResponse {
            member_id: leaver.member_id,
            group_instance_id: leaver.group_instance_id,
            error_code,
            ..Default::default()
        });
    LeaveGroupResponse {
        members: members.collect(),
        ..Default::default()
    }
}

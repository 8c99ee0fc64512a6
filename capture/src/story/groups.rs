//! The requests that consumers exchange with the group coordinator.

use super::assignment::Assignment;
use super::member::{EVICTED, FENCED, JOINING, LEFT, MemberStory, STABLE, SYNCING};
use super::{
    RequestKind, SentRequest, Stories, Story, add_name, client_of, request_body, response_body,
    states_of,
};
use crate::limits::MAX_LISTED_ITEMS;
use crate::phrase::listed;
use crate::wording::named;
use crate::{Frame, Member};
use kafka_xray_codec::messages::{
    ConsumerProtocolAssignment, HeartbeatRequest, JoinGroupRequest, JoinGroupResponse,
    LeaveGroupRequest, OffsetCommitRequest, SyncGroupRequest, SyncGroupResponse,
};
use kafka_xray_codec::semantics::stored::consumer_protocol;
use kafka_xray_codec::{ApiKey, ErrorCode, Str, Uuid};

pub(super) struct Call {
    member_id: String,
    /// The state that success implies.
    leads_to: Option<&'static str>,
}

impl Stories {
    #[inline(never)]
    pub(super) fn group_request(&mut self, key: ApiKey, frame: &mut Frame) -> Option<RequestKind> {
        match key {
            ApiKey::OFFSET_COMMIT => self.commit(frame),
            ApiKey::CONSUMER_GROUP_HEARTBEAT => self.consumer_heartbeat(frame),
            _ => {
                let kind = self.classic_request(key, frame)?;
                self.member_of(&kind)?.report.protocol = Some("classic");
                Some(kind)
            }
        }
    }

    fn classic_request(&mut self, key: ApiKey, frame: &mut Frame) -> Option<RequestKind> {
        match key {
            ApiKey::JOIN_GROUP => {
                let body: JoinGroupRequest = request_body(frame)?;
                frame.summary = format!("session timeout {} ms", body.session_timeout_ms);
                let kind = self.call(frame, &body.group_id, &body.member_id, Some(SYNCING))?;
                let member = self.joining(frame, &kind)?;
                member.report.session_timeout_ms = Some(body.session_timeout_ms);
                member.has_foreign_assignments =
                    body.protocol_type.as_bytes() != consumer_protocol::PROTOCOL_TYPE.as_bytes();
                Some(kind)
            }
            ApiKey::SYNC_GROUP => {
                let body: SyncGroupRequest = request_body(frame)?;
                frame.summary = format!("generation {}", body.generation_id);
                self.call(frame, &body.group_id, &body.member_id, Some(STABLE))
            }
            ApiKey::HEARTBEAT => {
                let body: HeartbeatRequest = request_body(frame)?;
                frame.summary = format!("generation {}", body.generation_id);
                self.call(frame, &body.group_id, &body.member_id, Some(STABLE))
            }
            ApiKey::LEAVE_GROUP => {
                let body: LeaveGroupRequest = request_body(frame)?;
                let member = body.members.first();
                frame
                    .summary
                    .extend(member.and_then(|member| member.reason.as_ref()).map(named));
                let id = member.map_or(&body.member_id, |member| &member.member_id);
                self.call(frame, &body.group_id, id, Some(LEFT))
            }
            _ => None,
        }
    }

    #[inline(never)]
    pub(super) fn group_response(
        &mut self,
        frame: &mut Frame,
        request: &SentRequest,
        story: Story,
        call: &Call,
        errors: &[ErrorCode],
    ) -> Option<()> {
        let given_id = match ApiKey(frame.api_key?) {
            ApiKey::JOIN_GROUP => self.joined(frame, story),
            ApiKey::SYNC_GROUP => self.synced(frame, story).and(None),
            ApiKey::CONSUMER_GROUP_HEARTBEAT => self.consumer_heartbeat_answered(frame, story),
            _ => None,
        };
        if let Some(id) = given_id.filter(|id| !id.is_empty()) {
            self.name_member(story, named(&id));
        }
        let leads_to = call
            .leads_to
            .map(|state| self.state_after_success(story, state));
        let member = self.members.get_mut(&story)?;
        if errors.is_empty() {
            member.last_heard = Some(frame.time);
            member.report.commits += u32::from(frame.api_key == Some(ApiKey::OFFSET_COMMIT.0));
            if let Some(state) = leads_to {
                member.refused_id = None;
                member.enter(state, frame);
            }
        } else if errors.contains(&ErrorCode::UNKNOWN_MEMBER_ID)
            && member.report.inferred_state != Some(LEFT)
            && member.refused_id.as_ref() != Some(&call.member_id)
        {
            member.refused_id = Some(call.member_id.clone());
            member.report.evictions += 1;
            member.enter(EVICTED, frame);
            let silence = member
                .last_heard
                .take()
                .map(|heard| (request.time - heard).max(0.0));
            self.findings.evicted(&member.report, frame, silence);
            *self
                .evicted
                .slot((member.report.group_id.clone(), client_of(frame))) = story;
        } else if errors.contains(&ErrorCode::FENCED_MEMBER_EPOCH) {
            member.enter(FENCED, frame);
            self.findings.member_fenced(story, frame);
        }
        Some(())
    }

    /// Makes the frame part of a member's story, if that member is known.
    pub(super) fn involve_member(&mut self, frame: &mut Frame, group: &Str, member_id: &Str) {
        if let Some(story) = self.by_member_id.0.get(&(named(group), named(member_id))) {
            states_of(frame, *story);
        }
    }

    fn commit(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: OffsetCommitRequest = request_body(frame)?;
        frame.summary = listed(body.topics.iter().flat_map(|topic| {
            topic.partitions.iter().map(|each| {
                let partition =
                    self.partition_name(&topic.name, topic.topic_id, each.partition_index);
                (partition, " at offset ", each.committed_offset)
            })
        }));
        // A consumer that assigns itself partitions commits without being a member.
        if body.member_id.is_empty() {
            return None;
        }
        self.call(frame, &body.group_id, &body.member_id, None)
    }

    pub(super) fn call(
        &mut self,
        frame: &mut Frame,
        group: &Str,
        member_id: &Str,
        leads_to: Option<&'static str>,
    ) -> Option<RequestKind> {
        let (group, member_id) = (named(group), named(member_id));
        let story = match self.by_member_id.0.get(&(group.clone(), member_id.clone())) {
            Some(story) => *story,
            None => self
                .returning_member(frame, &group)
                .or_else(|| self.new_member(frame, &group))?,
        };
        states_of(frame, story);
        *self.by_connection.slot((group, frame.connection)) = story;
        if !member_id.is_empty() {
            self.name_member(story, member_id.clone());
        }
        Some(RequestKind::Member(
            story,
            Call {
                member_id,
                leads_to,
            },
        ))
    }

    /// A member with no known id is taken to be the one that used this connection before, or else
    /// one with the same host and client id that was evicted.
    fn returning_member(&self, frame: &Frame, group: &str) -> Option<Story> {
        let on_connection = self
            .by_connection
            .0
            .get(&(group.to_owned(), frame.connection));
        let evicted = self.evicted.0.get(&(group.to_owned(), client_of(frame)));
        let is_evicted =
            |story: &&Story| self.members[story].report.inferred_state == Some(EVICTED);
        on_connection.or(evicted.filter(is_evicted)).copied()
    }

    fn new_member(&mut self, frame: &Frame, group: &str) -> Option<Story> {
        let story = self.next_story()?;
        let report = Member {
            story,
            group_id: group.to_owned(),
            client_id: frame.client_id.clone(),
            ..Member::default()
        };
        self.members.insert(
            story,
            MemberStory {
                report,
                started_in: frame.number,
                ..MemberStory::default()
            },
        );
        let namesakes = self.by_client.slot(client_of(frame));
        if namesakes.len() == MAX_LISTED_ITEMS {
            namesakes.remove(0);
        }
        namesakes.push(story);
        Some(story)
    }

    fn name_member(&mut self, story: Story, id: String) -> Option<()> {
        let member = self.members.get_mut(&story)?;
        add_name(&mut member.report.member_ids, &id);
        *self.by_member_id.slot((member.report.group_id.clone(), id)) = story;
        Some(())
    }

    pub(super) fn member_of(&mut self, kind: &RequestKind) -> Option<&mut MemberStory> {
        match kind {
            RequestKind::Member(story, _) => self.members.get_mut(story),
            _ => None,
        }
    }

    pub(super) fn joining(
        &mut self,
        frame: &mut Frame,
        kind: &RequestKind,
    ) -> Option<&mut MemberStory> {
        let member = self.member_of(kind)?;
        member.enter(JOINING, frame);
        Some(member)
    }

    /// Gives the member id that the response names.
    fn joined(&mut self, frame: &mut Frame, story: Story) -> Option<Str> {
        let body: JoinGroupResponse = response_body(frame)?;
        if body.error_code == ErrorCode::NONE {
            let role = if body.leader == body.member_id {
                ", as leader"
            } else {
                ""
            };
            frame.summary = format!("generation {}{role}", body.generation_id);
            self.members.get_mut(&story)?.report.epoch = Some(body.generation_id);
        }
        Some(body.member_id)
    }

    #[inline(never)]
    fn synced(&mut self, frame: &mut Frame, story: Story) -> Option<()> {
        let body: SyncGroupResponse = response_body(frame)?;
        if body.error_code != ErrorCode::NONE || self.members.get(&story)?.has_foreign_assignments {
            return None;
        }
        let given: ConsumerProtocolAssignment = consumer_protocol::decode(&body.assignment).ok()?;
        let topics = given.assigned_partitions.iter();
        let assigned = Assignment::of(topics.map(|it| (&it.topic, Uuid::ZERO, &it.partitions)));
        frame.summary = format!("assigned {}", self.describe_assignment(&assigned));
        self.members.get_mut(&story)?.assign(assigned, frame);
        Some(())
    }
}

//! ConsumerGroupHeartbeat (KIP-848), which alone joins, assigns, acknowledges and leaves.

use super::assignment::Assignment;
use super::member::{LEFT, RECONCILING, STABLE};
use super::{RequestKind, Stories, Story, request_body, response_body};
use crate::Frame;
use crate::phrase::{Phrase, listed};
use kafka_xray_codec::messages::{ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse};
use kafka_xray_codec::{ErrorCode, Str};

const JOIN_EPOCH: i32 = 0;
/// A static member keeps its partitions until its session times out.
const STATIC_LEAVE_EPOCH: i32 = -2;

impl Stories {
    #[inline(never)]
    pub(super) fn consumer_heartbeat(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: ConsumerGroupHeartbeatRequest = request_body(frame)?;
        let (epoch, nameless) = (body.member_epoch, Str::default());
        let owned = body.topic_partitions.as_ref().map(|topics| {
            Assignment::of((topics.iter()).map(|it| (&nameless, it.topic_id, &it.partitions)))
        });
        let topics = body.subscribed_topic_names.iter().flatten();
        let pattern = body.subscribed_topic_regex.iter();
        let subscription = listed(topics.chain(pattern).filter(|it| !it.is_empty()));
        let purpose = match epoch {
            JOIN_EPOCH => Some(", to join"),
            STATIC_LEAVE_EPOCH => Some(", to leave for a while"),
            ..0 => Some(", to leave"),
            _ => None,
        };
        let holding = owned.as_ref().filter(|_| epoch > JOIN_EPOCH);
        frame.summary = (
            ("member epoch ", epoch, purpose),
            (!subscription.is_empty()).then_some((", subscribes to ", &subscription)),
            holding.map(|owned| (", has ", self.describe_assignment(owned))),
        )
            .worded();

        let leads_to = if epoch < 0 { LEFT } else { STABLE };
        let kind = self.call(frame, &body.group_id, &body.member_id, Some(leads_to))?;
        if epoch == JOIN_EPOCH {
            let member = self.joining(frame, &kind)?;
            (member.owned, member.assigned) = (Some(Assignment::default().fingerprint()), None);
        }
        let member = self.member_of(&kind)?;
        member.report.protocol = Some("consumer");
        member.owned = owned.map(|it| it.fingerprint()).or(member.owned);
        Some(kind)
    }

    /// Gives the member id that the response names.
    #[inline(never)]
    pub(super) fn consumer_heartbeat_answered(
        &mut self,
        frame: &mut Frame,
        story: Story,
    ) -> Option<Str> {
        let body: ConsumerGroupHeartbeatResponse = response_body(frame)?;
        if body.error_code != ErrorCode::NONE {
            frame.summary = body.error_message.as_ref().worded();
            return None;
        }
        let nameless = Str::default();
        let assigned = body.assignment.as_ref().map(|assignment| {
            let topics = assignment.topic_partitions.iter();
            Assignment::of(topics.map(|it| (&nameless, it.topic_id, &it.partitions)))
        });
        let given = (assigned.as_ref()).map(|it| (", assigned ", self.describe_assignment(it)));
        frame.summary = ("member epoch ", body.member_epoch, given).worded();

        let member = self.members.get_mut(&story)?;
        if body.member_epoch > 0 {
            member.report.epoch = Some(body.member_epoch);
        }
        let before = member.assigned.as_ref().map(Assignment::fingerprint);
        if let Some(assigned) = assigned.filter(|it| Some(it.fingerprint()) != before) {
            member.assign(assigned, frame);
        }
        body.member_id
    }

    /// A KIP-848 member is stable only once it has said that it has what it was given.
    pub(super) fn state_after_success(&self, story: Story, state: &'static str) -> &'static str {
        let member = &self.members[&story];
        let assigned = member.assigned.as_ref().map(Assignment::fingerprint);
        let is_behind = assigned.is_some() && assigned != member.owned;
        match member.report.protocol {
            Some("consumer") if state == STABLE && is_behind => RECONCILING,
            _ => state,
        }
    }
}

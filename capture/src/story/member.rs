//! One group member's states, as its own requests and their answers imply them.

use super::states_of;
use crate::{Frame, Member};
use kafka_xray_codec::transaction::StateMachine;

pub(super) const JOINING: &str = "Joining";
pub(super) const SYNCING: &str = "Syncing";
pub(super) const STABLE: &str = "Stable";
pub(super) const EVICTED: &str = "Evicted";
pub(super) const LEFT: &str = "Left";

/// The states that a capture can tell apart for one member of a consumer group.
pub fn member_machine() -> StateMachine {
    let states = [
        (
            JOINING,
            "It has asked to join, and waits for the other members.",
        ),
        (
            SYNCING,
            "It is in the new generation, and waits for its partitions.",
        ),
        (
            STABLE,
            "It has its partitions, and must keep sending heartbeats.",
        ),
        (EVICTED, "The coordinator no longer knows its member id."),
        (LEFT, "It has left the group."),
    ];
    let transitions = [
        (JOINING, SYNCING, "joined"),
        (JOINING, STABLE, "joined by heartbeat"),
        (SYNCING, STABLE, "assigned"),
        (SYNCING, JOINING, "rebalance"),
        (STABLE, JOINING, "rebalance"),
        (STABLE, EVICTED, "unknown member"),
        (STABLE, LEFT, "leave"),
        (EVICTED, JOINING, "rejoin"),
        (LEFT, JOINING, "rejoin"),
    ];
    StateMachine::new("Group member", &states, &transitions)
}

#[derive(Default)]
pub(super) struct MemberStory {
    pub(super) report: Member,
    /// When the coordinator last accepted one of its requests.
    pub(super) last_heard: Option<f64>,
    /// The id last refused, which several requests in flight may each hear about.
    pub(super) refused_id: Option<String>,
}

impl MemberStory {
    pub(super) fn enter(&mut self, state: &'static str, frame: &mut Frame) {
        if self.report.inferred_state.replace(state) != Some(state) {
            states_of(frame, self.report.story).push(state);
        }
    }
}

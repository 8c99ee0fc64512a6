//! The course of a rebalance, and the timers that evict members.

use kafka_xray_codec::{ErrorCode, Str};

use super::group::{ClassicGroup, Member};
use super::sync;
use crate::broker::GroupState::{CompletingRebalance, Empty, PreparingRebalance};
use crate::broker::{Event, Millis, node::Node};

/// What a group is waiting for.
#[derive(Clone, Copy, Debug)]
pub enum Timer {
    /// More first members. The delay starts again while they keep coming.
    InitialDelay {
        members_seen: usize,
        remaining: Millis,
    },
    /// Every member's JoinGroup.
    Joins,
    /// Every member's SyncGroup.
    Syncs,
}

impl ClassicGroup {
    pub fn next_deadline(&self) -> Option<Millis> {
        let sessions = self.members.iter().filter_map(Member::eviction_time);
        let pending = self.pending_members.values().copied();
        sessions
            .chain(pending)
            .chain(self.timer.map(|(at, _)| at))
            .min()
    }

    pub fn on_deadline(&mut self, node: &mut Node) {
        let now = node.now;
        self.pending_members.retain(|_, lapses| *lapses > now);
        let is_silent = |member: &Member| member.eviction_time().is_some_and(|at| at <= now);
        if self.evict(
            node,
            is_silent,
            "no heartbeat came within the session timeout",
        ) {
            self.rebalance(node);
        }
        self.end_joins_if_complete(node);
        match self
            .timer
            .take_if(|(at, _)| *at <= now)
            .map(|(_, timer)| timer)
        {
            Some(Timer::InitialDelay {
                members_seen,
                remaining,
            }) if self.members.len() > members_seen && remaining > 0 => {
                self.start_initial_delay(
                    node,
                    node.config.group_initial_rebalance_delay.min(remaining),
                    remaining,
                );
            }
            Some(Timer::InitialDelay { .. } | Timer::Joins) => self.end_joins(node),
            Some(Timer::Syncs) => self.evict_unsynced(node),
            None => {}
        }
    }

    /// Starts a rebalance, or moves on the one under way.
    pub fn rebalance(&mut self, node: &mut Node) {
        if self.state == CompletingRebalance {
            for member in &mut self.members {
                member.assignment.clear();
                member.answer_sync(node, sync::refusal(ErrorCode::REBALANCE_IN_PROGRESS));
            }
        }
        match self.state {
            PreparingRebalance => return self.end_joins_if_complete(node),
            Empty => self.start_initial_delay(
                node,
                node.config.group_initial_rebalance_delay,
                self.rebalance_timeout(),
            ),
            _ => self.timer = Some((node.after(self.rebalance_timeout()), Timer::Joins)),
        }
        self.enter(node, PreparingRebalance);
        self.end_joins_if_complete(node);
    }

    fn rebalance_timeout(&self) -> Millis {
        let timeouts = self
            .members
            .iter()
            .map(|member| member.rebalance_timeout_ms);
        timeouts.fold(0, i32::max).into()
    }

    fn start_initial_delay(&mut self, node: &Node, delay: Millis, allowance: Millis) {
        let timer = Timer::InitialDelay {
            members_seen: self.members.len(),
            remaining: allowance - delay,
        };
        self.timer = Some((node.after(delay), timer));
    }

    fn end_joins_if_complete(&mut self, node: &mut Node) {
        if matches!(self.timer, Some((_, Timer::Joins)))
            && self.pending_members.is_empty()
            && self.members.iter().all(|member| member.join_call.is_some())
        {
            self.end_joins(node);
        }
    }

    /// Begins the next generation with the members that have joined.
    fn end_joins(&mut self, node: &mut Node) {
        let cause = "it did not rejoin within the rebalance timeout";
        let is_late = |member: &Member| member.join_call.is_none() && member.instance_id.is_none();
        self.evict(node, is_late, cause);
        // A static member keeps its place until its session ends, but cannot lead in its absence.
        if let Some(present) = self.members.iter().position(|m| m.join_call.is_some()) {
            self.members[..=present].rotate_right(1);
        } else if !self.members.is_empty() {
            self.timer = Some((node.after(self.rebalance_timeout().max(1)), Timer::Joins));
            return;
        }
        self.generation = self.generation.wrapping_add(1);
        self.protocol = self.elect_protocol();
        self.note_subscriptions();
        if self.members.is_empty() {
            self.timer = None;
            self.enter(node, Empty);
            return self.store(node);
        }
        self.timer = Some((node.after(self.rebalance_timeout()), Timer::Syncs));
        self.enter(node, CompletingRebalance);
        let responses: Vec<_> = self
            .members
            .iter()
            .map(|m| self.join_response(&m.id))
            .collect();
        for (member, response) in self.members.iter_mut().zip(responses) {
            member.owes_sync = true;
            member.is_new = false;
            member.renew_session(node);
            if let Some(call) = member.join_call.take() {
                node.respond(&call, response);
            }
        }
    }

    /// Each member votes for its first choice among the protocols that all support.
    pub fn elect_protocol(&self) -> Option<Str> {
        let votes = self.members.iter().filter_map(|member| {
            let mut names = member.protocols.iter().map(|protocol| &protocol.name);
            names.find(|name| self.all_support(name))
        });
        let votes: Vec<_> = votes.collect();
        let count = |name: &&&Str| votes.iter().filter(|vote| vote == name).count();
        votes
            .iter()
            .rev()
            .max_by_key(count)
            .map(|name| (*name).clone())
    }

    fn evict_unsynced(&mut self, node: &mut Node) {
        let cause = "it sent no SyncGroup within the rebalance timeout";
        if self.evict(node, |member| member.owes_sync, cause) {
            self.rebalance(node);
        }
    }

    /// Returns whether anyone was late.
    fn evict(
        &mut self,
        node: &mut Node,
        is_late: impl Fn(&Member) -> bool,
        cause: &'static str,
    ) -> bool {
        let mut late: Vec<_> = self
            .members
            .extract_if(.., |member| is_late(member))
            .collect();
        for member in &mut late {
            member.dismiss(node);
            node.emit(Event::Evicted {
                client_id: member.client_id.to_string_lossy().into(),
                cause,
            });
        }
        !late.is_empty()
    }
}

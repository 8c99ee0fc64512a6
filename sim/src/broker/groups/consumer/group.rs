//! A consumer group: its epochs, its target assignment, and the timers that evict members.

use std::collections::BTreeMap;

use kafka_xray_codec::messages::leave_group_request::MemberIdentity;
use kafka_xray_codec::{ErrorCode, Str};

use super::assignors::{Assignor, Candidate};
use super::member::Member;
use super::subscriptions::ResolvedRegex;
use crate::broker::node::{Node, code_of, require};
use crate::broker::{Event, GroupState, Millis};

#[derive(Clone, Debug)]
pub struct ConsumerGroup {
    pub id: Str,
    /// Rises with each change that calls for a new target assignment.
    pub epoch: i32,
    /// The epoch for which the target assignment was made, and the Unix time of that or 0.
    pub assignment_epoch: i32,
    pub assigned_at: i64,
    /// Stands for the subscribed topics and their sizes in this epoch.
    pub topics_hash: i64,
    pub should_check_topics: bool,
    pub members: BTreeMap<Str, Member>,
    pub regexes: BTreeMap<Str, ResolvedRegex>,
}

impl ConsumerGroup {
    pub fn new(id: Str) -> Self {
        Self {
            id,
            epoch: 1,
            assignment_epoch: 1,
            assigned_at: 0,
            topics_hash: 0,
            should_check_topics: true,
            members: BTreeMap::new(),
            regexes: BTreeMap::new(),
        }
    }

    pub fn state(&self) -> GroupState {
        let is_done = |member: &Member| member.current.has_reached(self.assignment_epoch);
        if self.members.is_empty() {
            GroupState::Empty
        } else if self.epoch > self.assignment_epoch {
            GroupState::Assigning
        } else if self.members.values().all(is_done) {
            GroupState::Stable
        } else {
            GroupState::Reconciling
        }
    }

    pub fn member_ids(&self) -> Vec<String> {
        self.members.keys().map(Str::to_string).collect()
    }

    pub fn member(&self, id: &Str) -> Result<&Member, ErrorCode> {
        self.members.get(id).ok_or(ErrorCode::UNKNOWN_MEMBER_ID)
    }

    /// The id of the member that has this instance id.
    pub fn static_member(&self, instance_id: &Str) -> Option<&Str> {
        let has_it =
            |member: &Member| member.subscription.instance_id.as_ref() == Some(instance_id);
        self.members
            .iter()
            .find_map(|(id, member)| has_it(member).then_some(id))
    }

    /// An instance id that another member has taken over fences the one that had it.
    pub fn identified(&self, id: &Str, instance_id: Option<&Str>) -> Result<&Member, ErrorCode> {
        if let Some(instance_id) = instance_id {
            let owner = self
                .static_member(instance_id)
                .ok_or(ErrorCode::UNKNOWN_MEMBER_ID)?;
            require(owner == id, ErrorCode::FENCED_INSTANCE_ID)?;
        }
        self.member(id)
    }

    /// The one that most members ask for.
    pub fn assignor(&self) -> Assignor {
        let votes = |assignor: Assignor| {
            let asked = self
                .members
                .values()
                .filter_map(|member| member.subscription.assignor.as_ref());
            asked.filter(|name| **name == assignor.name()).count()
        };
        if votes(Assignor::Range) > votes(Assignor::Uniform) {
            Assignor::Range
        } else {
            Assignor::Uniform
        }
    }

    /// Makes a change, stores it and shows it. If it fails, the group stays as it was.
    pub fn change<T, E>(
        &mut self,
        node: &mut Node,
        change: impl FnOnce(&mut Self, &mut Node) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut next = self.clone();
        let result = change(&mut next, node)?;
        self.replace_with(node, next);
        Ok(result)
    }

    fn replace_with(&mut self, node: &mut Node, next: Self) {
        let before = std::mem::replace(self, next);
        self.store_changes(node, &before);
        if (before.state(), before.epoch) != (self.state(), self.epoch) {
            node.emit(Event::Group {
                group_id: self.id.to_string(),
                from: before.state(),
                to: self.state(),
                generation: self.epoch,
                members: self.member_ids(),
            });
        }
    }

    pub fn begin_epoch(&mut self, node: &Node) {
        self.epoch = self.epoch.saturating_add(1);
        self.topics_hash = self.hash_topics(&node.image);
    }

    /// Makes a target assignment for the current epoch, unless the last one is too recent.
    pub fn assign(&mut self, node: &Node) {
        let due = self
            .assigned_at
            .saturating_add(node.config.consumer_assignment_interval);
        if self.assignment_epoch >= self.epoch || self.assigned_at != 0 && node.wall_clock() < due {
            return;
        }
        let candidates = self.members.iter().map(|(id, member)| Candidate {
            id,
            instance_id: member.subscription.instance_id.as_ref(),
            topics: self
                .existing_topics(member, &node.image)
                .map(|topic| (topic.id, topic.partitions.len() as i32))
                .collect(),
            previous: &member.target,
        });
        let targets = self.assignor().assign(&Vec::from_iter(candidates));
        for (member, target) in self.members.values_mut().zip(targets) {
            member.target = target;
        }
        (self.assignment_epoch, self.assigned_at) = (self.epoch, node.wall_clock());
    }

    /// Removes members for good. Their partitions are free at once.
    pub fn remove(&mut self, node: &mut Node, ids: &[Str]) {
        if ids.is_empty() {
            return;
        }
        let mut next = self.clone();
        next.members.retain(|id, _| !ids.contains(id));
        next.forget_unused_regexes();
        next.begin_epoch(node);
        if next.members.is_empty() {
            (next.assignment_epoch, next.assigned_at) = (next.epoch, 0);
        }
        self.replace_with(node, next);
    }

    /// Serves LeaveGroup. Returns an error code for each of those who leave.
    pub fn leave(&mut self, node: &mut Node, leavers: &[MemberIdentity]) -> Vec<ErrorCode> {
        let id_of = |leaver: &MemberIdentity| {
            let instance_id = leaver.group_instance_id.as_ref();
            // An administrator need not know a static member's id.
            let owner = instance_id
                .and_then(|it| self.static_member(it))
                .filter(|_| leaver.member_id.is_empty());
            let id = owner.unwrap_or(&leaver.member_id);
            self.identified(id, instance_id).map(|_| id.clone())
        };
        let results: Vec<_> = leavers.iter().map(id_of).collect();
        self.remove(node, &Vec::from_iter(results.iter().flatten().cloned()));
        results.into_iter().map(code_of).collect()
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        let members = self.members.values();
        members
            .flat_map(|member| [Some(member.session_ends), member.revocation_ends])
            .flatten()
            .min()
    }

    pub fn on_deadline(&mut self, node: &mut Node) {
        let late = self.members.iter().filter_map(|(id, member)| {
            let cause = if member.session_ends <= node.now {
                "no heartbeat came within the session timeout"
            } else if member.revocation_ends? <= node.now {
                "it did not give up its partitions within the rebalance timeout"
            } else {
                return None;
            };
            Some((id.clone(), member.subscription.client_id.to_string(), cause))
        });
        for (id, client_id, cause) in Vec::from_iter(late) {
            node.emit(Event::Evicted { client_id, cause });
            self.remove(node, &[id]);
        }
    }
}

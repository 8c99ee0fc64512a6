//! A member, and its way from the partitions that it has to those that it should have.

use std::collections::{BTreeMap, BTreeSet};

use kafka_xray_codec::{Str, Uuid};

use crate::broker::Millis;

/// A topic's id, and an index.
pub type Partition = (Uuid, i32);
pub type Partitions = BTreeSet<Partition>;
/// Partitions, each with the epoch in which the member was given it.
pub type Holdings = BTreeMap<Partition, i32>;

/// The epoch of a static member that has left and means to come back.
pub const STATIC_LEAVE: i32 = -2;

#[derive(Clone, Debug, Default)]
pub struct Member {
    pub subscription: Subscription,
    pub target: Partitions,
    pub current: CurrentAssignment,
    pub session_ends: Millis,
    /// When it must have given up the partitions that it was told to.
    pub revocation_ends: Option<Millis>,
}

/// What a member has said about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subscription {
    pub instance_id: Option<Str>,
    pub rack_id: Option<Str>,
    pub client_id: Str,
    pub client_host: Str,
    pub topics: BTreeSet<Str>,
    /// Empty if it has none.
    pub regex: Str,
    pub rebalance_timeout_ms: i32,
    pub assignor: Option<Str>,
}

/// The numbers are those of the stored record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemberState {
    #[default]
    Stable = 0,
    /// It must give up partitions before it can enter the next epoch.
    UnrevokedPartitions = 1,
    /// It waits for others to give up some of its target.
    UnreleasedPartitions = 2,
}

/// The partitions that a member has on its way to its target.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CurrentAssignment {
    pub state: MemberState,
    pub epoch: i32,
    pub previous_epoch: i32,
    pub assigned: Holdings,
    pub revoking: Holdings,
}

/// What a member's next step depends on.
pub struct Situation<'a> {
    pub target_epoch: i32,
    /// The member's target, within the topics that it now subscribes to.
    pub target: Partitions,
    pub subscribed: &'a BTreeSet<Uuid>,
    /// What the member says that it has, if it says.
    pub owned: Option<&'a Partitions>,
    pub is_held_by_another: &'a dyn Fn(&Partition) -> bool,
}

impl Situation<'_> {
    /// A member that does not say is taken to have given nothing up.
    fn still_owns_any(&self, holdings: &Holdings) -> bool {
        self.owned
            .is_none_or(|owned| holdings.keys().any(|it| owned.contains(it)))
    }
}

impl CurrentAssignment {
    pub fn has_reached(&self, target_epoch: i32) -> bool {
        self.state == MemberState::Stable && self.epoch == target_epoch
    }

    pub fn holds(&self, partition: &Partition) -> bool {
        self.assigned.contains_key(partition) || self.revoking.contains_key(partition)
    }

    /// The epoch before is accepted from a member that missed an answer and has nothing it should not.
    pub fn accepts_heartbeat(&self, epoch: i32, owned: Option<&Partitions>) -> bool {
        let is_within = |owned: &Partitions| owned.iter().all(|it| self.assigned.contains_key(it));
        let is_retry =
            epoch < self.epoch && epoch == self.previous_epoch && owned.is_some_and(is_within);
        epoch == 0 || epoch == self.epoch || is_retry
    }

    /// An older epoch will do for partitions that the member has had ever since (KIP-1251).
    pub fn may_commit(&self, epoch: i32, mut partitions: impl Iterator<Item = Partition>) -> bool {
        let has_had = |partition| {
            let since = self
                .assigned
                .get(&partition)
                .or(self.revoking.get(&partition));
            since.is_some_and(|since| *since <= epoch)
        };
        epoch == self.epoch || epoch < self.epoch && partitions.all(has_had)
    }

    /// Where a heartbeat leaves the member.
    pub fn next(&self, situation: &Situation, has_subscription_changed: bool) -> Self {
        let must_stay = match self.state {
            MemberState::Stable => self.epoch == situation.target_epoch,
            MemberState::UnrevokedPartitions => situation.still_owns_any(&self.revoking),
            MemberState::UnreleasedPartitions => false,
        };
        match must_stay {
            false => self.towards_target(situation),
            true if has_subscription_changed => self.without_unsubscribed(situation),
            true => self.clone(),
        }
    }

    /// First it gives up what is no longer its own, and only then takes what is free.
    fn towards_target(&self, situation: &Situation) -> Self {
        let (mut assigned, revoking) = self.split(|it| situation.target.contains(it));
        if !revoking.is_empty() && situation.still_owns_any(&revoking) {
            return self.revoke(assigned, revoking);
        }
        let mut state = MemberState::Stable;
        for partition in &situation.target {
            if (situation.is_held_by_another)(partition) {
                state = MemberState::UnreleasedPartitions;
            } else {
                assigned.entry(*partition).or_insert(situation.target_epoch);
            }
        }
        Self {
            state,
            epoch: situation.target_epoch,
            previous_epoch: self.epoch,
            assigned,
            revoking: Holdings::new(),
        }
    }

    /// A topic that it has unsubscribed from is taken away before there is a new target.
    fn without_unsubscribed(&self, situation: &Situation) -> Self {
        let (assigned, mut revoking) =
            self.split(|(topic, _)| situation.subscribed.contains(topic));
        if revoking.is_empty() {
            return self.clone();
        }
        revoking.extend(&self.revoking);
        if situation.still_owns_any(&revoking) {
            return self.revoke(assigned, revoking);
        }
        Self {
            previous_epoch: self.epoch,
            assigned,
            ..self.clone()
        }
    }

    /// Its assigned partitions: those that stay, and those that go.
    fn split(&self, stays: impl Fn(&Partition) -> bool) -> (Holdings, Holdings) {
        self.assigned
            .clone()
            .into_iter()
            .partition(|(it, _)| stays(it))
    }

    fn revoke(&self, assigned: Holdings, revoking: Holdings) -> Self {
        Self {
            state: MemberState::UnrevokedPartitions,
            epoch: self.epoch,
            previous_epoch: self.epoch,
            assigned,
            revoking,
        }
    }
}

/// Nests sorted partitions under their topics, as messages do.
pub fn by_topic_id<'a, T>(
    partitions: impl IntoIterator<Item = &'a Partition>,
    topic: impl Fn(Uuid, Vec<i32>) -> T,
) -> Vec<T> {
    let partitions = Vec::from_iter(partitions);
    let topics = partitions.chunk_by(|a, b| a.0 == b.0);
    topics
        .map(|run| topic(run[0].0, run.iter().map(|(_, index)| *index).collect()))
        .collect()
}

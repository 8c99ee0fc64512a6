//! A group's evidence, arranged for looking things up.

use super::{COPY_SKEW_MS, pace::Pace};
use crate::groups::{
    GroupEvidence, GroupMember, History, PartitionFacts, TopicPartition,
    evidence::{Commit, Origin, Tenure},
};
use kafka_xray_codec::text::{duration, short_duration};
use std::collections::BTreeMap;

static NO_PACE: Pace = Pace::NONE;

pub(super) struct Scene<'a> {
    pub evidence: &'a GroupEvidence,
    holders: BTreeMap<&'a TopicPartition, &'a GroupMember>,
    commits: BTreeMap<&'a TopicPartition, &'a Commit>,
    tenures: BTreeMap<&'a str, &'a Tenure>,
    /// By member id. The partitions that no member has share one.
    paces: BTreeMap<Option<&'a str>, Pace<'a>>,
}

impl<'a> Scene<'a> {
    pub fn of(evidence: &'a GroupEvidence) -> Self {
        let members = evidence.facts.description.iter().flat_map(|it| &it.members);
        let history = evidence.facts.history.iter();
        let present = history
            .clone()
            .flat_map(|it| &it.tenures)
            .filter(|it| it.left_at.is_none());
        let mut scene = Self {
            evidence,
            holders: members
                .flat_map(|it| it.partitions.iter().map(move |place| (place, it)))
                .collect(),
            commits: history
                .flat_map(|it| &it.commits)
                .map(|it| (&it.place, it))
                .collect(),
            tenures: present
                .map(|it| (it.member.member_id.as_str(), it))
                .collect(),
            paces: BTreeMap::new(),
        };
        let mut shares = BTreeMap::<_, Vec<_>>::new();
        for facts in &evidence.partitions {
            shares
                .entry(scene.member_id(&facts.place))
                .or_default()
                .push(facts);
        }
        scene.paces = shares
            .into_iter()
            .map(|(id, share)| (id, Pace::of(&scene, &share)))
            .collect();
        scene
    }

    pub fn history(&self) -> Option<&'a History> {
        self.evidence.facts.history.as_ref()
    }

    pub fn holder(&self, place: &TopicPartition) -> Option<&'a GroupMember> {
        self.holders.get(place).copied()
    }

    pub fn member_id(&self, place: &TopicPartition) -> Option<&'a str> {
        self.holder(place).map(|it| it.member_id.as_str())
    }

    pub fn commit(&self, place: &TopicPartition) -> Option<&'a Commit> {
        self.commits.get(place).copied()
    }

    /// When the partition's member was given it, if the history goes back that far.
    pub fn assigned_at(&self, place: &TopicPartition) -> Option<i64> {
        self.tenures
            .get(self.member_id(place)?)
            .map(|it| it.assigned_at)
    }

    /// How the partition's member has been committing.
    pub fn pace(&self, place: &TopicPartition) -> &Pace<'a> {
        self.paces.get(&self.member_id(place)).unwrap_or(&NO_PACE)
    }

    pub fn is_from_files(&self) -> bool {
        matches!(self.evidence.origin, Origin::Files)
    }

    /// How far apart in time its parts may have been read.
    pub fn copy_skew(&self) -> i64 {
        if self.is_from_files() {
            COPY_SKEW_MS
        } else {
            0
        }
    }

    pub fn watched_ms(&self) -> Option<i64> {
        match &self.evidence.origin {
            Origin::Cluster(cluster) => cluster.watched_ms.map(i64::from),
            Origin::Files => None,
        }
    }

    /// The time of the evidence. A partition's own records show that time went on, too.
    pub fn now(&self, facts: &PartitionFacts) -> i64 {
        self.evidence.now.max(facts.written_at.unwrap_or(0))
    }

    pub fn state(&self) -> Option<&'a str> {
        self.evidence
            .facts
            .description
            .as_ref()
            .map(|it| it.state.as_str())
    }

    pub fn is_rebalancing(&self) -> bool {
        self.state()
            .is_some_and(|it| !["Stable", "Empty", "Dead"].contains(&it))
    }

    /// What would turn this evidence's guess about movement into an observation.
    pub fn closer_look(&self) -> &'static str {
        match self.watched_ms() {
            _ if self.is_from_files() => "Asking the cluster settles it.",
            Some(_) => "Watching for longer settles it.",
            None => "Watching settles it.",
        }
    }
}

impl PartitionFacts {
    /// Whether its offset has gone forward since the watch began.
    pub(super) fn has_moved(&self) -> bool {
        self.first
            .as_ref()
            .is_some_and(|it| self.committed_offset > it.committed_offset)
    }
}

/// The time from one moment to a later one. Stamps can be anything, so it never overflows.
pub(super) fn between(earlier: i64, later: i64) -> i64 {
    later.saturating_sub(earlier).max(0)
}

/// A length of time in words.
pub(super) fn span(milliseconds: i64) -> String {
    match milliseconds.unsigned_abs() {
        short @ ..120_000 => short_duration(short),
        long => duration(long),
    }
}

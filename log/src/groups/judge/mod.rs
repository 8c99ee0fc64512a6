//! The one judge of why a group stands where it does, whether the evidence is from files or a cluster.

mod advice;
mod causes;
mod evictions;
mod headline;
mod pace;
mod progress;
mod scene;
mod waiting;

use super::{
    Blocker, BlockingTransaction, Cause, GroupEvidence, GroupFacts, GroupPartition, GroupReport,
    GroupType, PartitionFacts, TopicPartition, evidence::Next,
};
use crate::{
    limits::{LISTED_DOUBTS, REPEATED_MEMBER_BYTES},
    remarks::push_distinct,
};
use kafka_xray_codec::text::quoted;
use scene::Scene;
use std::collections::BTreeSet;

/// The files of a running broker are copied one after another, which can take this long.
const COPY_SKEW_MS: i64 = 60_000;

/// A report, and whether watching on could change it.
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GroupJudgement {
    /// The answer so far.
    pub report: GroupReport,
    /// Whether some partition has neither moved nor been explained.
    pub watch_on: bool,
}

/// The conclusion about one partition.
struct Conclusion<'a> {
    cause: Cause,
    explanation: String,
    doubts: Vec<String>,
    /// What to do, where the cause alone does not say.
    advice: Option<String>,
    /// The transaction that is the cause.
    blocker: Option<&'a Blocker>,
    /// Whether watching on could not change it.
    is_settled: bool,
}

impl Conclusion<'_> {
    fn new(cause: Cause, explanation: impl Into<String>) -> Self {
        Self {
            cause,
            explanation: explanation.into(),
            doubts: Vec::new(),
            advice: None,
            blocker: None,
            is_settled: false,
        }
    }

    fn settled(self) -> Self {
        Self {
            is_settled: true,
            ..self
        }
    }

    fn doubting<T: Into<String>>(mut self, doubts: impl IntoIterator<Item = T>) -> Self {
        for doubt in doubts {
            push_distinct(&mut self.doubts, doubt.into());
        }
        self
    }
}

pub(super) fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// The partitions to gather evidence on: those that a group is assigned or has offsets in. Between
/// two members, those of the members that left are among them.
pub fn places_of(facts: &GroupFacts) -> Vec<TopicPartition> {
    let members = facts.description.iter().flat_map(|it| &it.members);
    let mut places: BTreeSet<_> = members.flat_map(|it| &it.partitions).collect();
    if let Some(history) = &facts.history {
        if places.is_empty() {
            places.extend(history.tenures.iter().flat_map(|it| &it.member.partitions));
        }
        places.extend(history.commits.iter().map(|it| &it.place));
        places.extend(history.pending.iter().map(|it| &it.place));
    }
    places.into_iter().cloned().collect()
}

/// Concludes no more than the evidence shows, and says what could make each conclusion wrong.
pub fn judge(evidence: &GroupEvidence) -> GroupJudgement {
    let scene = Scene::of(evidence);
    let has_offsets = evidence
        .partitions
        .iter()
        .any(|it| it.committed_offset.is_some());
    let mut judged: Vec<_> = evidence
        .partitions
        .iter()
        .map(|it| (it, causes::of(&scene, it)))
        .collect();
    // That a member once had a partition does not make it one that the group reads.
    judged.retain(|(facts, conclusion)| {
        let is_read = facts.committed_offset.is_some() || scene.holder(&facts.place).is_some();
        is_read
            || !has_offsets
            || matches!(conclusion.cause, Cause::Rebalancing | Cause::PendingOffsets)
    });
    judged.sort_by(|one, other| one.0.place.cmp(&other.0.place));
    let partitions: Vec<_> = judged
        .iter()
        .map(|(facts, it)| partition(&scene, facts, it))
        .collect();
    let (group, description) = (&evidence.facts.group, evidence.facts.description.as_ref());
    let headline = headline::of(evidence, &partitions).unwrap_or_else(|| reads_nothing(evidence));
    let report = GroupReport {
        cause: partitions
            .iter()
            .map(|it| it.cause)
            .min()
            .unwrap_or(Cause::Unknown),
        certain: !partitions.is_empty() && partitions.iter().all(|it| it.certain),
        group_type: description.map(|it| it.group_type),
        state: description.map(|it| it.state.clone()),
        members: description.map(|it| it.members.clone()).unwrap_or_default(),
        advice: advice::sentences(&judged),
        commands: advice::commands(evidence, &judged),
        partitions,
        ..unanswered(group, headline, evidence.gaps.clone())
    };
    // A group that is starting has members before it has partitions.
    let is_starting = judged.is_empty() && scene.is_rebalancing();
    GroupJudgement {
        report,
        watch_on: is_starting || judged.iter().any(|it| !it.1.is_settled),
    }
}

/// The report on a group of which nothing was found.
pub(super) fn unanswered(group: &str, headline: String, mut doubts: Vec<String>) -> GroupReport {
    doubts.truncate(LISTED_DOUBTS);
    GroupReport {
        group: group.into(),
        cause: Cause::Unknown,
        headline,
        certain: false,
        doubts,
        group_type: None,
        state: None,
        members: Vec::new(),
        partitions: Vec::new(),
        advice: Vec::new(),
        commands: Vec::new(),
    }
}

fn reads_nothing(evidence: &GroupEvidence) -> String {
    let group = quoted(&evidence.facts.group);
    match &evidence.facts.description {
        Some(it) if it.group_type == GroupType::Share => {
            format!("{group} is a share group, which acknowledges records and commits no offsets.")
        }
        Some(it) if it.members.is_empty() => {
            format!("The group {group} has no members, and no committed offsets were found.")
        }
        Some(it) => format!(
            "The group {group} is {}, but no committed offsets were found, and no partition that a member \
             is assigned. Its topics may not exist, or its members may not be consumers.",
            it.state
        ),
        None => format!("No committed offsets of the group {group} were found."),
    }
}

fn partition(scene: &Scene, facts: &PartitionFacts, conclusion: &Conclusion) -> GroupPartition {
    let (cause, blocker, ends) = (conclusion.cause, conclusion.blocker, facts.ends);
    let offset_lag = ends.zip(facts.committed_offset);
    let offset_lag = offset_lag.map(|(ends, offset)| ends.high_watermark.saturating_sub(offset));
    let is_all_read = matches!(facts.next, Next::Nothing) && !causes::is_held_back(facts);
    let holder = scene.holder(&facts.place).filter(|it| {
        it.member_id.len() + it.client_id.len() + it.host.len() <= REPEATED_MEMBER_BYTES
    });
    let has_stopped = matches!(
        cause,
        Cause::NoProgress | Cause::NoMembers | Cause::Rebalancing
    );
    GroupPartition {
        topic: facts.place.topic.clone(),
        partition: facts.place.partition,
        committed_offset: facts.committed_offset,
        lag: offset_lag.map(|lag| {
            if is_all_read && cause != Cause::OffsetOutOfRange {
                0
            } else {
                lag.max(0)
            }
        }),
        cause,
        certain: conclusion.doubts.is_empty()
            && scene.evidence.gaps.is_empty()
            && cause != Cause::Unknown,
        explanation: conclusion.explanation.clone(),
        doubts: conclusion.doubts.clone(),
        offset_lag,
        log_start_offset: ends.map(|it| it.log_start_offset),
        last_stable_offset: ends.map(|it| it.last_stable_offset),
        high_watermark: ends.map(|it| it.high_watermark),
        member_id: holder.map(|it| it.member_id.clone()),
        client_id: holder.map(|it| it.client_id.clone()),
        host: holder.map(|it| it.host.clone()),
        stopped_at: facts
            .next
            .record()
            .filter(|_| has_stopped)
            .map(|it| it.offset),
        transactional_id: blocker.and_then(|it| it.transactional_id.clone()),
        blocked_at: match cause {
            Cause::OpenTransaction | Cause::HangingTransaction => {
                ends.map(|it| it.last_stable_offset)
            }
            _ => blocker.and_then(|it| it.start_offset),
        },
        transaction: blocker.map(|it| BlockingTransaction {
            place: it.place.clone(),
            producer_id: it.producer_id,
            verdict: it.verdict,
            start_timestamp: it.started_at,
            owner: it.owner.clone(),
        }),
    }
}

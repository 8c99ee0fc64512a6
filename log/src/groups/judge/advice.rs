//! What to do. An abort is suggested only as the judge of transactions allows.

use super::Conclusion;
use crate::{
    Advice,
    groups::{Cause, GroupEvidence, PartitionFacts, TransactionStanding, evidence::Origin},
    remarks::push_distinct,
};
use kafka_xray_codec::{semantics::transaction::Target, text::shell_word};

type Judged<'a> = [(&'a PartitionFacts, Conclusion<'a>)];

fn gravest_first<'j, 'a>(judged: &'j Judged<'a>) -> Vec<&'j (&'a PartitionFacts, Conclusion<'a>)> {
    let mut all: Vec<_> = judged.iter().collect();
    all.sort_by_key(|it| it.1.cause);
    all
}

pub(super) fn sentences(judged: &Judged) -> Vec<String> {
    let mut list = Vec::new();
    for (_, conclusion) in gravest_first(judged) {
        if let Some(sentence) = conclusion.advice.as_deref().or(usual(conclusion)) {
            push_distinct(&mut list, sentence.to_owned());
        }
    }
    list
}

fn usual(conclusion: &Conclusion) -> Option<&'static str> {
    Some(
        match (conclusion.blocker.map(|it| it.verdict), conclusion.cause) {
            (Some(TransactionStanding::Hanging), _) => {
                "Neither its producer nor a timeout will end the transaction, so abort it. Restarting the group does not help."
            }
            (Some(TransactionStanding::Open), _) => {
                "Look at the application that owns the transaction: it may be frozen, or gone. The group goes on once \
             the transaction commits, aborts or times out, and restarting the group does not help."
            }
            (Some(TransactionStanding::Ending), _) => {
                "The transaction is decided. If its marker does not arrive, look at the coordinator's broker, and at \
             the partition's in-sync replicas."
            }
            (Some(_), _) => "Learn whether the transaction hangs before aborting it.",
            (_, Cause::OffsetOutOfRange) => {
                "A member that starts will follow auto.offset.reset, and skip or repeat records, or fail if that is \
             none. To choose for yourself, reset the offset while the group has no members."
            }
            (_, Cause::Unreplicated) => {
                "Look for a follower that is down or slow. No abort or restart of the group helps."
            }
            (_, Cause::Rebalancing) => {
                "If the rebalance does not end, look for a member that is slow to rejoin, or that keeps restarting."
            }
            (_, Cause::NoProgress) => {
                "Look in the member's log for a failure on the record where it stopped, and for a paused partition or a \
             call that never returns. Mend the handler, or skip the record while the group has no members."
            }
            (_, Cause::NoMembers) => {
                "Start the application, or delete the group's offsets if it no longer reads that topic."
            }
            _ => return None,
        },
    )
}

pub(super) fn commands(evidence: &GroupEvidence, judged: &Judged) -> Vec<Advice> {
    let (flags, is_live) = match &evidence.origin {
        Origin::Cluster(cluster) => (cluster.flags.as_str(), true),
        Origin::Files => ("--bootstrap-server HOST:PORT", false),
    };
    let group = shell_word(Some(&evidence.facts.group), "GROUP");
    let mut list = Vec::new();
    let mut suggest = |purpose: &str, tool: &str, arguments: &str| {
        let command = format!("{tool} {flags} {arguments}");
        let purpose = purpose.into();
        push_distinct(&mut list, Advice { purpose, command });
    };
    let is_doubtful = |it: &Conclusion| it.cause < Cause::CatchingUp && !it.doubts.is_empty();
    if !is_live && judged.iter().any(|it| is_doubtful(&it.1)) {
        suggest(
            "Ask the cluster",
            "kafka-xray why",
            &format!("--group {group}"),
        );
    }
    for (facts, conclusion) in gravest_first(judged) {
        let is_certain = conclusion.doubts.is_empty() && evidence.gaps.is_empty();
        let blocker = conclusion.blocker;
        if let Some(remedy) = blocker
            .and_then(|it| it.remedy.as_ref())
            .filter(|_| is_certain)
        {
            suggest(
                &remedy.purpose,
                "kafka-xray transactions",
                &remedy.arguments,
            );
        } else if let Some(place) = blocker.and_then(|it| it.place.as_ref()) {
            let (topic, partition) = (Some(place.topic.as_str()), Some(place.partition));
            let target = Target {
                topic,
                partition,
                start_offset: 0,
                transactional_id: None,
            };
            let arguments = format!("diagnose {}", target.partition_flags());
            suggest(
                "See whether the transaction hangs",
                "kafka-xray transactions",
                &arguments,
            );
        }
        let (purpose, target) = match (conclusion.cause, facts.next.record()) {
            (Cause::OffsetOutOfRange, _) => (
                "a reset to the first record that is left",
                "--to-earliest".into(),
            ),
            (Cause::NoProgress, Some(next)) if is_certain => (
                "skipping the record, which the group would then never get",
                format!("--to-offset {}", next.offset.saturating_add(1)),
            ),
            _ => continue,
        };
        let topic = shell_word(
            Some(&format!("{}:{}", facts.place.topic, facts.place.partition)),
            "TOPIC:PARTITION",
        );
        let arguments =
            format!("--group {group} --topic {topic} --reset-offsets {target} --dry-run");
        suggest(
            &format!("Preview {purpose}"),
            "kafka-consumer-groups.sh",
            &arguments,
        );
    }
    list
}

//! Gathers what a set of files shows of its groups, and what it lacks, for the judge.

mod needed;
mod partition;
mod transaction;

use super::{
    GroupEvidence, GroupFacts, GroupReport, TopicNames, TopicPartition,
    evidence::Origin,
    judge::{self, judge},
    owner::owner_among,
    replay::Replay,
    unknown::unknown_in_files,
};
use crate::{Files, InternalTopic, Partition, evidence::Name};
use kafka_xray_codec::text::{plural, quoted};
use std::collections::BTreeMap;

pub(crate) use needed::needed;

/// The topics that only brokers stamp. A controller writes to the last twice a second, busy or not.
const CLOCKS: [&str; 3] = [
    "__consumer_offsets",
    "__transaction_state",
    "__cluster_metadata",
];

fn is_offsets_log(partition: &Partition) -> bool {
    partition.summary.internal_topic == Some(InternalTopic::ConsumerOffsets)
}

/// The partitions that have names. Of several copies, it holds the one that goes furthest.
struct Copies<'a> {
    by_name: BTreeMap<TopicPartition, &'a Partition>,
    offsets_logs: Vec<&'a Partition>,
    names: TopicNames,
    now: i64,
}

impl<'a> Copies<'a> {
    fn of(partitions: &[&'a Partition]) -> Self {
        let mut partitions = partitions.to_vec();
        partitions.sort_by_key(|it| (it.summary.log_end_offset, !it.summary.from_dump));
        let (mut by_name, mut offsets_logs) = (BTreeMap::new(), Vec::new());
        let (mut names, mut now) = (TopicNames::new(), 0);
        // All the partitions share the names in the KRaft metadata.
        if let Some(first) = partitions.first() {
            names.extend(first.topic_names.all());
        }
        for partition in partitions {
            let summary = &partition.summary;
            let name = Name::of(summary);
            if summary.internal_topic.is_some() || name.topic.is_some_and(|it| CLOCKS.contains(&it))
            {
                now = now.max(partition.scanned.clock.time());
            }
            if let Some((topic, number)) = name.topic.zip(name.partition) {
                by_name.insert(TopicPartition::new(topic, number), partition);
                names.extend(summary.topic_id.clone().map(|id| (id, topic.into())));
            } else if is_offsets_log(partition) {
                offsets_logs.push(partition);
            }
        }
        offsets_logs.extend(by_name.values().filter(|it| is_offsets_log(it)));
        Self {
            by_name,
            offsets_logs,
            names,
            now,
        }
    }
}

/// A group, and the partition of `__consumer_offsets` that holds it.
struct Found<'a> {
    facts: GroupFacts,
    log: &'a Partition,
    unread: u64,
}

#[derive(Default)]
struct Search<'a> {
    found: Vec<Found<'a>>,
    /// The groups that were passed over, each with the number of its partition.
    others: Vec<(String, Option<i32>)>,
    /// Why a group could be missing.
    gaps: Vec<String>,
}

async fn search<'a, F: Files>(
    files: &F,
    copies: &Copies<'a>,
    only: Option<&str>,
) -> Result<Search<'a>, F::Error> {
    let mut search = Search::default();
    let mut found = BTreeMap::<String, Found>::new();
    for &log in &copies.offsets_logs {
        let replay = Replay::read(files, log, only).await?;
        let (unread, number) = (replay.unread, Name::of(&log.summary).partition);
        let others = replay
            .others
            .iter()
            .map(|it| (String::from_utf8_lossy(it).into(), number));
        search.others.extend(others);
        search
            .gaps
            .extend(offsets_gaps(log, unread).into_iter().take(1));
        for facts in replay.into_facts(&copies.names)? {
            // Copies that have lost their names are told apart only by their groups.
            let time = |it: &Partition| it.scanned.clock.time();
            if found
                .get(&facts.group)
                .is_none_or(|it| time(it.log) <= time(log))
            {
                found.insert(facts.group.clone(), Found { facts, log, unread });
            }
        }
    }
    search.found = found.into_values().collect();
    Ok(search)
}

/// Why this log may not hold a group's latest offsets and members.
fn offsets_gaps(log: &Partition, unread: u64) -> Vec<String> {
    let summary = &log.summary;
    let mut gaps: Vec<_> = log.gathered.doubts().cloned().collect();
    if summary.first_offset() > 0 && (!log.start.is_known || log.start.earlier.is_some()) {
        gaps.push(format!(
            "Its segments begin at offset {}, and earlier ones may hold offsets and members.",
            summary.first_offset()
        ));
    }
    if unread > 0 {
        let remedy = match summary.from_dump {
            true => "Groups are read from segments, and not from dumps",
            false => "Asking the cluster settles it",
        };
        gaps.push(format!(
            "{} could not be read. {remedy}.",
            plural(unread, "record")
        ));
    }
    let name = quoted(&summary.directory);
    gaps.iter().map(|gap| format!("In {name}: {gap}")).collect()
}

/// A report on each group in the `__consumer_offsets` among `partitions`, the gravest first. With
/// `only`, there is one report, whether or not that group is found.
pub async fn groups_in<F: Files>(
    files: &F,
    partitions: &[&Partition],
    only: Option<&str>,
) -> Result<Vec<GroupReport>, F::Error> {
    let copies = Copies::of(partitions);
    let Search {
        found,
        others,
        gaps,
    } = search(files, &copies, only).await?;
    if let Some(group) = only.filter(|_| found.is_empty()) {
        let given: Vec<_> = copies
            .offsets_logs
            .iter()
            .map(|it| Name::of(&it.summary).partition)
            .collect();
        let others: Vec<_> = others
            .iter()
            .map(|(name, number)| (name.as_str(), *number))
            .collect();
        return Ok(vec![judge::unanswered(
            group,
            unknown_in_files(group, &given, &others),
            gaps,
        )]);
    }
    let mut gathered = Vec::new();
    for it in found {
        gathered.push(evidence(files, &copies, it).await?);
    }
    name_owners(files, &copies, &mut gathered, only.is_some()).await?;
    let mut reports: Vec<_> = gathered.iter().map(|it| judge(it).report).collect();
    reports.sort_by_key(|it| it.cause);
    Ok(reports)
}

async fn evidence<F: Files>(
    files: &F,
    copies: &Copies<'_>,
    Found { facts, log, unread }: Found<'_>,
) -> Result<GroupEvidence, F::Error> {
    let history = facts.history.iter();
    let commits = history.clone().flat_map(|it| &it.commits);
    let commits: BTreeMap<_, _> = commits.map(|it| (&it.place, it)).collect();
    let mut pending: Vec<_> = history.flat_map(|it| &it.pending).collect();
    pending.sort_by_key(|it| std::cmp::Reverse(it.log_offset));
    // The earliest comes last, and stays.
    let pending: BTreeMap<_, _> = pending.into_iter().map(|it| (&it.place, it)).collect();
    let (mut partitions, mut holders) = (Vec::new(), BTreeMap::new());
    for place in judge::places_of(&facts) {
        let (copy, commit) = (
            copies.by_name.get(&place).copied(),
            commits.get(&place).copied(),
        );
        let holder = pending.get(&place).map(|it| {
            let read = || transaction::holding(log, it);
            holders.entry(it.producer_id).or_insert_with(read).clone()
        });
        let mut gathered = partition::facts(files, place, copy, commit).await?;
        gathered.pending = holder.flatten();
        partitions.push(gathered);
    }
    Ok(GroupEvidence {
        facts,
        origin: Origin::Files,
        now: copies.now,
        partitions,
        gaps: offsets_gaps(log, unread),
        history_gap: None,
    })
}

/// A transaction's owner is in a group of its own, so after a search for one group, all are read.
async fn name_owners<F: Files>(
    files: &F,
    copies: &Copies<'_>,
    gathered: &mut [GroupEvidence],
    is_partial: bool,
) -> Result<(), F::Error> {
    let mut partitions = gathered.iter().flat_map(|it| &it.partitions);
    if partitions.all(|it| it.blocker.is_none() && it.pending.is_none()) {
        return Ok(());
    }
    let groups: Vec<_> = if is_partial {
        let all = search(files, copies, None).await?.found;
        all.into_iter().map(|it| it.facts).collect()
    } else {
        gathered.iter().map(|it| it.facts.clone()).collect()
    };
    let mut owners = BTreeMap::new();
    let partitions = gathered.iter_mut().flat_map(|it| &mut it.partitions);
    for blocker in partitions.flat_map(|it| it.blocker.iter_mut().chain(&mut it.pending)) {
        let Some(producer) = blocker.producer_id else {
            continue;
        };
        let id = blocker.transactional_id.as_deref();
        let find = || owner_among(&groups, producer, id, blocker.started_at);
        blocker.owner = owners
            .entry((producer, blocker.started_at))
            .or_insert_with(find)
            .clone();
    }
    Ok(())
}

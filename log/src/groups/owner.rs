//! Whose a transaction is. No broker records that, but groups give it away.
//!
//! Kafka Streams puts its instance's process id both in its transactional ids and in its members'
//! metadata. Any other application that commits offsets in its transactions shows which partitions
//! it was reading, and its group shows who had those.

use super::{GroupFacts, GroupMember, OwnerEvidence, TransactionOwner, evidence::Tenure};

const UUID_LENGTH: usize = 36;

/// The application id, process id and thread number in a transactional id of Kafka Streams.
fn streams_parts(transactional_id: &str) -> Option<(&str, &str, &str)> {
    let (rest, thread) = transactional_id.rsplit_once('-')?;
    let (application, process) = rest.split_at_checked(rest.len().checked_sub(UUID_LENGTH)?)?;
    let is_uuid = process.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_streams = is_uuid && thread.parse::<u32>().is_ok();
    is_streams.then_some((application.strip_suffix('-')?, process, thread))
}

/// The group of the Streams application that would have this transactional id.
pub fn streams_application(transactional_id: &str) -> Option<&str> {
    streams_parts(transactional_id).map(|it| it.0)
}

/// Names a member only if one alone fits.
pub fn find_owner(evidence: &OwnerEvidence) -> Option<TransactionOwner> {
    let id = evidence.transactional_id.as_deref();
    owner_among(
        &evidence.groups,
        evidence.producer_id,
        id,
        evidence.started_at,
    )
}

pub(super) fn owner_among(
    groups: &[GroupFacts],
    producer_id: i64,
    transactional_id: Option<&str>,
    started_at: Option<i64>,
) -> Option<TransactionOwner> {
    let by_process = transactional_id.and_then(|id| by_process_id(groups, id));
    by_process.or_else(|| by_offsets(groups, producer_id, started_at))
}

fn tenures(facts: &GroupFacts) -> impl DoubleEndedIterator<Item = &Tenure> {
    facts.history.iter().flat_map(|it| &it.tenures)
}

fn present(facts: &GroupFacts) -> impl Iterator<Item = &GroupMember> {
    facts.description.iter().flat_map(|it| &it.members)
}

fn by_process_id(groups: &[GroupFacts], transactional_id: &str) -> Option<TransactionOwner> {
    let (application, process, thread) = streams_parts(transactional_id)?;
    let facts = groups.iter().find(|it| it.group == application)?;
    let past = tenures(facts)
        .rev()
        .map(|it| (&it.member, it.left_at.is_some()));
    let mut all = present(facts).map(|it| (it, false)).chain(past);
    let thread = format!("-StreamThread-{thread}-");
    let (member, has_left) = all.find(|(it, _)| {
        it.process_id.as_deref() == Some(process) && it.client_id.contains(&thread)
    })?;
    Some(owner(facts, Some(member), has_left))
}

fn by_offsets(
    groups: &[GroupFacts],
    producer_id: i64,
    started_at: Option<i64>,
) -> Option<TransactionOwner> {
    let commits = groups.iter().filter_map(|facts| {
        let history = facts.history.as_ref()?;
        let commit = history
            .producers
            .iter()
            .find(|it| it.producer_id == producer_id)?;
        Some((facts, history, commit))
    });
    let (facts, history, commit) = commits.max_by_key(|it| it.2.timestamp)?;
    let has_it = |member: &GroupMember| member.partitions.contains(&commit.place);
    // One that left before this transaction began may have handed the transactional id on.
    let since = commit.timestamp.max(started_at.unwrap_or(i64::MIN));
    let held = tenures(facts).rev().find(|it| {
        has_it(&it.member)
            && it.assigned_at <= commit.timestamp
            && it.left_at.is_none_or(|left| left >= since)
    });
    if let Some(held) = held {
        // The end of a log may hold a member's assignment and not its name.
        let described = present(facts).find(|it| it.member_id == held.member.member_id);
        let member = described.unwrap_or(&held.member);
        return Some(owner(facts, Some(member), held.left_at.is_some()));
    }
    let is_unchanged = history.changed_at.is_none_or(|it| it <= commit.timestamp);
    let member = present(facts).find(|it| is_unchanged && has_it(it));
    Some(owner(facts, member, false))
}

fn owner(facts: &GroupFacts, member: Option<&GroupMember>, has_left: bool) -> TransactionOwner {
    let member = member.filter(|it| !it.host.is_empty());
    TransactionOwner {
        group: facts.group.clone(),
        client_id: member.map(|it| it.client_id.clone()),
        host: member.map(|it| it.host.clone()),
        member_id: member.map(|it| it.member_id.clone()),
        has_left: has_left && member.is_some(),
    }
}

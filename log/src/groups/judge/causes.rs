//! Tries each cause on one partition, in the order in which they would stop a consumer.

use super::{
    COPY_SKEW_MS, Conclusion, evictions,
    pace::MOST_PATIENCE_MS,
    progress,
    scene::{Scene, between, span},
    waiting,
};
use crate::groups::{
    Cause, PartitionFacts,
    evidence::{Ends, Next},
};
use kafka_xray_codec::text::{plural, time};

/// A broker writes its high watermarks every 5 s.
const STALE_CHECKPOINT_MS: i64 = 10_000;

pub(super) fn of<'a>(scene: &Scene<'a>, facts: &'a PartitionFacts) -> Conclusion<'a> {
    if let Some(conclusion) = waiting::for_offsets(scene, facts) {
        return conclusion;
    }
    let mut conclusion = match facts.ends {
        Some(ends) => in_log(scene, facts, ends),
        None => Conclusion::new(
            Cause::Unknown,
            "What the partition holds could not be seen.",
        )
        .settled(),
    };
    conclusion.is_settled &= !waiting::is_still_pending(facts);
    let is_unexplained = matches!(conclusion.cause, Cause::NoProgress | Cause::Unknown);
    let held = is_unexplained.then(|| waiting::with_other_partitions(scene, facts));
    held.flatten()
        .unwrap_or_else(|| conclusion.doubting(&facts.gaps))
}

fn position(facts: &PartitionFacts, ends: Ends) -> i64 {
    facts.committed_offset.unwrap_or(ends.log_start_offset)
}

/// Whether the group is at or before a last stable offset that has records behind it.
pub(super) fn is_held_back(facts: &PartitionFacts) -> bool {
    facts
        .ends
        .is_some_and(|ends| ends.limit(position(facts, ends)) < ends.high_watermark)
}

fn in_log<'a>(scene: &Scene<'a>, facts: &'a PartitionFacts, ends: Ends) -> Conclusion<'a> {
    let position = position(facts, ends);
    if position < ends.log_start_offset {
        return before_start(position, ends);
    }
    if position > ends.high_watermark {
        return past_end(scene, facts, position, ends);
    }
    if position == ends.limit(position) || matches!(facts.next, Next::Nothing) {
        return at_limit(scene, facts, ends.high_watermark.saturating_sub(position));
    }
    let mut conclusion = behind(scene, facts, position);
    match waiting::for_transaction(scene, facts) {
        Some(held) if conclusion.cause == Cause::Unknown && facts.committed_offset.is_none() => {
            return held.doubting([
                "The group has committed nothing here, so it may not have read that far.",
            ]);
        }
        Some(held) if held.is_settled => {
            let stable = ends.last_stable_offset;
            conclusion.explanation +=
                &format!(" Further on, at offset {stable}, a transaction is open.");
        }
        _ => {}
    }
    conclusion
}

fn before_start<'a>(position: i64, ends: Ends) -> Conclusion<'a> {
    let start = ends.log_start_offset;
    let deleted = start.abs_diff(position);
    let explanation = format!(
        "The log starts at offset {start}, so {} that the group had not committed {} been deleted.",
        plural(deleted, "offset"),
        if deleted == 1 { "has" } else { "have" }
    );
    let doubt =
        (deleted == 1).then_some("That one offset may have held only a transaction's marker.");
    Conclusion::new(Cause::OffsetOutOfRange, explanation)
        .doubting(doubt)
        .settled()
}

fn past_end<'a>(
    scene: &Scene<'a>,
    facts: &PartitionFacts,
    position: i64,
    ends: Ends,
) -> Conclusion<'a> {
    let end = ends.high_watermark;
    let explanation =
        format!("The committed offset, {position}, lies past the end of the log, {end}.");
    let Some(written_at) = facts.written_at else {
        return Conclusion::new(Cause::OffsetOutOfRange, explanation);
    };
    let doubt = "This copy of the partition may be older than the commit, or a replica that is behind. Asking \
                 the cluster settles it.";
    let moved_at = scene
        .commit(&facts.place)
        .map_or(i64::MAX, |it| it.moved_at);
    // A consumer that is no member shows by committing again and again.
    let changed_at = scene.history().and_then(|it| it.changed_at);
    let times = scene.commit(&facts.place).map(|it| &it.times[..]);
    let is_repeated = matches!(times, Some(&[.., earlier, later])
        if Some(earlier) > changed_at && between(earlier, later) < COPY_SKEW_MS);
    let is_read = scene.holder(&facts.place).is_some() || is_repeated;
    // A member commits what it has read, and only an operator or a bug anything else.
    let mut tenures = scene.history().into_iter().flat_map(|it| &it.tenures);
    let is_by_member = tenures.any(|it| {
        (it.assigned_at..=it.left_at.unwrap_or(i64::MAX)).contains(&moved_at)
            && it.member.partitions.contains(&facts.place)
    });
    let conclusion = if is_read && between(written_at, moved_at) < COPY_SKEW_MS {
        Conclusion::new(
            Cause::CaughtUp,
            format!("It has read past the end of this copy, at offset {end}."),
        )
    } else if facts.gaps.is_empty() && !is_by_member {
        Conclusion::new(Cause::OffsetOutOfRange, explanation)
    } else {
        Conclusion::new(Cause::Unknown, explanation)
    };
    conclusion.doubting([doubt])
}

/// Nothing is left that a member could be given now.
fn at_limit<'a>(scene: &Scene<'a>, facts: &'a PartitionFacts, offsets: i64) -> Conclusion<'a> {
    if let Some(explanation) = &facts.unreplicated {
        return Conclusion::new(Cause::Unreplicated, explanation).settled();
    }
    if let Some(conclusion) = waiting::for_transaction(scene, facts) {
        return conclusion;
    }
    if is_held_back(facts) {
        return no_members(scene, facts).unwrap_or_else(|| waiting::routine(scene, facts));
    }
    let explanation = match (facts.committed_offset, offsets) {
        (None, _) => "It has committed nothing here, and there is nothing to read.".into(),
        (_, 0) => "It has read everything.".into(),
        _ => format!(
            "It has read everything: only markers or aborted records are left, in the {} that other tools count as lag.",
            plural(offsets.unsigned_abs(), "offset")
        ),
    };
    Conclusion::new(Cause::CaughtUp, explanation).settled()
}

/// Records wait, or may.
fn behind<'a>(scene: &Scene<'a>, facts: &'a PartitionFacts, position: i64) -> Conclusion<'a> {
    if facts.has_moved() {
        let first = facts.first.as_ref().and_then(|it| it.committed_offset);
        let from = first.map(|it| format!(" from {it}")).unwrap_or_default();
        let explanation = format!("Its offset moved{from} to {position} while it was watched.");
        return Conclusion::new(Cause::CatchingUp, explanation).settled();
    }
    let stopped = evictions::of(scene, facts)
        .or_else(|| rebalancing(scene, facts))
        .or_else(|| no_members(scene, facts));
    stopped.unwrap_or_else(|| {
        let conclusion = progress::of(scene, facts);
        let is_stopped = conclusion.cause == Cause::NoProgress;
        behind_checkpoint(scene, facts)
            .filter(|_| is_stopped)
            .unwrap_or(conclusion)
    })
}

fn behind_checkpoint<'a>(scene: &Scene<'a>, facts: &PartitionFacts) -> Option<Conclusion<'a>> {
    let (checkpoint, next) = (facts.checkpoint?, facts.next.record()?);
    let age = between(next.readable_at, scene.now(facts));
    let is_held =
        (facts.committed_offset?..=next.offset).contains(&checkpoint) && age >= STALE_CHECKPOINT_MS;
    is_held.then(|| {
        let explanation = format!(
            "It has read up to the broker's high watermark, {checkpoint}. The next record was written {} \
             before these files end, and has not been replicated.",
            span(age)
        );
        Conclusion::new(Cause::Unreplicated, explanation).doubting([
            "The high watermark is from a checkpoint, which may have been copied earlier. Asking the cluster settles it.",
        ])
    })
}

fn rebalancing<'a>(scene: &Scene<'a>, facts: &PartitionFacts) -> Option<Conclusion<'a>> {
    let holder = scene.member_id(&facts.place);
    let first = facts.first.as_ref().and_then(|it| it.member_id.as_deref());
    // In the newer protocols, members go on reading the partitions that they keep.
    let explanation = if scene.is_rebalancing() && holder.is_none() {
        format!(
            "The group is {}, and no member has the partition until that ends.",
            scene.state()?
        )
    } else if first.is_some() && first != holder && scene.state().is_some_and(|it| it != "Empty") {
        "Its member lost it while it was watched, and nothing has been committed since.".into()
    } else {
        return None;
    };
    let is_lasting = first.is_none() && scene.watched_ms().is_some();
    let doubt = (!is_lasting).then(|| format!("One rebalance is routine. {}", scene.closer_look()));
    Some(Conclusion::new(Cause::Rebalancing, explanation).doubting(doubt))
}

/// Flink, Spark and consumers that assign themselves partitions commit without joining.
fn is_self_assigned(scene: &Scene, facts: &PartitionFacts) -> bool {
    let (Some(history), Some(commit)) = (scene.history(), scene.commit(&facts.place)) else {
        return false;
    };
    let pace = scene.pace(&facts.place);
    let left_at = history
        .changed_at
        .filter(|_| scene.state() == Some("Empty"))
        .unwrap_or(i64::MIN);
    // The log of a group that never had members may just have been copied first.
    let has_had_members = history.changed_at.is_some();
    let skew = if has_had_members {
        0
    } else {
        scene.copy_skew()
    };
    let last = commit.times.last().copied().unwrap_or(i64::MIN);
    pace.is_steady(left_at, history.ends_at, pace.patience())
        && between(last, scene.now(facts)) <= pace.patience() + skew
}

fn no_members<'a>(scene: &Scene<'a>, facts: &PartitionFacts) -> Option<Conclusion<'a>> {
    let description = scene.evidence.facts.description.as_ref()?;
    let is_empty = description.members.is_empty();
    let is_unassigned = description.has_assignments && scene.holder(&facts.place).is_none();
    if !(is_empty || is_unassigned) || facts.has_moved() || is_self_assigned(scene, facts) {
        return None;
    }
    let commit = scene
        .commit(&facts.place)
        .and_then(|it| it.times.last().copied());
    let tenures = scene.history().into_iter().flat_map(|it| &it.tenures);
    let left_at = tenures
        .filter_map(|it| it.left_at)
        .max()
        .filter(|_| is_empty);
    let mut explanation = String::from(match is_empty {
        true => "The group has no members.",
        false => {
            "No member is assigned this partition: none subscribes to its topic, or none has noticed it yet."
        }
    });
    if let Some(when) = left_at.and_then(time) {
        explanation += &format!(" The last one left at {when}.");
    } else if let Some(when) = commit.and_then(time) {
        explanation += &format!(" Its last commit here was at {when}.");
    }
    let active_at = commit
        .max(left_at)
        .or(scene.history().map(|it| it.begins_at));
    let is_long_gone = active_at.is_some_and(|it| between(it, scene.now(facts)) > MOST_PATIENCE_MS);
    let may_be_self_assigned = is_empty && !is_long_gone && commit >= left_at;
    let emptied_at = scene
        .history()
        .and_then(|it| it.changed_at)
        .filter(|_| is_empty);
    let may_rejoin = scene.watched_ms().is_none()
        && emptied_at.is_some_and(|it| between(it, scene.now(facts)) < evictions::REJOIN_MS);
    let doubts = [
        may_rejoin.then(|| {
            format!(
                "Its last member has only just left, and may be back. {}",
                scene.closer_look()
            )
        }),
        may_be_self_assigned.then(|| {
            format!(
                "A consumer that assigns itself partitions is no member, and may commit yet. {}",
                scene.closer_look()
            )
        }),
        matches!(facts.next, Next::Unread).then(|| progress::MAY_BE_MARKERS.into()),
    ];
    let conclusion =
        Conclusion::new(Cause::NoMembers, explanation).doubting(doubts.into_iter().flatten());
    Some(Conclusion {
        is_settled: is_long_gone,
        ..conclusion
    })
}

//! The loop in which a member is evicted before it commits, rejoins, and gets the same records again.

use super::{
    Conclusion,
    scene::{Scene, between, span},
};
use crate::groups::{Cause, PartitionFacts, evidence::Tenure};
use kafka_xray_codec::text::{plural, quoted};

/// One departure is a deployment.
const LEAST_DEPARTURES: usize = 2;
/// How long a member that has dropped out may take to come back.
pub(super) const REJOIN_MS: i64 = 10_000;

pub(super) fn of<'a>(scene: &Scene<'a>, facts: &PartitionFacts) -> Option<Conclusion<'a>> {
    let moved_at = scene.commit(&facts.place).map(|it| it.moved_at);
    let since = moved_at.max(facts.next.record().map(|it| it.readable_at))?;
    let stays = scene.history()?.tenures.iter().filter_map(|it| {
        let left_at = it.left_at.filter(|&left| left > since)?;
        let had_partition = it.member.partitions.binary_search(&facts.place).is_ok();
        had_partition.then_some((it, left_at))
    });
    let stays: Vec<_> = stays.collect();
    let &(last, left_at) = stays.last().filter(|_| stays.len() >= LEAST_DEPARTURES)?;
    let cycle = stays.windows(2).map(|it| between(it[0].1, it[1].1)).max()?;
    let overdue =
        between(left_at, scene.now(facts)) - cycle.saturating_mul(2).saturating_add(REJOIN_MS);
    if overdue > scene.copy_skew() {
        return None;
    }
    let stay = between(last.assigned_at, left_at);
    let (reason, advice) = reason(last, stay);
    let explanation = format!(
        "It is in an eviction loop: a member has taken the partition and dropped out {} with no progress, \
         so the same records are delivered again each time. The last, {} at {}, stayed {}{reason}.",
        plural(stays.len() as u64, "time"),
        quoted(&last.member.client_id),
        quoted(&last.member.host),
        span(stay)
    );
    let doubt =
        (overdue > 0).then_some("The loop may have ended since. Asking the cluster settles it.");
    Some(Conclusion {
        advice: Some(format!(
            "{advice} Whatever the handler does has been done repeatedly, so make it idempotent."
        )),
        ..Conclusion::new(Cause::Rebalancing, explanation).doubting(doubt)
    })
}

/// The coordinator does not record why a member went, but how long it stayed shows which limit it met.
fn reason(tenure: &Tenure, stay: i64) -> (String, &'static str) {
    let met = |timeout: Option<i32>| timeout.map(i64::from).filter(|&it| stay >= it - it / 10);
    match (
        met(tenure.session_timeout_ms),
        met(tenure.rebalance_timeout_ms),
    ) {
        (Some(session), poll) if poll.is_none_or(|it| it <= session) => (
            format!(", and its session timeout is {}", span(session)),
            "A handler probably outlasts the session timeout, in a client that sends no heartbeat meanwhile, such \
             as KafkaJS. Heartbeat from inside the handler, or raise the session timeout above the slowest \
             handler plus the heartbeat interval.",
        ),
        (_, Some(poll)) => (
            format!(", and its max.poll.interval.ms is {}", span(poll)),
            "Handling what one poll returns probably outlasts max.poll.interval.ms. Raise that, or lower \
             max.poll.records. Raising session.timeout.ms does not help.",
        ),
        _ => (
            ", which is within the timeouts that are on record".into(),
            "The member probably fails and restarts. Look in its log for a failure on the record where it stops.",
        ),
    }
}

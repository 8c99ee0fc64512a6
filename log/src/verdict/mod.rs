//! Says in plain words what the summary's figures and the judge's conclusions mean.

mod blocked;
mod commands;

pub(crate) use blocked::{UNDECIDED, coordinator};
pub(crate) use commands::target;

use crate::{
    InternalTopic, Partition, Summary, Verdict,
    evidence::{Gathered, coverage},
    limits::LISTED_DOUBTS,
    remarks::push_distinct,
};
use kafka_xray_codec::{semantics::transaction::Fate, text::plural};

pub(crate) fn of(partition: &Partition, gathered: &Gathered) -> Verdict {
    let summary = &partition.summary;
    let blocker = summary.open_transactions.first();
    let limit = summary.last_stable_offset.min(summary.high_watermark - 1);
    let blocker = blocker.filter(|it| it.first_offset <= limit);
    let doubts = doubts(partition, gathered, blocker.is_some());
    let mut verdict = match blocker {
        Some(blocker) => Verdict {
            headline: blocked::headline(partition, blocker, gathered.judged.first()),
            details: blocked::details(partition, blocker, &gathered.judged),
            commands: commands::suggested(summary, blocker, gathered),
            ..Verdict::default()
        },
        None => Verdict {
            headline: unblocked(partition, doubts.is_empty()),
            ..Verdict::default()
        },
    };
    let comparisons = gathered.comparisons.iter().take(LISTED_DOUBTS);
    verdict.details.extend(comparisons.cloned());
    verdict.details.extend(aborted_records(summary));
    verdict.details.extend(missing_offsets(summary));
    verdict.certain = doubts.is_empty();
    verdict.doubts = doubts;
    if !verdict.certain {
        verdict.headline.insert_str(0, "Uncertain: ");
    }
    verdict
}

fn doubts(partition: &Partition, gathered: &Gathered, is_blocked: bool) -> Vec<String> {
    let summary = &partition.summary;
    let mut doubts: Vec<_> = gathered.doubts().cloned().collect();
    // Of a later transaction, `unconfirmed` or no finding says by itself that it is not certain.
    let is_claimed = |fate| !matches!(fate, Fate::Unconfirmed | Fate::Unknown);
    let judgements = gathered.judged.iter().map(|it| &it.judgement).enumerate();
    let relevant = judgements.filter(|(index, it)| *index == 0 || is_claimed(it.fate));
    for doubt in relevant.flat_map(|it| &it.1.doubts) {
        push_distinct(&mut doubts, doubt.to_string());
    }
    let holds_no_transactions = matches!(
        summary.internal_topic,
        Some(InternalTopic::TransactionState | InternalTopic::ClusterMetadata)
    );
    if !holds_no_transactions {
        doubts.extend(coverage::limits(partition));
    }
    let is_held =
        summary.last_stable_offset < summary.high_watermark || summary.transactions.open.0 > 0;
    if partition.is_high_watermark_checkpointed && is_held && !is_blocked {
        doubts.push(format!(
            "The high watermark, {}, is from a checkpoint, which trails a running broker by seconds. Asking \
             the cluster settles it.",
            summary.high_watermark
        ));
    }
    doubts
}

fn unblocked(partition: &Partition, is_certain: bool) -> String {
    let summary = &partition.summary;
    let (stable, high) = (summary.last_stable_offset, summary.high_watermark);
    let (first, end) = (summary.first_offset(), summary.log_end_offset);
    let is_empty = summary.segments.iter().all(|it| it.batches.0 == 0);
    if summary.internal_topic == Some(InternalTopic::TransactionState) {
        format!(
            "This is a transaction coordinator's log, of {}. Beside a blocked partition, it shows whether that is hanging.",
            plural(summary.records.plain.0, "state change")
        )
    } else if summary.internal_topic == Some(InternalTopic::ClusterMetadata) {
        format!(
            "This is KRaft metadata, of {}. Beside other partitions, it names their topic ids.",
            plural(summary.records.plain.0, "record")
        )
    } else if stable < high {
        format!(
            "read_committed consumers stop at offset {stable} until a marker at or after the high watermark, {high}, is replicated."
        )
    } else if summary.transactions.open.0 > 0 {
        format!(
            "No transaction is open below the high watermark: consumers can read up to offset {high}."
        )
    } else if is_empty && summary.damage.is_empty() && partition.scanned.goes_on.is_none() {
        format!("This partition is empty. Its next record will have the offset {end}.")
    } else if is_empty {
        format!("These files hold no batch, and show no transaction open at offset {end}.")
    } else if coverage::is_start_unknown(partition) {
        format!("Nothing is open from offset {first} on; earlier offsets are unknown.")
    } else if !is_certain {
        format!(
            "These files show no transaction open, from offset {first} to {}.",
            end - 1
        )
    } else if high < end {
        format!(
            "No transaction is open: consumers can read up to the high watermark, {high}. The log goes on to {end}."
        )
    } else if first > 0 {
        format!(
            "No transaction is open: consumers at both isolation levels can read from offset {} to the end, offset {high}.",
            summary.log_start_offset
        )
    } else {
        format!(
            "No transaction is open: consumers at both isolation levels can read to the end, offset {high}."
        )
    }
}

fn aborted_records(summary: &Summary) -> Option<String> {
    let aborted = summary.read_committed.aborted.0;
    (aborted > 0).then(|| {
        format!(
            "Ghost messages: read_uncommitted consumers get {}{} that read_committed consumers never do. \
             The Java client reads uncommitted by default; librdkafka and KafkaJS read committed.",
            summary.bounds.aborted.prefix(),
            plural(aborted, "aborted record")
        )
    })
}

fn missing_offsets(summary: &Summary) -> Option<String> {
    let view = &summary.read_uncommitted;
    let markers = (view.markers.0 > 0).then(|| plural(view.markers.0, "marker"));
    // Offsets that are missing only from a copy are no gap to a consumer.
    let is_whole = summary.bounds.read_uncommitted == crate::Bound::Exact;
    let absent = (view.absent.0 > 0 && is_whole)
        .then(|| plural(view.absent.0, "offset") + " with no record in these files");
    let parts: Vec<_> = markers.into_iter().chain(absent).collect();
    let has_consumers = summary.internal_topic != Some(InternalTopic::ClusterMetadata);
    (has_consumers && !parts.is_empty()).then(|| {
        format!(
            "Every consumer sees gaps in the offsets, from {}{}.",
            summary.bounds.read_uncommitted.prefix(),
            parts.join(" and ")
        )
    })
}

//! Says in plain words what the summary's figures mean.

mod words;

use crate::{Advice, CoordinatorView, Finding, InternalTopic, OpenTransaction, Summary, Verdict};
use words::{duration, plural, shell_word, time};

const TOOL: &str = "kafka-transactions.sh --bootstrap-server HOST:PORT";

/// `latest_timestamp` is that of the log's last batch.
pub(crate) fn of(summary: &Summary, latest_timestamp: i64) -> Verdict {
    let blocker = summary.open_transactions.first();
    let limit = summary.last_stable_offset.min(summary.high_watermark - 1);
    let blocker = blocker.filter(|it| it.first_offset <= limit);
    let mut verdict = match blocker {
        Some(blocker) => blocked(summary, blocker, latest_timestamp),
        None => Verdict {
            headline: unblocked(summary),
            ..Verdict::default()
        },
    };
    verdict.details.extend(ghosts(summary));
    verdict.details.extend(missing_offsets(summary));
    let unknown = summary.transactions.unknown.0;
    if unknown > 0 {
        let cause = if summary.from_dump {
            "Only a dump made with --deep-iteration tells a COMMIT from an ABORT"
        } else {
            "Their markers are in segments that are damaged or were not copied"
        };
        verdict.details.push(format!(
            "The outcome of {} is unknown. {cause}.",
            plural(unknown, "transaction")
        ));
    }
    if let Some(offset) = summary.uncertain_from {
        verdict.headline.insert_str(0, "Uncertain: ");
        verdict.details.push(format!(
            "Part of the log is damaged or missing, and may have held records or markers. Whatever is \
             said here of offset {offset} and later could be wrong."
        ));
    }
    verdict
}

fn unblocked(summary: &Summary) -> String {
    let (stable, high) = (summary.last_stable_offset, summary.high_watermark);
    if summary.internal_topic == Some(InternalTopic::TransactionState) {
        format!(
            "This is a transaction coordinator's log, of {}. Beside a blocked partition, it shows whether that is hanging.",
            plural(summary.records.plain.0, "state change")
        )
    } else if stable < high {
        format!(
            "read_committed consumers stop at offset {stable} until a marker at or after the high watermark, {high}, is replicated."
        )
    } else if summary.transactions.open.0 > 0 {
        format!(
            "No transaction is open below the high watermark: consumers can read up to offset {high}."
        )
    } else if summary.segments.iter().all(|it| it.batches.0 == 0) {
        "These files hold no readable batch.".into()
    } else {
        format!(
            "No transaction is open: consumers at both isolation levels can read to the end, offset {high}."
        )
    }
}

fn blocked(summary: &Summary, blocker: &OpenTransaction, latest_timestamp: i64) -> Verdict {
    let (producer, first) = (blocker.producer_id, blocker.first_offset);
    let headline = format!(
        "Producer {producer} blocks read_committed consumers at offset {}, with {} waiting.",
        summary.last_stable_offset,
        plural(summary.read_committed.waiting.0, "record")
    );
    let mut details = vec![
        since(summary, blocker, latest_timestamp),
        format!(
            "Until a marker ends it, read_committed consumers get nothing from there on, whoever wrote it. \
             read_uncommitted consumers read on to offset {}.",
            summary.high_watermark
        ),
        blocker
            .coordinator
            .as_ref()
            .map_or_else(undecided, coordinator),
    ];
    if let Some(next) = summary.open_transactions.get(1) {
        details.push(format!(
            "{} open after it. The next to block would be producer {}'s, at offset {}.",
            match summary.transactions.open.0 - 1 {
                1 => "1 more transaction is".into(),
                others => format!("{} are", plural(others, "more transaction")),
            },
            next.producer_id,
            next.first_offset
        ));
    }
    Verdict {
        headline,
        details,
        commands: commands(summary, blocker, first),
    }
}

fn since(summary: &Summary, blocker: &OpenTransaction, latest_timestamp: i64) -> String {
    let (first, records) = (blocker.first_offset, plural(blocker.records.0, "record"));
    let is_inherited = summary
        .segments
        .first()
        .is_some_and(|it| first < it.base_offset);
    let mut text = match time(blocker.first_timestamp) {
        _ if is_inherited => format!(
            "Its transaction began at offset {first}, before these segments, and has {records} in them."
        ),
        Some(began) => format!(
            "Its transaction has been open since {began}, from offset {first}, and holds {records}."
        ),
        None => format!("Its transaction is open from offset {first}, and holds {records}."),
    };
    let silence = latest_timestamp.saturating_sub(blocker.last_timestamp);
    if blocker.last_timestamp >= 0 && silence >= 1000 {
        text += &format!(
            " It last wrote {} before the log's last batch.",
            duration(silence as u64)
        );
    }
    text
}

fn undecided() -> String {
    "These files show that it is open, not that it is hanging. If the coordinator knows it, it is \
     aborted at its transaction.timeout.ms. To tell, add the __transaction_state partition that \
     holds this producer, or run the commands."
        .into()
}

fn coordinator(view: &CoordinatorView) -> String {
    let known = format!(
        "The coordinator's log has the transactional id {:?} in the state {}",
        view.transactional_id, view.state
    );
    match (view.finding, view.timeout_timestamp.and_then(time)) {
        (Finding::Running, Some(deadline)) => {
            format!(
                "{known}, so it is not hanging: unless the producer ends it first, it is aborted soon after {deadline}."
            )
        }
        (Finding::Running, None) => {
            format!("{known}, with no timeout: only the producer or an operator can end it.")
        }
        (Finding::Ending, _) => {
            format!("{known}: it is decided, and the marker has yet to reach this partition.")
        }
        (Finding::Hanging, _) => format!(
            "{known}, with nothing under way for this producer in this partition. If both logs were copied \
             at the same moment, the transaction is hanging, and no timeout will end it."
        ),
    }
}

fn commands(summary: &Summary, blocker: &OpenTransaction, first: i64) -> Vec<Advice> {
    let topic = shell_word(summary.topic.as_deref(), "TOPIC");
    let partition = summary
        .partition
        .map_or("PARTITION".into(), |it| it.to_string());
    let place = format!("--topic {topic} --partition {partition}");
    let advice = |purpose: &str, arguments: String| Advice {
        purpose: purpose.into(),
        command: format!("{TOOL} {arguments}"),
    };
    let mut commands = vec![advice(
        "Confirm that it is still open",
        format!("describe-producers {place}"),
    )];
    match blocker
        .coordinator
        .as_ref()
        .filter(|it| it.finding != Finding::Hanging)
    {
        Some(view) => {
            let id = shell_word(Some(&view.transactional_id), "TRANSACTIONAL_ID");
            commands.push(advice(
                "See what the coordinator says now",
                format!("describe --transactional-id {id}"),
            ));
            if view.finding == Finding::Running {
                let purpose =
                    "Abort it in every partition and fence its producer (Kafka 4.1 or later)";
                commands.push(advice(
                    purpose,
                    format!("forceTerminateTransaction --transactionalId {id}"),
                ));
            }
        }
        None => commands.extend([
            advice(
                "Check whether it is hanging (it must have been idle for 15 minutes)",
                format!("find-hanging {place}"),
            ),
            advice(
                "Abort it, only if it is hanging",
                format!("abort {place} --start-offset {first}"),
            ),
        ]),
    }
    commands
}

fn ghosts(summary: &Summary) -> Option<String> {
    let aborted = summary.read_committed.aborted.0;
    (aborted > 0).then(|| {
        format!(
            "Ghost messages: read_uncommitted consumers get {} that read_committed consumers never do. \
             The Java client reads uncommitted by default; librdkafka and KafkaJS read committed.",
            plural(aborted, "aborted record")
        )
    })
}

fn missing_offsets(summary: &Summary) -> Option<String> {
    let view = &summary.read_uncommitted;
    let parts = [
        (view.markers.0, "marker", ""),
        (view.absent.0, "offset", " with no record in these files"),
    ];
    let parts = parts.iter().filter(|part| part.0 > 0);
    let parts: Vec<_> = parts
        .map(|&(count, noun, rest)| plural(count, noun) + rest)
        .collect();
    (!parts.is_empty()).then(|| {
        format!(
            "Every consumer sees gaps in the offsets, from {}.",
            parts.join(" and ")
        )
    })
}

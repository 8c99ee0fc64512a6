//! Opens a set of files as partitions.

use crate::{
    Files, InternalTopic, Note, OpenTransaction, Partition, Summary, Transaction, coordinator,
    findings::{Findings, note},
    formats::checkpoints,
    layout::{Checkpoint, Directory, Layout, split_path, topic_partition},
    limits::{LISTED_FINDINGS, LISTED_OPEN_TRANSACTIONS, PARTITIONS, exceeded},
    scan::{Scanned, scan},
    verdict,
};
use kafka_xray_codec::{Error, ErrorKind, Limits};

/// What the caller knows that the files do not show.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Default: that of a `replication-offset-checkpoint` among the files, or else the log end.
    pub high_watermark: Option<i64>,
    /// Default: that of a `log-start-offset-checkpoint` among the files, or else the first segment's.
    pub log_start_offset: Option<i64>,
    /// The topic. Default: from the directory's name.
    pub topic: Option<String>,
    /// The partition number. Default: from the directory's name.
    pub partition: Option<i32>,
    /// Decompresses every batch to check its records. Otherwise only the first 32 MiB are, and the
    /// rest are taken on their checksums.
    pub deep: bool,
    /// Bounds on each batch.
    pub limits: Limits,
}

/// The partitions among a set of files.
#[non_exhaustive]
pub struct Log {
    /// One for each directory that holds a segment, with those of `__transaction_state` last.
    pub partitions: Vec<Partition>,
    /// The files that belong to no partition.
    pub ignored: Vec<Note>,
}

impl Log {
    /// Reads every file once. Damage is no error: it is listed in each partition's summary.
    ///
    /// Fails with `NotKafka` if no file is a segment or the text of a dump.
    pub async fn open<F: Files>(files: &F, options: &Options) -> Result<Self, F::Error> {
        let mut layout = Layout::of(files).await?;
        let (mut found, mut ignored) = (Vec::new(), Vec::new());
        for directory in std::mem::take(&mut layout.directories).into_values() {
            if directory.segments.is_empty() {
                ignored.extend(orphans(directory));
            } else {
                found.push(directory);
            }
        }
        check_found(&found, &ignored, options)?;
        let mut partitions = Vec::new();
        let has_subject = !found.iter().all(is_transaction_state);
        let general = Options {
            deep: options.deep,
            limits: options.limits,
            ..Options::default()
        };
        for directory in found {
            let is_evidence = has_subject && is_transaction_state(&directory);
            let options = if is_evidence { &general } else { options };
            partitions.push(open_partition(files, directory, &layout, options).await?);
        }
        partitions
            .sort_by_key(|it| it.summary.internal_topic == Some(InternalTopic::TransactionState));
        coordinator::consult(files, &mut partitions).await?;
        for partition in &mut partitions {
            partition.summary.verdict =
                verdict::of(&partition.summary, partition.scanned.latest_timestamp);
        }
        ignored.truncate(LISTED_FINDINGS);
        Ok(Self {
            partitions,
            ignored,
        })
    }
}

fn is_transaction_state(directory: &Directory) -> bool {
    let topic = topic_partition(&directory.path).and_then(|it| InternalTopic::named(&it.0));
    topic == Some(InternalTopic::TransactionState)
}

fn check_found(found: &[Directory], ignored: &[Note], options: &Options) -> Result<(), Error> {
    if found.is_empty() {
        let reasons = ignored
            .iter()
            .take(3)
            .map(|it| format!("\n{}: {}", it.file, it.message));
        let message = format!(
            "found no log segment: give a partition directory, a .log file or the text of kafka-dump-log.sh{}",
            reasons.collect::<String>()
        );
        return Err(Error::new(ErrorKind::NotKafka, message));
    }
    if found.len() > PARTITIONS {
        return Err(exceeded(PARTITIONS, "partitions"));
    }
    let is_specific = options
        .high_watermark
        .or(options.log_start_offset)
        .is_some()
        || options.topic.is_some()
        || options.partition.is_some();
    let count = found.iter().filter(|it| !is_transaction_state(it)).count();
    if is_specific && count > 1 {
        let message = format!(
            "a topic, partition or offset was given for one partition, but the files hold {count}"
        );
        return Err(Error::new(ErrorKind::InvalidValue, message));
    }
    Ok(())
}

/// The files of a directory that holds no segment.
fn orphans(directory: Directory) -> impl Iterator<Item = Note> {
    let stored = [directory.offset_indexes, directory.time_indexes]
        .into_iter()
        .flatten();
    let names = (stored.map(|it| it.1.name))
        .chain(directory.abort_indexes.into_values().map(|it| it.name))
        .chain(directory.snapshots.into_values().map(|it| it.name));
    let alone = names.map(|name| {
        note(
            &name,
            "ignored: no segment came with it; dump-log prints it alone",
        )
    });
    directory.unused.into_iter().chain(alone)
}

async fn open_partition<F: Files>(
    files: &F,
    mut directory: Directory,
    layout: &Layout,
    options: &Options,
) -> Result<Partition, F::Error> {
    let mut findings = std::mem::take(&mut directory.findings);
    let mut summary = describe(files, &directory, options, &mut findings).await?;
    let mut bound = |given: Option<i64>, checkpoints| match given {
        Some(offset) => Some(Bound { offset, file: None }),
        None => checkpointed(checkpoints, &summary, &mut findings),
    };
    let high_watermark = bound(options.high_watermark, &layout.high_watermarks);
    let log_start = bound(options.log_start_offset, &layout.log_starts);
    let stop_at = high_watermark.as_ref().map(|it| it.offset);
    let mut scanned = scan(files, &directory, &mut findings, options, stop_at).await?;
    set_bounds(
        &mut summary,
        &scanned,
        log_start,
        high_watermark,
        &mut findings,
    );
    check_epochs(&summary, &mut findings);
    summary
        .assumptions
        .extend(assumptions(&summary, &scanned, options));
    summary.segments = std::mem::take(&mut scanned.segments);
    summary.transactions = scanned.counts.clone();
    summary.uncertain_from = scanned.uncertain_from;
    summary.open_transactions = scanned
        .open
        .iter()
        .take(LISTED_OPEN_TRANSACTIONS)
        .map(listed)
        .collect();
    findings.report(&mut summary);
    let mut partition = Partition::new(summary, directory.segments, scanned, options.limits);
    partition.count_records(files).await?;
    partition.summary.internal_topic = partition.find_internal_topic(files).await?;
    Ok(partition)
}

/// Starts the summary with what names and the small text files say.
async fn describe<F: Files>(
    files: &F,
    directory: &Directory,
    options: &Options,
    findings: &mut Findings,
) -> Result<Summary, F::Error> {
    let (topic, partition) = topic_partition(&directory.path).unzip();
    let mut summary = Summary {
        directory: directory.path.clone(),
        topic: options.topic.clone().or(topic),
        partition: options.partition.or(partition),
        from_dump: directory.is_dump,
        ..Summary::default()
    };
    for unused in &directory.unused {
        findings.notice(&unused.file, &unused.message);
    }
    if let Some(file) = &directory.metadata {
        match checkpoints::topic_id(&file.source.read_all(files, &file.name).await?) {
            Ok(id) => summary.topic_id = id,
            Err(error) => findings.unreadable(&file.name, file.source.size, &error),
        }
    }
    if let Some(file) = &directory.leader_epochs {
        match checkpoints::leader_epochs(&file.source.read_all(files, &file.name).await?) {
            Ok(epochs) => summary.leader_epochs = epochs,
            Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error.into()),
            Err(error) => findings.unreadable(&file.name, file.source.size, &error),
        }
    }
    Ok(summary)
}

/// An offset from an option, or from the checkpoint `file`.
struct Bound<'a> {
    offset: i64,
    file: Option<&'a str>,
}

fn checkpointed<'a>(
    all: &'a [Checkpoint],
    summary: &Summary,
    findings: &mut Findings,
) -> Option<Bound<'a>> {
    let parent = split_path(&summary.directory).0;
    let beside = all.iter().find(|it| it.directory == parent);
    let checkpoint = beside.or(all.first().filter(|_| all.len() == 1))?;
    let offsets = match &checkpoint.offsets {
        Ok(offsets) => offsets,
        Err(error) => {
            findings.unreadable(&checkpoint.name, checkpoint.size, error);
            return None;
        }
    };
    let Some(key) = summary.topic.clone().zip(summary.partition) else {
        findings.notice(
            &checkpoint.name,
            "not used: give the topic and partition to look up in it",
        );
        return None;
    };
    let file = Some(checkpoint.name.as_str());
    offsets.get(&key).map(|&offset| Bound { offset, file })
}

fn set_bounds(
    summary: &mut Summary,
    scanned: &Scanned,
    log_start: Option<Bound>,
    high_watermark: Option<Bound>,
    findings: &mut Findings,
) {
    let first = scanned.segments.first().map_or(0, |it| it.base_offset);
    let end = scanned.end_offset;
    let mut within = |bound: Option<Bound>, what: &str| {
        let Bound { offset, file } = bound?;
        if offset > end {
            let message =
                format!("the {what}, {offset}, lies past the end of these segments, {end}");
            findings.disagreement(file.unwrap_or(&summary.directory), message);
        } else if let Some(file) = file {
            summary.assumptions.push(format!(
                "The {what} is {offset}, as in {file}. A running broker rewrites that file only from time to time."
            ));
        }
        Some(offset.min(end).max(first))
    };
    let (log_start, high_watermark) = (
        within(log_start, "log start offset"),
        within(high_watermark, "high watermark"),
    );
    if high_watermark.is_none() {
        summary.assumptions.push(format!(
            "The high watermark is the log end, {end}. The broker's is lower while replicas lag."
        ));
    }
    if log_start.is_none() {
        summary.assumptions.push(format!(
            "The log starts with its first segment, at {first}. The broker's starts later if records were deleted."
        ));
    }
    summary.log_end_offset = end;
    summary.log_start_offset = log_start.unwrap_or(first);
    summary.high_watermark = high_watermark.unwrap_or(end).max(summary.log_start_offset);
    summary.last_stable_offset = scanned.first_unstable.max(summary.log_start_offset);
}

fn check_epochs(summary: &Summary, findings: &mut Findings) {
    let end = summary.log_end_offset;
    if let Some(entry) = summary
        .leader_epochs
        .iter()
        .find(|it| it.start_offset > end)
    {
        let message = format!(
            "epoch {} starts at offset {}, past the end of these segments, {end}",
            entry.epoch, entry.start_offset
        );
        findings.disagreement("leader-epoch-checkpoint", message);
    }
}

fn assumptions(summary: &Summary, scanned: &Scanned, options: &Options) -> Vec<String> {
    let mut list = Vec::new();
    let first = scanned.segments.first().map_or(0, |it| it.base_offset);
    if first > 0 && !scanned.knows_start {
        list.push(format!(
            "No transaction was open at offset {first} but those that write again later. No snapshot \
             of that offset came with the files, so one that began earlier may be missed."
        ));
    }
    if let [gap, others @ ..] = &scanned.between_segments[..] {
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(" (and {} more ranges)", others.len())
        };
        list.push(format!(
            "Offsets {} to {}{more} are in no segment. Compaction removed them, or a segment was not copied.",
            gap.start,
            gap.end - 1
        ));
    }
    if !scanned.open.is_empty() {
        list.push(
            "These files reach the end of the log. A later marker would end an open transaction."
                .into(),
        );
        if summary.topic.is_some() && options.topic.is_none() {
            list.push("The directory's name gives the topic and partition.".into());
        }
    }
    if summary.from_dump {
        list.push(
            "The dump is complete. It shows keys and values only as text, and no header values."
                .into(),
        );
    }
    if scanned.unchecked_batches > 0 {
        list.push(format!(
            "{} compressed batches hold the records that their headers count. Their checksums are sound, \
             but only a deep read decompresses them all.",
            scanned.unchecked_batches
        ));
    }
    list
}

fn listed(open: &Transaction) -> OpenTransaction {
    OpenTransaction {
        producer_id: open.producer_id,
        producer_epoch: open.producer_epoch,
        first_offset: open.first_offset,
        last_offset: open.last_offset,
        records: open.records,
        first_timestamp: open.first_timestamp,
        last_timestamp: open.last_timestamp,
        coordinator: None,
    }
}

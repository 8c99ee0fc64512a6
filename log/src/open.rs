//! Opens a set of files as partitions.

use crate::{
    Files, InternalTopic, Note, OpenTransaction, Partition, Summary, Transaction,
    evidence::{self, coverage},
    files::Stored,
    formats::checkpoints,
    groups,
    layout::{
        Directory, Layout, SegmentFile, Source, internal_topic, is_transaction_state,
        topic_partition,
    },
    limits::{LISTED_OPEN_TRANSACTIONS, LISTED_REMARKS, PARTITIONS, exceeded},
    offsets::Offsets,
    remarks::{Remarks, note},
    scan::{Scanned, scan},
    topic_names::{TopicNames, metadata_segments},
    verdict,
};
use kafka_xray_codec::{Error, ErrorKind, Limits, text::plural};
use std::sync::Arc;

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
    /// Reads only the partitions that a question about this consumer group needs.
    #[doc(hidden)]
    pub group: Option<String>,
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
            if directory.segments.is_empty() && directory.snapshots.is_empty() {
                ignored.extend(orphans(directory));
            } else {
                found.push(directory);
            }
        }
        let snapshots = layout.metadata_snapshots.iter().map(|it| it.source.clone());
        let metadata = snapshots.chain(found.iter().flat_map(metadata_segments));
        let metadata = metadata.collect();
        let is_selected = select(&mut found, &mut ignored, options);
        check_found(&found, &ignored, options, is_selected)?;
        let mut partitions = Vec::new();
        let has_subject = !found.iter().all(is_transaction_state);
        let general = Options {
            deep: options.deep,
            limits: options.limits,
            ..Options::default()
        };
        if let Some(group) = &options.group {
            (partitions, found) = open_offsets(files, found, &layout, &general, group).await?;
        }
        for directory in found {
            let is_evidence = has_subject && is_transaction_state(&directory);
            let options = if is_evidence { &general } else { options };
            partitions.push(open_partition(files, directory, &layout, options).await?);
        }
        name_topics(files, metadata, &mut partitions, &options.limits).await;
        let gathered = evidence::gather(files, &mut partitions).await?;
        for (partition, gathered) in partitions.iter_mut().zip(gathered) {
            let open = partition.summary.open_transactions.iter_mut();
            for (open, judged) in open.zip(&gathered.judged) {
                open.coordinator = judged.view.clone();
            }
            partition
                .summary
                .assumptions
                .extend(gathered.assumption().map(String::from));
            partition.summary.verdict = verdict::of(partition, &gathered);
            partition.gathered = gathered;
        }
        if ignored.len() > LISTED_REMARKS {
            let more = plural((ignored.len() - LISTED_REMARKS) as u64, "more file");
            ignored.truncate(LISTED_REMARKS);
            ignored.push(note(&more, "not used, and not listed"));
        }
        Ok(Self {
            partitions,
            ignored,
        })
    }
}

/// `metadata` is the files whose names show them to be KRaft's.
async fn name_topics<F: Files>(
    files: &F,
    mut metadata: Vec<Stored>,
    partitions: &mut [Partition],
    limits: &Limits,
) {
    let is_renamed = |Partition { summary, .. }: &&Partition| {
        let named = internal_topic(&summary.directory);
        summary.internal_topic == Some(InternalTopic::ClusterMetadata) && named.is_none()
    };
    metadata.extend((partitions.iter().filter(is_renamed)).flat_map(Partition::stored_segments));
    let mut names = TopicNames::default();
    for file in metadata {
        names.read(files, file, limits).await;
    }
    let names = Arc::new(names);
    for partition in partitions {
        names.complete(&mut partition.summary);
        partition.topic_names = names.clone();
    }
}

/// Opens the partitions of `__consumer_offsets`, and gives with them the others that the group needs.
async fn open_offsets<F: Files>(
    files: &F,
    found: Vec<Directory>,
    layout: &Layout,
    options: &Options,
    group: &str,
) -> Result<(Vec<Partition>, Vec<Directory>), F::Error> {
    let (mut opened, mut others, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for directory in found {
        if internal_topic(&directory.path) == Some(InternalTopic::ConsumerOffsets) {
            opened.push(open_partition(files, directory, layout, options).await?);
        } else {
            let summary = describe(files, &directory, options, &mut Remarks::default()).await?;
            names.push((summary.topic, summary.topic_id));
            others.push(directory);
        }
    }
    let mut needed = groups::needed(files, group, &opened, &names)
        .await?
        .into_iter();
    others.retain(|_| needed.next().unwrap_or(true));
    Ok((opened, others))
}

/// Among several partitions, a topic in the options picks those of that name, if there are any.
fn select(found: &mut Vec<Directory>, ignored: &mut Vec<Note>, options: &Options) -> bool {
    let is_wanted = |directory: &Directory| {
        topic_partition(&directory.path).is_some_and(|(topic, number)| {
            options.topic == Some(topic) && options.partition.is_none_or(|it| it == number)
        })
    };
    if !found.iter().any(is_wanted) {
        return false;
    }
    let before = found.len();
    found.retain(|it| is_wanted(it) || is_transaction_state(it));
    if found.len() < before {
        let others = plural((before - found.len()) as u64, "partition");
        ignored.insert(0, note(&others, "not read, since a topic was chosen"));
    }
    true
}

fn check_found(
    found: &[Directory],
    ignored: &[Note],
    options: &Options,
    is_selected: bool,
) -> Result<(), Error> {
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
        || (!is_selected && (options.topic.is_some() || options.partition.is_some()));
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
    let names =
        (stored.map(|it| it.1.name)).chain(directory.abort_indexes.into_values().map(|it| it.name));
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
    let mut remarks = std::mem::take(&mut directory.remarks);
    let mut summary = describe(files, &directory, options, &mut remarks).await?;
    let offsets = Offsets::find(layout, options, &summary, &mut remarks);
    let stop_at = offsets.high_watermark.map(|it| it.offset);
    let is_snapshot_alone = stand_in_for_segments(&mut directory);
    let mut scanned = scan(files, &directory, &mut remarks, options, stop_at).await?;
    summary.segments = std::mem::take(&mut scanned.segments);
    offsets.apply(&mut summary, &scanned, &mut remarks);
    if is_snapshot_alone {
        scanned.goes_on = Some("a snapshot came with no segment".into());
        if offsets.log_start.is_none() {
            summary.log_start_offset = scanned.first_unstable;
            summary.last_stable_offset = scanned.first_unstable;
        }
    }
    summary
        .assumptions
        .extend(assumptions(&summary, &scanned, options));
    summary.transactions = scanned.counts.clone();
    summary.uncertain_from = scanned.uncertain_from;
    summary.open_transactions = scanned
        .open
        .iter()
        .take(LISTED_OPEN_TRANSACTIONS)
        .map(listed)
        .collect();
    remarks.report(&mut summary);
    let start = offsets.start(&summary, &directory);
    let mut partition = Partition::new(summary, directory.segments, scanned, options.limits);
    partition.start = start;
    partition.is_high_watermark_checkpointed =
        offsets.high_watermark.is_some_and(|it| it.file.is_some());
    partition.count_records(files).await?;
    partition.summary.bounds = coverage::bounds(&partition);
    partition.summary.internal_topic = partition.find_internal_topic(files).await?;
    Ok(partition)
}

/// With no segment, the newest snapshot still shows what was open, as if before an empty one.
fn stand_in_for_segments(directory: &mut Directory) -> bool {
    let newest = directory.snapshots.last_key_value();
    let Some((&base_offset, snapshot)) = newest.filter(|_| directory.segments.is_empty()) else {
        return false;
    };
    directory.segments.push(SegmentFile {
        name: snapshot.name.clone(),
        base_offset,
        is_renamed: true,
        source: Source::Dumped(Vec::new()),
        losses: Vec::new(),
    });
    true
}

/// Starts the summary with what names and the small text files say.
async fn describe<F: Files>(
    files: &F,
    directory: &Directory,
    options: &Options,
    remarks: &mut Remarks,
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
        remarks.notice(&unused.file, &unused.message);
    }
    if let Some(file) = &directory.metadata
        && let Some(bytes) = file
            .source
            .read_optional(files, &file.name, remarks)
            .await?
    {
        match checkpoints::topic_id(&bytes) {
            Ok(id) => summary.topic_id = id,
            Err(error) => remarks.unreadable(&file.name, file.source.size, &error),
        }
    }
    if let Some(file) = &directory.leader_epochs
        && let Some(bytes) = file
            .source
            .read_optional(files, &file.name, remarks)
            .await?
    {
        match checkpoints::leader_epochs(&bytes) {
            Ok(epochs) => summary.leader_epochs = epochs,
            Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error.into()),
            Err(error) => remarks.unreadable(&file.name, file.source.size, &error),
        }
    }
    Ok(summary)
}

fn assumptions(summary: &Summary, scanned: &Scanned, options: &Options) -> Vec<String> {
    let mut list = Vec::new();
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

//! Sorts the caller's files into partitions, by their names and their first bytes.

mod copies;
mod dumps;
mod names;

use crate::{
    EndedTransaction, Files, InternalTopic, Note,
    archive::{Flaw, Member, unpack},
    files::{Stored, UNREADABLE},
    formats::{
        checkpoints::{self, Offsets},
        dump_text::{DumpedBatch, Loss, tidy},
    },
    remarks::{Remarks, note},
};
use kafka_xray_codec::{
    Bytes, Error,
    input::{Archive, HEAD_BYTES, InputKind, is_dump_text},
    messages::producer_snapshot::ProducerEntry,
    records::{HEADER_SIZE, peek_size},
    text::{plural, to_utf8},
};
use names::{Kind, offset_in, unserved};
use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

pub(crate) use names::{internal_topic, is_index, is_known_by_name, split_path, topic_partition};

/// A file itself, or its entries as a dump printed them.
pub(crate) enum Source<T> {
    Stored(Stored),
    Dumped(Vec<T>),
}

pub(crate) struct Named<T> {
    pub name: String,
    pub source: T,
}

pub(crate) struct SegmentFile {
    pub name: String,
    pub base_offset: i64,
    pub is_renamed: bool,
    pub source: Source<DumpedBatch>,
    /// The lines of its dump that could not be read, in order, each with the dump's name.
    pub losses: Vec<(String, Loss)>,
}

impl SegmentFile {
    /// The file, unless there is only a dump of it.
    pub fn stored(&self) -> Option<Stored> {
        match &self.source {
            Source::Stored(file) => Some(file.clone()),
            Source::Dumped(_) => None,
        }
    }

    /// The error, with the place in this file where it arose.
    pub fn locate(&self, error: &Error, position: u64) -> Error {
        let message = format!("{}, position {position}: {}", self.name, error.message());
        Error::new(error.kind(), message)
    }
}

/// The files of one partition. The maps are keyed by the offset in the file's name.
#[derive(Default)]
pub(crate) struct Directory {
    pub path: String,
    pub is_dump: bool,
    /// Whether any of its files may be missing or wrong, as in a damaged archive.
    pub is_flawed: bool,
    pub segments: Vec<SegmentFile>,
    pub offset_indexes: BTreeMap<i64, Named<Stored>>,
    pub time_indexes: BTreeMap<i64, Named<Stored>>,
    pub abort_indexes: BTreeMap<i64, Named<Source<EndedTransaction>>>,
    pub snapshots: BTreeMap<i64, Named<Source<ProducerEntry>>>,
    pub leader_epochs: Option<Named<Stored>>,
    pub metadata: Option<Named<Stored>>,
    pub remarks: Remarks,
    /// The names of the files that were of no use, with the reasons.
    pub unused: Vec<Note>,
}

/// A checkpoint of a broker's log directory, which covers every partition in it.
pub(crate) struct Checkpoint {
    pub directory: String,
    pub name: String,
    pub size: u64,
    pub offsets: Result<Offsets, Error>,
}

#[derive(Default)]
pub(crate) struct Layout {
    /// Those that hold no segment may still have notes, in `unused`.
    pub directories: BTreeMap<(String, bool), Directory>,
    pub high_watermarks: Vec<Checkpoint>,
    pub log_starts: Vec<Checkpoint>,
    /// KRaft snapshots, each with its path.
    pub metadata_snapshots: Vec<Named<Stored>>,
    /// The notes that concern no one directory.
    notes: Vec<Note>,
    /// For each reason to pass over routine files: the first few of their names, and their count.
    routine: BTreeMap<&'static str, (Vec<String>, u64)>,
    /// That of the file being added.
    flaw: Option<Arc<Flaw>>,
    dumped_copies: BTreeMap<String, dumps::LatestCopy>,
    dump_bytes: usize,
    dump_lines: usize,
}

/// No file's directory has this name.
const NOWHERE: &str = "\0";
/// Enough to get past a ticket's history, or a broker's log, above a pasted dump.
const SNIFFED_BYTES: usize = 1 << 20;
const LISTED_ROUTINE_FILES: usize = 6;
const NO_METADATA_SNAPSHOT: &str =
    "ignored: it does not start with a batch, as a KRaft snapshot does";
const METADATA_SNAPSHOT: &str =
    "used only to name topic ids: give a KRaft snapshot alone to list its records";

impl Layout {
    pub async fn of<F: Files>(files: &F) -> Result<Self, F::Error> {
        let (mut members, notes) = unpack(files).await?;
        copies::name_apart(&mut members);
        let mut layout = Self {
            notes,
            ..Self::default()
        };
        let is_alone = members.len() == 1;
        for Member { path, file, flaw } in members {
            layout.flaw = flaw;
            layout.add(files, &path, file, is_alone).await?;
        }
        layout.flaw = None;
        for directory in layout.directories.values_mut() {
            directory
                .segments
                .sort_by_key(|it| (it.base_offset, it.is_renamed));
        }
        layout.set_aside_unserved();
        layout.place_metadata_snapshots();
        let mut notes = std::mem::take(&mut layout.notes);
        for (reason, (names, count)) in std::mem::take(&mut layout.routine) {
            let more = match count - names.len() as u64 {
                0 => String::new(),
                more => format!(" and {}", plural(more, "more file")),
            };
            notes.push(note(&(names.join(", ") + &more), reason));
        }
        layout.directory(NOWHERE, false).unused = notes;
        Ok(layout)
    }

    /// The directory that the file being added belongs to.
    fn directory(&mut self, path: &str, is_dump: bool) -> &mut Directory {
        let new = || Directory {
            path: path.into(),
            is_dump,
            ..Directory::default()
        };
        let directory = (self.directories.entry((path.into(), is_dump))).or_insert_with(new);
        if let Some(flaw) = self.flaw.as_ref().filter(|_| !directory.is_flawed) {
            let Flaw { archive, fault } = &**flaw;
            directory.is_flawed = true;
            (directory.remarks).damage(archive, fault.position, 0, &fault.error);
        }
        directory
    }

    async fn add<F: Files>(
        &mut self,
        files: &F,
        path: &str,
        file: Stored,
        is_alone: bool,
    ) -> Result<(), F::Error> {
        let (parent, name) = split_path(path);
        match Kind::of(path) {
            Some(Kind::Routine(reason)) => self.pass_over(name, reason),
            Some(Kind::MetadataSnapshot) => match file.read(files, 0, HEADER_SIZE).await {
                Ok(head) if first_offset(&head).is_some() => self.metadata_snapshots.push(Named {
                    name: path.into(),
                    source: file,
                }),
                Ok(_) => self.notes.push(note(name, NO_METADATA_SNAPSHOT)),
                Err(_) => self.notes.push(note(name, UNREADABLE)),
            },
            Some(kind @ (Kind::HighWatermarks | Kind::LogStarts)) => {
                let (size, mut unread) = (file.size, Remarks::default());
                let Some(bytes) = file.read_optional(files, name, &mut unread).await? else {
                    self.notes.push(note(name, UNREADABLE));
                    return Ok(());
                };
                let checkpoints = match kind {
                    Kind::HighWatermarks => &mut self.high_watermarks,
                    _ => &mut self.log_starts,
                };
                checkpoints.push(Checkpoint {
                    directory: parent.into(),
                    name: name.into(),
                    size,
                    offsets: checkpoints::offsets(&bytes),
                });
            }
            Some(kind) => self.directory(parent, false).add(kind, name, file),
            None => self.add_by_contents(files, path, file, is_alone).await?,
        }
        Ok(())
    }

    fn pass_over(&mut self, name: &str, reason: &'static str) {
        let (names, count) = self.routine.entry(reason).or_default();
        names.extend((names.len() < LISTED_ROUTINE_FILES).then(|| name.into()));
        *count += 1;
    }

    /// A snapshot numbers its records from 0, so it is no part of the log beside it. It is read as
    /// a partition of its own, when there is no other.
    fn place_metadata_snapshots(&mut self) {
        let has_subject = self.directories.values().any(|it| !it.segments.is_empty());
        let snapshots = std::mem::take(&mut self.metadata_snapshots);
        for Named { name: path, source } in &snapshots {
            let name = split_path(path).1;
            if has_subject {
                self.pass_over(name, METADATA_SNAPSHOT);
                continue;
            }
            self.directory(path, false).segments.push(SegmentFile {
                name: name.into(),
                base_offset: 0,
                is_renamed: true,
                source: Source::Stored(source.clone()),
                losses: Vec::new(),
            });
        }
        self.metadata_snapshots = snapshots;
    }

    async fn add_by_contents<F: Files>(
        &mut self,
        files: &F,
        path: &str,
        file: Stored,
        is_alone: bool,
    ) -> Result<(), F::Error> {
        let (parent, name) = split_path(path);
        let named = name.strip_suffix(".log").and_then(offset_in);
        // A segment starts with an offset, and no text with a zero.
        let is_segment = named.is_some() && file.read(files, 0, 1).await?.iter().all(|&it| it == 0);
        let head = match file
            .read(files, 0, if is_segment { 0 } else { SNIFFED_BYTES })
            .await
        {
            Ok(head) => head,
            Err(error) if is_alone || name.ends_with(".log") => return Err(error),
            Err(_) => {
                self.directory(parent, false)
                    .unused
                    .push(note(name, UNREADABLE));
                return Ok(());
            }
        };
        if holds_dump(&head) {
            let bytes = file.read_all(files, name).await?;
            let text = match to_utf8(&bytes) {
                Cow::Borrowed(text) if text.len() == bytes.len() => bytes,
                text => text.into_owned(),
            };
            return Ok(self.add_dump(path, &Bytes::from(tidy(text)))?);
        }
        let directory = self.directory(parent, false);
        let is_binary_log = name.ends_with(".log") && head.iter().take(8).any(|&byte| byte == 0);
        match named.or(first_offset(&head)).or(is_binary_log.then_some(0)) {
            Some(base_offset) => directory.segments.push(SegmentFile {
                name: name.into(),
                base_offset,
                is_renamed: named.is_none(),
                source: Source::Stored(file),
                losses: Vec::new(),
            }),
            None => directory.unused.push(note(name, why_unused(&head))),
        }
        Ok(())
    }

    /// A `-delete`, `-future` or `-stray` directory is out of date. It is read only as the subject,
    /// when there is no other.
    fn set_aside_unserved(&mut self) {
        let is_served = |it: &Directory| unserved(&it.path).is_none();
        let all = self.directories.values();
        let mut partitions = all.filter(|it| !it.segments.is_empty());
        let has_subject = partitions
            .clone()
            .any(|it| is_served(it) && !is_transaction_state(it));
        let has_other = partitions.any(|it| is_served(it) || !is_transaction_state(it));
        self.directories.retain(|_, directory| {
            let is_spare = if is_transaction_state(directory) {
                has_other
            } else {
                has_subject
            };
            let aside = unserved(&directory.path).filter(|_| is_spare);
            let reason = aside.map(|it| format!("set aside: {}; give it alone to read it", it.1));
            self.notes
                .extend(reason.map(|it| note(&directory.path, it)));
            aside.is_none()
        });
    }
}

pub(crate) fn is_transaction_state(directory: &Directory) -> bool {
    internal_topic(&directory.path) == Some(InternalTopic::TransactionState)
}

impl Directory {
    fn add(&mut self, kind: Kind, name: &str, file: Stored) {
        fn named<T>(name: &str, source: T) -> Named<T> {
            let name = name.into();
            Named { name, source }
        }
        match kind {
            Kind::OffsetIndex(at) => drop(self.offset_indexes.insert(at, named(name, file))),
            Kind::TimeIndex(at) => drop(self.time_indexes.insert(at, named(name, file))),
            Kind::AbortIndex(at) => {
                (self.abort_indexes).insert(at, named(name, Source::Stored(file)));
            }
            Kind::Snapshot(at) => {
                self.snapshots.insert(at, named(name, Source::Stored(file)));
            }
            Kind::LeaderEpochs => self.leader_epochs = Some(named(name, file)),
            Kind::Metadata => self.metadata = Some(named(name, file)),
            Kind::Unused(reason) => self.unused.push(note(name, reason)),
            Kind::HighWatermarks | Kind::LogStarts | Kind::MetadataSnapshot | Kind::Routine(_) => {}
        }
    }
}

fn holds_dump(head: &[u8]) -> bool {
    let text = tidy(to_utf8(head).into_owned());
    // A segment may hold a dump as a payload, but starts with zeros.
    let is_text = !text.iter().take(64).any(|&byte| byte == 0);
    let mut starts = (0..text.len()).step_by(HEAD_BYTES / 2);
    is_text && starts.any(|at| is_dump_text(&text[at..]))
}

/// The offset of the batch that these bytes start with, if they look like one.
fn first_offset(head: &[u8]) -> Option<i64> {
    head.get(16)?;
    let size = peek_size(head).ok()??;
    let offset = i64::from_be_bytes(*head.first_chunk()?);
    let is_sound = match kafka_xray_codec::records::Batch::parse(head) {
        Ok(batch) => batch.magic() == 2 || batch.verify_crc().is_ok(),
        Err(_) => head.get(16) == Some(&2) || (size > SNIFFED_BYTES && head.starts_with(&[0, 0])),
    };
    (is_sound && offset >= 0).then_some(offset)
}

fn why_unused(head: &[u8]) -> String {
    if head.is_empty() {
        return "ignored: it is empty".into();
    }
    if let Some(format) = Archive::of(head) {
        let name = format.name();
        return format!(
            "ignored: it is packed with {name}; unpack it first, or use gzip, tar or zip"
        );
    }
    let neither = "ignored: it is neither a log segment nor the text of kafka-dump-log.sh";
    match InputKind::of(head, "") {
        kind @ (InputKind::Capture | InputKind::Scenario | InputKind::KeyLog) => {
            format!("ignored: {}", kind.advice())
        }
        InputKind::Bytes => format!("{neither}; {}", InputKind::Bytes.advice()),
        _ => neither.into(),
    }
}

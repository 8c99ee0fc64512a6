//! What a file's or a directory's name says about it.

use crate::InternalTopic;

/// A file that its name alone accounts for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    OffsetIndex(i64),
    TimeIndex(i64),
    AbortIndex(i64),
    Snapshot(i64),
    LeaderEpochs,
    Metadata,
    HighWatermarks,
    LogStarts,
    MetadataSnapshot,
    /// It says nothing about transactions, for this reason.
    Unused(&'static str),
    /// As `Unused`, but such files come by the dozen, and are reported together.
    Routine(&'static str),
}

const DESKTOP: &str = "ignored: added by macOS or Windows";
const BROKER: &str = "not needed: a broker's own bookkeeping";
const REDPANDA: &str = "ignored: it is Redpanda's, which stores segments in a format of its own";

impl Kind {
    pub fn of(path: &str) -> Option<Self> {
        let (parent, name) = split_path(path);
        let (stem, suffix) = name.rsplit_once('.').unwrap_or((name, ""));
        if name.starts_with("._") || parent.split(['/', '\\']).any(|it| it == "__MACOSX") {
            return Some(Self::Routine(DESKTOP));
        }
        Some(match (name, suffix, offset_in(stem)) {
            (".DS_Store" | "Thumbs.db" | "desktop.ini", ..) => Self::Routine(DESKTOP),
            ("leader-epoch-checkpoint", ..) => Self::LeaderEpochs,
            ("partition.metadata", ..) => Self::Metadata,
            ("replication-offset-checkpoint", ..) => Self::HighWatermarks,
            ("log-start-offset-checkpoint", ..) => Self::LogStarts,
            (
                "meta.properties"
                | ".lock"
                | ".kafka_cleanshutdown"
                | "recovery-point-offset-checkpoint"
                | "cleaner-offset-checkpoint"
                | "quorum-state",
                ..,
            ) => Self::Routine(BROKER),
            // A broker writes each of its small files under this name first.
            (_, "tmp", _) if !stem.ends_with(".tmp") && Self::of(stem).is_some() => {
                Self::Routine(BROKER)
            }
            (_, "deleted", _) => Self::Unused("set aside: the broker has deleted it"),
            (_, "cleaned", _) => Self::Unused("set aside: it is an unfinished compaction"),
            (_, "swap", _) => Self::Unused("set aside: it is about to replace other segments"),
            (_, "index", Some(at)) => Self::OffsetIndex(at),
            (_, "timeindex", Some(at)) => Self::TimeIndex(at),
            (_, "txnindex", Some(at)) => Self::AbortIndex(at),
            (_, "snapshot", Some(at)) => Self::Snapshot(at),
            (_, "index" | "timeindex" | "txnindex" | "snapshot", None) => {
                Self::Unused("set aside: its name must be its segment's base offset")
            }
            (_, "checkpoint", _) => Self::MetadataSnapshot,
            (_, "part", _) if stem.contains(".checkpoint") => {
                Self::Unused("set aside: it is an unfinished KRaft snapshot")
            }
            (_, "log" | "base_index" | "compaction_index", _) if is_redpanda(stem) => {
                Self::Unused(REDPANDA)
            }
            _ => return None,
        })
    }
}

/// Redpanda names a segment by its base offset, its Raft term and a version: `0-1-v1`.
fn is_redpanda(stem: &str) -> bool {
    let is_number = |it: &str| it.parse::<u64>().is_ok();
    let parts = stem.rsplit_once("-v").filter(|it| is_number(it.1));
    let numbers = parts.and_then(|it| it.0.split_once('-'));
    numbers.is_some_and(|(offset, term)| is_number(offset) && is_number(term))
}

/// Whether there is no need to look inside the file to know what it is.
pub(crate) fn is_known_by_name(path: &str) -> bool {
    Kind::of(path).is_some()
}

/// Whether it is one of the two indexes that a running broker fills out with zeros.
pub(crate) fn is_index(path: &str) -> bool {
    path.ends_with(".index") || path.ends_with(".timeindex")
}

/// The directory and the file's name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

/// If a broker no longer serves this directory, or not yet: its partition's name, and why not.
pub(super) fn unserved(directory: &str) -> Option<(&str, &'static str)> {
    let (name, id) = split_path(directory).1.rsplit_once('.')?;
    let reason = match id.rsplit_once('-')?.1 {
        "delete" => "the broker is deleting this directory",
        "future" => "it is an unfinished move between log directories",
        "stray" => "the broker is no longer a replica of this partition",
        _ => return None,
    };
    Some((name, reason))
}

/// The topic and partition that a directory's name gives.
pub(crate) fn topic_partition(directory: &str) -> Option<(String, i32)> {
    let name = unserved(directory).map_or(split_path(directory).1, |it| it.0);
    let (topic, partition) = name.rsplit_once('-')?;
    let number: i32 = partition.parse().ok()?;
    let is_legal = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
    (!topic.is_empty() && topic.chars().all(is_legal) && number.to_string() == partition)
        .then(|| (topic.into(), number))
}

/// The internal topic that a directory is named after.
pub(crate) fn internal_topic(directory: &str) -> Option<InternalTopic> {
    InternalTopic::named(&topic_partition(directory)?.0)
}

/// The offset in the name of a segment, or of a file that goes with one.
pub(super) fn offset_in(stem: &str) -> Option<i64> {
    let is_padded = stem.len() == 20 && stem.bytes().all(|byte| byte.is_ascii_digit());
    stem.parse()
        .ok()
        .filter(|&offset| is_padded && offset < i64::MAX)
}

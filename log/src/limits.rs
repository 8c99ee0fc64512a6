//! Bounds on what is kept in memory. The codec's `Limits` bound each batch.

use kafka_xray_codec::{Error, ErrorKind};

/// Indexes, snapshots, checkpoints and dump text are read whole.
pub(crate) const WHOLE_FILE_BYTES: usize = 256 << 20;
/// Transactions open at the same time in one partition.
pub(crate) const OPEN_TRANSACTIONS: usize = 1_000_000;
/// Ended transactions in one partition, at about 12 bytes each.
pub(crate) const TRANSACTIONS: u64 = 50_000_000;
/// Open transactions that a summary lists. It counts the rest.
pub(crate) const LISTED_OPEN_TRANSACTIONS: usize = 100_000;
/// Remarks of each kind that a summary lists. It counts the rest.
pub(crate) const LISTED_REMARKS: usize = 1_000;
/// Doubts, comparisons and remedies that a verdict lists, of each kind.
pub(crate) const LISTED_DOUBTS: usize = 10;
/// Producers with nothing open whose latest marker is remembered.
pub(crate) const REMEMBERED_MARKERS: usize = 100_000;
/// Lines of remarks at the end of a dump, over all its files. It counts the rest.
pub(crate) const CLOSING_LINES: usize = 1_000_000;
/// Bytes decompressed to check records while opening, unless the caller asks for all.
pub(crate) const CHECKED_DECOMPRESSED_BYTES: usize = 32 << 20;
/// Partitions in one set of files.
pub(crate) const PARTITIONS: usize = 10_000;
/// Groups in one partition of `__consumer_offsets`.
pub(crate) const GROUPS: usize = 1_000_000;
/// Partitions of one member that are read. The rest show only by their offsets.
pub(crate) const MEMBER_PARTITIONS: usize = 100_000;
/// Partitions of all the members in one partition of `__consumer_offsets`, recent ones included.
pub(crate) const ASSIGNED_PARTITIONS: usize = 2_000_000;
/// Kafka allows no longer name.
pub(crate) const TOPIC_NAME_BYTES: usize = 249;
/// A member's id, client id and host together, to be repeated for each of its partitions.
pub(crate) const REPEATED_MEMBER_BYTES: usize = 1024;
/// Other groups' names that are offered for one that was not found.
pub(crate) const OFFERED_GROUPS: usize = 5;
/// Topic ids whose names are taken from KRaft metadata. The rest stay ids.
pub(crate) const NAMED_TOPICS: usize = 1_000_000;
/// Entries of a checkpoint.
pub(crate) const CHECKPOINT_ENTRIES: usize = 500_000;
/// All the dumps of one set of files, which stay in memory.
pub(crate) const DUMP_BYTES: usize = 2 << 30;
/// Their lines.
pub(crate) const DUMP_LINES: usize = 5_000_000;
/// What a "Dumping" line or an unreadable one counts for, since they take more room.
pub(crate) const COSTLY_LINE: usize = 50;
/// Archives one inside another. A `.tar.gz` counts as one.
pub(crate) const ARCHIVE_DEPTH: usize = 6;
/// Entries of all the archives in one set of files.
pub(crate) const ARCHIVE_ENTRIES: usize = 200_000;
/// The path of one, with those of the archives around it.
pub(crate) const ARCHIVE_PATH_BYTES: usize = 2048;
/// Archives may expand to this many bytes, and to `EXPANSION` more for each byte that is read.
pub(crate) const EXPANDED_BYTES: u64 = 1 << 30;
pub(crate) const EXPANSION: u64 = 200;
/// An index counts towards that for its size divided by this.
pub(crate) const INDEX_DISCOUNT: u64 = 16;
/// Small files of compressed tar archives that are kept, so as not to be inflated again.
pub(crate) const HELD_BYTES: usize = 128 << 20;
/// Larger ones whose start is remembered, at about 43 KB each.
pub(crate) const BOOKMARKS: usize = 2_000;

/// The error for a batch that is longer than the caller allows.
pub(crate) fn batch_too_long(size: usize) -> Error {
    let message = format!("a batch of {size} bytes is over the limit (maxFrameBytes)");
    Error::new(ErrorKind::LimitExceeded, message)
}

/// The error for more of `what` than `limit`.
pub(crate) fn exceeded(limit: usize, what: &str) -> Error {
    Error::new(
        ErrorKind::LimitExceeded,
        format!("the input holds more than {limit} {what}"),
    )
}

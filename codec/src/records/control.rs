//! Control records: transaction markers, and the records that KRaft keeps for itself.

use super::{BatchBuilder, BatchOptions, NewRecord, Record, malformed};
use crate::{Error, ErrorKind, Result};
use alloc::{format, vec::Vec};
use core::fmt;

/// The type in a control record's key. An unknown one survives decoding; readers skip it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ControlType(pub i16);

impl ControlType {
    /// Ends a transaction, whose records `read_committed` consumers then drop.
    pub const ABORT: Self = Self(0);
    /// Ends a transaction, whose records `read_committed` consumers then deliver.
    pub const COMMIT: Self = Self(1);
    /// KRaft elected a leader.
    pub const LEADER_CHANGE: Self = Self(2);
    /// Starts a KRaft snapshot.
    pub const SNAPSHOT_HEADER: Self = Self(3);
    /// Ends a KRaft snapshot.
    pub const SNAPSHOT_FOOTER: Self = Self(4);
    /// Sets the version of the KRaft protocol.
    pub const KRAFT_VERSION: Self = Self(5);
    /// Lists KRaft's voters.
    pub const KRAFT_VOTERS: Self = Self(6);

    /// Kafka's name, such as `COMMIT`.
    pub fn name(self) -> Option<&'static str> {
        const NAMES: [&str; 7] = [
            "ABORT",
            "COMMIT",
            "LEADER_CHANGE",
            "SNAPSHOT_HEADER",
            "SNAPSHOT_FOOTER",
            "KRAFT_VERSION",
            "KRAFT_VOTERS",
        ];
        NAMES.get(usize::try_from(self.0).ok()?).copied()
    }

    /// Whether this ends a transaction.
    pub fn is_marker(self) -> bool {
        self == Self::ABORT || self == Self::COMMIT
    }
}

impl fmt::Display for ControlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "UNKNOWN({})", self.0),
        }
    }
}

impl fmt::Debug for ControlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What a control record says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Control {
    /// Its type.
    pub kind: ControlType,
    /// The version of its key.
    pub version: i16,
    /// For a marker, the epoch of the coordinator that wrote it.
    pub coordinator_epoch: Option<i32>,
}

/// The key of a control record. Whatever `original` has after the known fields is kept.
pub fn control_key(kind: ControlType, version: i16, original: Option<&[u8]>) -> Vec<u8> {
    let newer_fields = original.and_then(|key| key.get(4..)).unwrap_or_default();
    [&version.to_be_bytes(), &kind.0.to_be_bytes(), newer_fields].concat()
}

/// The value of a marker: `original` or version 0, with the coordinator's epoch if one is given.
pub fn marker_value(coordinator_epoch: Option<i32>, original: Option<&[u8]>) -> Vec<u8> {
    let mut value = original.unwrap_or_default().to_vec();
    value.resize(value.len().max(6), 0);
    if let Some(epoch) = coordinator_epoch {
        value[2..6].copy_from_slice(&epoch.to_be_bytes());
    }
    value
}

impl Record<'_> {
    /// Reads this as a control record. Only meaningful in a batch that
    /// [`is_control`](super::Batch::is_control). Newer, longer keys and values are accepted.
    pub fn control(&self) -> Result<Control> {
        let (version, kind) = self.versioned("key", self.key)?;
        let kind = ControlType(i16::from_be_bytes(kind));
        let value = kind
            .is_marker()
            .then(|| self.versioned("value", self.value));
        Ok(Control {
            kind,
            version,
            coordinator_epoch: (value.transpose()?).map(|(_, epoch)| i32::from_be_bytes(epoch)),
        })
    }

    /// Reads an int16 version and the field after it.
    fn versioned<const N: usize>(
        &self,
        name: &str,
        bytes: Option<&[u8]>,
    ) -> Result<(i16, [u8; N])> {
        let bytes = bytes.unwrap_or_default();
        let parts = bytes
            .split_first_chunk()
            .and_then(|(version, rest)| Some((i16::from_be_bytes(*version), *rest.first_chunk()?)));
        let message = match parts {
            Some(parts @ (0.., _)) => return Ok(parts),
            Some((version, _)) => format!("a control record cannot have version {version}"),
            None => format!(
                "this control record's {name} needs at least {} bytes, found {}",
                N + 2,
                bytes.len()
            ),
        };
        Err(malformed(message, self.start).in_field(name))
    }
}

/// A COMMIT or ABORT marker: the batch that ends a transaction on one partition.
///
/// ```
/// use kafka_xray_codec::Limits;
/// use kafka_xray_codec::records::{Batch, ControlType, Marker};
///
/// let bytes = Marker {
///     kind: ControlType::ABORT,
///     producer_id: 7,
///     producer_epoch: 1,
///     coordinator_epoch: 0,
///     timestamp: 1_700_000_000_000,
///     offset: 61,
///     partition_leader_epoch: 0,
/// }
/// .encode()?;
///
/// let control = Batch::parse(&bytes)?.control(&Limits::DEFAULT)?;
/// assert_eq!(control.map(|control| control.kind), Some(ControlType::ABORT));
/// # Ok::<(), kafka_xray_codec::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    /// [`ControlType::COMMIT`] or [`ControlType::ABORT`].
    pub kind: ControlType,
    /// Whose transaction it ends.
    pub producer_id: i64,
    /// That producer's epoch.
    pub producer_epoch: i16,
    /// The epoch of the coordinator that decided the outcome.
    pub coordinator_epoch: i32,
    /// Milliseconds since 1970.
    pub timestamp: i64,
    /// The offset that the marker takes.
    pub offset: i64,
    /// The epoch of the partition's leader.
    pub partition_leader_epoch: i32,
}

impl Marker {
    /// The whole batch, as a broker writes it.
    pub fn encode(&self) -> Result<Vec<u8>> {
        if !self.kind.is_marker() {
            let message = format!("expected COMMIT or ABORT, found {}", self.kind);
            return Err(Error::new(ErrorKind::InvalidValue, message).in_field("kind"));
        }
        let mut builder = BatchBuilder::new(BatchOptions {
            base_offset: self.offset,
            partition_leader_epoch: self.partition_leader_epoch,
            is_transactional: true,
            is_control: true,
            producer_id: self.producer_id,
            producer_epoch: self.producer_epoch,
            ..BatchOptions::default()
        });
        builder.push(NewRecord {
            timestamp: self.timestamp,
            key: Some(&control_key(self.kind, 0, None)),
            value: Some(&marker_value(Some(self.coordinator_epoch), None)),
            ..NewRecord::default()
        })?;
        builder.finish()
    }
}

//! Compression of record batches.

use crate::{Error, ErrorKind, Result};
use alloc::vec::Vec;
use core::fmt;

/// How a batch's records are compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all.
    #[default]
    None,
    /// gzip, in one member or several.
    Gzip,
    /// Snappy. Both a raw block and the Java client's xerial framing are read; xerial is written.
    Snappy,
    /// The LZ4 frame format.
    Lz4,
    /// Zstandard, in magic 2 only.
    Zstd,
}

impl Compression {
    /// Every codec, in the order of their ids.
    pub const ALL: [Self; 5] = [Self::None, Self::Gzip, Self::Snappy, Self::Lz4, Self::Zstd];

    /// The number in a batch's attributes.
    #[inline]
    pub fn id(self) -> u8 {
        self as u8
    }

    /// The codec with this [`id`](Self::id).
    #[inline]
    pub fn from_id(id: u8) -> Option<Self> {
        Self::ALL.get(usize::from(id)).copied()
    }

    /// The name in Kafka's `compression.type` setting.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Snappy => "snappy",
            Self::Lz4 => "lz4",
            Self::Zstd => "zstd",
        }
    }

    /// The codec with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|codec| codec.name() == name)
    }

    pub(crate) fn decompress(self, _: &[u8], _: i8, _: &mut Vec<u8>, _: usize) -> Result<()> {
        Err(Error::new(
            ErrorKind::UnsupportedVersion,
            "no codec is built in",
        ))
    }

    pub(crate) fn compress(self, _: &[u8], _: &mut Vec<u8>) -> Result<()> {
        Err(Error::new(
            ErrorKind::UnsupportedVersion,
            "no codec is built in",
        ))
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

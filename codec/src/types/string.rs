use crate::wire::copy_short;
use alloc::{borrow::Cow, string::String};
use bytes::Bytes;
use core::{cmp::Ordering, fmt, hash};

const INLINE_BYTES: usize = 23;

/// A string as it stands on the wire: cheap to clone, and kept intact if it is not valid UTF-8.
///
/// ```
/// use kafka_xray_codec::{Bytes, Str};
///
/// assert_eq!(Str::from("orders"), "orders");
/// let damaged = Str::from(Bytes::from_static(b"a\xff"));
/// assert_eq!((damaged.to_str(), damaged.as_bytes()), (None, &b"a\xff"[..]));
/// ```
#[derive(Clone)]
pub struct Str(Storage);

// Most names are short. Copying them avoids two atomic operations and lets the frame be freed.
#[derive(Clone)]
enum Storage {
    Inline {
        length: u8,
        bytes: [u8; INLINE_BYTES],
    },
    Shared(Bytes),
}

impl Str {
    pub(crate) fn copied(text: &[u8]) -> Self {
        let mut string = Self::default();
        string.inline_or(text, || Bytes::copy_from_slice(text));
        string
    }

    /// Becomes `text`: by a copy if that is short, and otherwise through `share`.
    #[inline(always)]
    pub(crate) fn inline_or(&mut self, text: &[u8], share: impl FnOnce() -> Bytes) {
        match &mut self.0 {
            Storage::Inline { length, bytes } if text.len() <= INLINE_BYTES => {
                copy_short(text, &mut bytes[..text.len()]);
                *length = text.len() as u8;
            }
            storage => *storage = Storage::Shared(share()),
        }
    }

    /// The bytes as they were read.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Storage::Inline { length, bytes } => &bytes[..usize::from(*length)],
            Storage::Shared(bytes) => bytes,
        }
    }

    /// The text, if it is valid UTF-8.
    pub fn to_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()).ok()
    }

    /// The text, with U+FFFD in place of invalid bytes, as Kafka would read it.
    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.as_bytes())
    }

    /// Whether the string has no bytes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }
}

impl Default for Str {
    #[inline]
    fn default() -> Self {
        Self(Storage::Inline {
            length: 0,
            bytes: [0; INLINE_BYTES],
        })
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        Self::copied(text.as_bytes())
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        Bytes::from(text).into()
    }
}

impl From<Bytes> for Str {
    fn from(bytes: Bytes) -> Self {
        Self(Storage::Shared(bytes))
    }
}

impl PartialEq for Str {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<str> for Str {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for Str {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl Eq for Str {}

impl Ord for Str {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl hash::Hash for Str {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_string_lossy())
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_str() {
            Some(text) => fmt::Debug::fmt(text, f),
            None => write!(f, "b\"{}\"", self.as_bytes().escape_ascii()),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Str {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string_lossy())
    }
}

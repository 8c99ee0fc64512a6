use crate::{Error, ErrorKind};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use core::{fmt, str::FromStr};

/// A 16-byte id, which Kafka writes as 22 characters of base64url.
///
/// ```
/// use kafka_xray_codec::Uuid;
///
/// let id: Uuid = "AAAAAAAAAAAAAAAAAAAAAQ".parse()?;
/// assert_eq!(id, Uuid(1u128.to_be_bytes()));
/// # Ok::<(), kafka_xray_codec::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid(pub [u8; 16]);

impl Uuid {
    /// The id that stands for "none".
    pub const ZERO: Self = Self([0; 16]);

    /// The text form, without allocating.
    pub fn to_ascii(self) -> [u8; 22] {
        let mut text = [0; 22];
        // Cannot fail: 16 bytes take exactly 22 characters.
        let _ = URL_SAFE_NO_PAD.encode_slice(self.0, &mut text);
        text
    }
}

impl FromStr for Uuid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut id = [0; 16];
        if text.len() == 22 && URL_SAFE_NO_PAD.decode_slice(text, &mut id) == Ok(16) {
            return Ok(Self(id));
        }
        let message = "expected a uuid as Kafka writes it: 22 characters of base64url";
        Err(Error::new(ErrorKind::InvalidValue, message))
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(str::from_utf8(&self.to_ascii()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Uuid {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

use crate::{
    Error, ErrorKind, Result,
    messages::tables::{API_NAMES, ERROR_CODES},
    schema::Api,
};
use alloc::format;
use core::fmt;

/// The number that names an API. An unfamiliar one is a value like any other.
///
/// ```
/// use kafka_xray_codec::ApiKey;
///
/// assert_eq!(ApiKey(22), ApiKey::INIT_PRODUCER_ID);
/// assert_eq!(ApiKey(22).to_string(), "InitProducerId");
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ApiKey(pub i16);

impl ApiKey {
    /// Kafka's name, such as `InitProducerId`.
    pub fn name(self) -> Option<&'static str> {
        API_NAMES.get(usize::try_from(self.0).ok()?).copied()
    }

    /// Finds an API by Kafka's name.
    pub fn from_name(name: &str) -> Option<Self> {
        (0..)
            .zip(API_NAMES)
            .find(|(_, known)| **known == name)
            .map(|(key, _)| Self(key))
    }

    /// The API's schemas.
    #[inline]
    pub fn api(self) -> Result<&'static Api> {
        Api::all()
            .get(self.0 as u16 as usize)
            .ok_or_else(|| self.unknown())
    }

    #[cold]
    pub(crate) fn unknown(self) -> Error {
        let last = API_NAMES.len() - 1;
        let message = format!(
            "no Kafka API has the key {}; keys run from 0 to {last}",
            self.0
        );
        Error::new(ErrorKind::UnknownApi, message)
    }
}

/// An error code in a response. An unfamiliar one survives decoding and still prints.
///
/// ```
/// use kafka_xray_codec::ErrorCode;
///
/// assert_eq!(ErrorCode(51).name(), Some("CONCURRENT_TRANSACTIONS"));
/// assert!(ErrorCode::NOT_COORDINATOR.is_retriable());
/// assert_eq!(ErrorCode(9999).to_string(), "error code 9999");
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ErrorCode(pub i16);

impl ErrorCode {
    /// Every code that Kafka defines, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        ERROR_CODES.iter().map(|(code, ..)| *code)
    }

    /// Kafka's name, such as `PRODUCER_FENCED`.
    pub fn name(self) -> Option<&'static str> {
        self.entry().map(|(_, name, _)| *name)
    }

    /// Finds a code by Kafka's name.
    pub fn from_name(name: &str) -> Option<Self> {
        ERROR_CODES
            .iter()
            .find(|(_, known, _)| *known == name)
            .map(|(code, ..)| *code)
    }

    /// Whether Kafka's client treats the error as one that may pass when the request is sent again.
    pub fn is_retriable(self) -> bool {
        self.entry().is_some_and(|(.., retriable)| *retriable)
    }

    fn entry(self) -> Option<&'static (Self, &'static str, bool)> {
        let index = ERROR_CODES
            .binary_search_by_key(&self, |(code, ..)| *code)
            .ok()?;
        ERROR_CODES.get(index)
    }
}

macro_rules! print_by_name {
    ($($code:ident: $unknown:literal),*) => {$(
        impl fmt::Display for $code {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => write!(f, $unknown, self.0),
                }
            }
        }

        impl fmt::Debug for $code {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

print_by_name!(ApiKey: "API key {}", ErrorCode: "error code {}");

use alloc::{boxed::Box, format, string::String};
use core::fmt;

/// The result of any fallible operation in this crate.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input ends before the value does.
    Truncated,
    /// The bytes break the format's rules.
    Malformed,
    /// A stored checksum differs from the computed one.
    BadChecksum,
    /// No Kafka API has this key or name.
    UnknownApi,
    /// The version does not exist, or cannot carry a value that was set.
    UnsupportedVersion,
    /// The input may be valid, but is larger than the [`Limits`](crate::Limits) allow.
    LimitExceeded,
    /// A value given to the encoder has the wrong name, type or range.
    InvalidValue,
    /// The bytes belong to another protocol, such as TLS or HTTP.
    NotKafka,
}

impl ErrorKind {
    /// The stable name that JavaScript and the command line show, such as `TRUNCATED`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Truncated => "TRUNCATED",
            Self::Malformed => "MALFORMED",
            Self::BadChecksum => "BAD_CHECKSUM",
            Self::UnknownApi => "UNKNOWN_API",
            Self::UnsupportedVersion => "UNSUPPORTED_VERSION",
            Self::LimitExceeded => "LIMIT_EXCEEDED",
            Self::InvalidValue => "INVALID_VALUE",
            Self::NotKafka => "NOT_KAFKA",
        }
    }
}

/// A failure, with its cause and its place.
// Boxed so that a `Result` stays small on the fast path.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    offset: Option<usize>,
    path: String,
}

impl Error {
    /// An error that has no place yet.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            offset: None,
            path: String::new(),
        }))
    }

    /// Sets the byte position.
    #[must_use]
    pub fn at(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }

    /// Puts a field name in front of the path, as the error leaves that field.
    #[cold]
    #[must_use]
    pub fn in_field(self, name: &str) -> Self {
        self.prefixed(format_args!("{name}"))
    }

    /// Puts an array index in front of the path, as the error leaves that element.
    #[cold]
    #[must_use]
    pub fn in_element(self, index: usize) -> Self {
        self.prefixed(format_args!("[{index}]"))
    }

    fn prefixed(mut self, step: fmt::Arguments<'_>) -> Self {
        let rest = &self.0.path;
        let dot = if rest.is_empty() || rest.starts_with('[') {
            ""
        } else {
            "."
        };
        self.0.path = format!("{step}{dot}{rest}");
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone. `Display` adds the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The position in the input of the value that could not be read.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The field at fault, such as `topicData[0].name`.
    pub fn path(&self) -> Option<&str> {
        Some(self.0.path.as_str()).filter(|path| !path.is_empty())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.path(), self.offset()) {
            (Some(path), Some(offset)) => write!(f, "{path}, at byte {offset}: ")?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, Some(offset)) => write!(f, "at byte {offset}: ")?,
            (None, None) => {}
        }
        f.write_str(self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.kind().code())
    }
}

impl core::error::Error for Error {}

//! Static descriptions of every message: its fields, their types, versions and defaults.
//!
//! ```
//! use kafka_xray_codec::ApiKey;
//!
//! let request = ApiKey::LIST_TRANSACTIONS.api()?.request;
//! let pattern = request.root.field("transactionalIdPattern").unwrap();
//! assert_eq!(pattern.versions.to_string(), "2+");
//! # Ok::<(), kafka_xray_codec::Error>(())
//! ```

use crate::{ApiKey, Error, ErrorKind, Result, messages::tables};
use alloc::format;
use core::fmt;

/// An inclusive range of versions, which may be empty or have no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    min: i8,
    max: i8,
}

impl Versions {
    pub(crate) const NONE: Self = Self::between(0, -1);

    pub(crate) const fn between(min: i8, max: i8) -> Self {
        Self { min, max }
    }

    pub(crate) const fn since(min: i8) -> Self {
        Self::between(min, i8::MAX)
    }

    /// Whether `version` is in the range.
    #[inline]
    pub const fn contains(self, version: i16) -> bool {
        self.min() <= version && version <= self.max()
    }

    /// The first version.
    #[inline]
    pub const fn min(self) -> i16 {
        self.min as i16
    }

    /// The last version: below the first if the range is empty, and 127 if it has no end.
    #[inline]
    pub const fn max(self) -> i16 {
        self.max as i16
    }

    /// Whether no version is in the range.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.max < self.min
    }
}

/// Writes the range as Kafka does: `3+`, `0-2`, `1` or `none`.
impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            _ if self.is_empty() => f.write_str("none"),
            (min, i8::MAX) => write!(f, "{min}+"),
            (min, max) if min == max => write!(f, "{min}"),
            (min, max) => write!(f, "{min}-{max}"),
        }
    }
}

/// The type of a field, or of its elements if it is an array.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are Kafka's")]
pub enum Type {
    Bool,
    Int8,
    Int16,
    /// An int16 that holds an [`ErrorCode`](crate::ErrorCode).
    ErrorCode,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Float64,
    Uuid,
    String,
    Bytes,
    /// Bytes that hold record batches.
    Records,
    Struct(&'static Struct),
}

impl Type {
    /// Kafka's name for the type, such as `int32`, or the struct's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int8 => "int8",
            Self::Int16 | Self::ErrorCode => "int16",
            Self::Uint16 => "uint16",
            Self::Int32 => "int32",
            Self::Uint32 => "uint32",
            Self::Int64 => "int64",
            Self::Float64 => "float64",
            Self::Uuid => "uuid",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Records => "records",
            Self::Struct(schema) => schema.name,
        }
    }
}

/// One field of a struct.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    /// Kafka's name with the first letter lowered, such as `transactionalId`.
    pub name: &'static str,
    /// The type of the value, or of the elements if `is_array`.
    pub ty: Type,
    /// Whether the field holds a list.
    pub is_array: bool,
    /// The versions that carry the field.
    pub versions: Versions,
    /// The versions in which it may be null.
    pub nullable: Versions,
    /// Its tag, if it travels in the struct's tagged section.
    pub tag: Option<u8>,
    /// Whether a version that lacks the field drops its value, rather than refusing it.
    pub ignorable: bool,
    /// Whether the default is null.
    pub null_by_default: bool,
    /// The default of a number or bool. Other types default to empty.
    pub default: i64,
    pub(crate) never_compact: bool,
}

// The vocabulary of the generated tables.
impl Field {
    pub(crate) const fn new(name: &'static str, ty: Type, is_array: bool) -> Self {
        Self {
            name,
            ty,
            is_array,
            versions: Versions::since(0),
            nullable: Versions::NONE,
            tag: None,
            ignorable: false,
            null_by_default: false,
            default: 0,
            never_compact: false,
        }
    }

    pub(crate) const fn versions(self, versions: Versions) -> Self {
        Self { versions, ..self }
    }

    pub(crate) const fn nullable(self, nullable: Versions) -> Self {
        Self { nullable, ..self }
    }

    pub(crate) const fn tag(self, tag: u8) -> Self {
        Self {
            tag: Some(tag),
            ..self
        }
    }

    pub(crate) const fn ignorable(self) -> Self {
        Self {
            ignorable: true,
            ..self
        }
    }

    pub(crate) const fn null_by_default(self) -> Self {
        Self {
            null_by_default: true,
            ..self
        }
    }

    pub(crate) const fn default(self, default: i64) -> Self {
        Self { default, ..self }
    }

    pub(crate) const fn records(self) -> Self {
        Self {
            ty: Type::Records,
            ..self
        }
    }

    pub(crate) const fn never_compact(self) -> Self {
        Self {
            never_compact: true,
            ..self
        }
    }
}

/// A named list of fields.
#[derive(Debug)]
#[non_exhaustive]
pub struct Struct {
    /// Kafka's name, such as `TopicProduceData`.
    pub name: &'static str,
    /// The fields, in the order of Kafka's specification.
    pub fields: &'static [Field],
}

impl Struct {
    /// Finds a field by name.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// A request body, a response body or a stored format.
#[derive(Debug)]
#[non_exhaustive]
pub struct Message {
    /// Kafka's name, such as `InitProducerIdRequest`.
    pub name: &'static str,
    /// The versions that exist, including those that Kafka 4.0 removed.
    pub versions: Versions,
    /// The versions with compact lengths and tagged fields.
    pub flexible: Versions,
    /// The top-level fields.
    pub root: &'static Struct,
}

impl Message {
    /// Every request and response, then the stored formats.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let bodies = Api::all()
            .iter()
            .flat_map(|api| [api.request, api.response]);
        bodies.chain(tables::STORED_FORMATS.iter().copied())
    }

    /// Finds a message by Kafka's name.
    pub fn from_name(name: &str) -> Option<&'static Self> {
        Self::all().find(|message| message.name == name)
    }

    /// Refuses a version that does not exist.
    #[inline]
    pub fn check_version(&self, version: i16) -> Result<()> {
        if self.versions.contains(version) {
            Ok(())
        } else {
            Err(self.no_such_version(version))
        }
    }

    #[cold]
    fn no_such_version(&self, version: i16) -> Error {
        let Self { name, versions, .. } = self;
        let message = format!("{name} has no version {version}; the known versions are {versions}");
        Error::new(ErrorKind::UnsupportedVersion, message)
    }
}

/// A request and its response.
#[derive(Debug)]
#[non_exhaustive]
pub struct Api {
    /// The number that names the API in a request header.
    pub key: ApiKey,
    /// Kafka's name, such as `InitProducerId`.
    pub name: &'static str,
    /// The request's body.
    pub request: &'static Message,
    /// The response's body.
    pub response: &'static Message,
    /// The versions that Kafka 4.4 still defines: empty for an API that 4.0 removed.
    pub current_versions: Versions,
}

impl Api {
    /// Every API, in the order of their keys.
    pub fn all() -> &'static [Self] {
        tables::APIS
    }
}

//! One JavaScript value as `tape-writer.ts` wrote it, and its conversion to a field's type.

use kafka_xray_codec::{Error, ErrorKind, Result, schema::Type, visit::Scalar, wire::Reader};

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Omitted,
    Null,
    Bool(bool),
    Int(i32),
    Float(f64),
    BigInt(i64),
    String(&'a [u8]),
    Bytes(&'a [u8]),
    /// Its elements follow.
    Array(usize),
    /// Its fields follow, then any `Key`s, then its unknown tags.
    Object,
    /// A key of an object that may have one too many.
    Key(&'a [u8]),
    /// A value that no field can hold, described.
    Other(&'a [u8]),
}

impl<'a> Cell<'a> {
    #[inline(always)]
    pub fn read(tape: &mut Reader<'a>) -> Result<Self> {
        fn bytes<'a>(tape: &mut Reader<'a>) -> Result<&'a [u8]> {
            let length = tape.u32()?;
            tape.take(length as usize, "a cell")
        }
        Ok(match tape.u8()? {
            0 => Self::Omitted,
            1 => Self::Null,
            2 => Self::Bool(false),
            3 => Self::Bool(true),
            4 => Self::Int(tape.i32()?),
            5 => Self::Float(tape.f64()?),
            6 => Self::BigInt(tape.i64()?),
            7 => Self::String(bytes(tape)?),
            8 => Self::Bytes(bytes(tape)?),
            9 => Self::Array(tape.u32()? as usize),
            10 => Self::Object,
            11 => Self::Key(bytes(tape)?),
            _ => Self::Other(bytes(tape)?),
        })
    }

    /// Converts to `ty`, which is not a struct.
    #[inline(always)]
    pub fn scalar(self, ty: Type) -> Result<Scalar<'a>> {
        let int = |min: i32, max: i32| {
            self.integer(min.into(), max.into())
                .map(|number| Scalar::Int(number as i32))
        };
        match (ty, self) {
            (Type::Int8, _) => int(i8::MIN.into(), i8::MAX.into()),
            (Type::Int16 | Type::ErrorCode, _) => int(i16::MIN.into(), i16::MAX.into()),
            (Type::Uint16, _) => int(0, u16::MAX.into()),
            (Type::Int32, _) => int(i32::MIN, i32::MAX),
            (Type::Uint32, _) => self.integer(0, u32::MAX.into()).map(Scalar::Long),
            (Type::Int64, _) => self.whole().map(Scalar::Long).ok_or_else(|| {
                self.unexpected("an int64: a bigint, or a number that is a safe integer")
            }),
            (Type::Bool, Self::Bool(flag)) => Ok(Scalar::Bool(flag)),
            (Type::Float64, Self::Int(number)) => Ok(Scalar::Float(number.into())),
            (Type::Float64, Self::Float(number)) => Ok(Scalar::Float(number)),
            (Type::String, Self::String(text)) => Ok(Scalar::String(text)),
            (Type::Uuid, Self::String(text)) => {
                String::from_utf8_lossy(text).parse().map(Scalar::Uuid)
            }
            (Type::Bytes | Type::Records, Self::Bytes(bytes)) => Ok(Scalar::Bytes(bytes)),
            (Type::Bool, _) => Err(self.unexpected("true or false")),
            (Type::Float64, _) => Err(self.unexpected("a number")),
            (Type::String | Type::Uuid, _) => Err(self.unexpected("a string")),
            _ => Err(self.unexpected("a Uint8Array")),
        }
    }

    #[inline(always)]
    pub fn integer(self, min: i64, max: i64) -> Result<i64> {
        self.whole()
            .filter(|number| (min..=max).contains(number))
            .ok_or_else(|| self.out_of_range(min, max))
    }

    #[inline(always)]
    fn whole(self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(number.into()),
            Self::BigInt(number) => Some(number),
            Self::Float(number) if number.abs() <= MAX_SAFE_INTEGER && number.trunc() == number => {
                Some(number as i64)
            }
            _ => None,
        }
    }

    #[cold]
    fn out_of_range(self, min: i64, max: i64) -> Error {
        self.unexpected(&format!("a whole number from {min} to {max}"))
    }

    #[cold]
    pub fn unexpected(self, expected: &str) -> Error {
        let found = match self {
            Self::Omitted => "nothing".into(),
            Self::Null => "null".into(),
            Self::Bool(flag) => flag.to_string(),
            Self::Int(number) => number.to_string(),
            Self::BigInt(number) => number.to_string(),
            // JavaScript prints it, which spares the module Rust's float formatting.
            Self::Float(number) => js_sys::Number::from(number)
                .to_string_with_radix(10)
                .map(String::from)
                .unwrap_or_default(),
            Self::String(_) | Self::Key(_) => "a string".into(),
            Self::Bytes(_) => "bytes".into(),
            Self::Array(_) => "an array".into(),
            Self::Object => "an object".into(),
            Self::Other(description) => String::from_utf8_lossy(description).into_owned(),
        };
        Error::new(
            ErrorKind::InvalidValue,
            format!("expected {expected}, found {found}"),
        )
    }
}

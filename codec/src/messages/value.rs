//! How each Rust type in a message is read and written.

use crate::{
    Bytes, Error, ErrorCode, ErrorKind, Result, Str, TaggedField, Uuid,
    schema::{Field, Struct, Type},
    walk::{Decoder, Encoder, Form, Pass, Sink, Source, StructEncoder},
};
use alloc::vec::Vec;

/// An element may take one byte on the wire and hundreds in memory, so a count earns trust slowly.
const MAX_RESERVED_ELEMENTS: usize = 4096;

/// A generated struct.
pub trait Structure: Default + PartialEq {
    const STRUCT: &'static Struct;

    fn read_fields(&mut self, decoder: &mut Decoder<'_>, pass: Pass) -> Result<()>;
    fn write_fields(&self, encoder: &mut StructEncoder<'_>) -> Result<()>;
    fn unknown_tags(&self) -> &[TaggedField];
    fn unknown_tags_mut(&mut self) -> &mut Vec<TaggedField>;

    #[inline]
    fn read_struct(decoder: &mut Decoder<'_>) -> Result<Self> {
        let mut sink = Filling(Self::default());
        decoder.structure(Self::STRUCT, &mut sink)?;
        Ok(sink.0)
    }

    #[inline]
    fn write_struct(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        let mut fields = encoder.structure();
        self.write_fields(&mut fields)?;
        fields.finish(Self::STRUCT, self.unknown_tags())
    }
}

struct Filling<S>(S);

impl<'a, S: Structure> Sink<'a> for Filling<S> {
    #[inline]
    fn read_fields(&mut self, decoder: &mut Decoder<'a>, pass: Pass) -> Result<()> {
        self.0.read_fields(decoder, pass)
    }

    fn unknown_tag(&mut self, decoder: &Decoder<'a>, tag: u32, data: &'a [u8]) {
        self.0.unknown_tags_mut().push(TaggedField {
            tag,
            data: decoder.keep(data),
        });
    }
}

/// The type of a field in a generated struct.
pub trait FieldValue: Sized + PartialEq {
    const TYPE: Type;
    const IS_ARRAY: bool = false;

    fn default_for(field: &Field) -> Self;

    /// Gives `None` for null.
    fn read(decoder: &mut Decoder<'_>, form: Form) -> Result<Option<Self>>;
    fn write(&self, encoder: &mut Encoder<'_>, field: &Field, form: Form) -> Result<()>;

    #[inline]
    fn read_present(decoder: &mut Decoder<'_>, form: Form) -> Result<Self> {
        // The tables give a nullable form only to an `Option`, which never reads as `None`.
        Self::read(decoder, form)?
            .ok_or_else(|| Error::new(ErrorKind::Malformed, "unexpected null"))
    }
}

impl<T: FieldValue> Source for &T {
    #[inline]
    fn write(
        &mut self,
        encoder: &mut Encoder<'_>,
        field: &'static Field,
        form: Form,
    ) -> Result<()> {
        FieldValue::write(*self, encoder, field, form)
    }

    #[inline]
    fn skip(&mut self, field: &'static Field) -> Result<bool> {
        Ok(**self == T::default_for(field))
    }
}

macro_rules! scalar {
    ($rust:ty: $kafka:ident, |$field:pat_param| $default:expr,
     |$decoder:ident, $read_form:pat_param| $read:expr,
     |$value:ident, $encoder:ident, $write_form:pat_param| $write:expr) => {
        impl FieldValue for $rust {
            const TYPE: Type = Type::$kafka;

            #[inline]
            fn default_for($field: &Field) -> Self {
                $default
            }

            #[inline]
            fn read($decoder: &mut Decoder<'_>, $read_form: Form) -> Result<Option<Self>> {
                Ok($read)
            }

            #[inline]
            fn write(
                &self,
                $encoder: &mut Encoder<'_>,
                _: &Field,
                $write_form: Form,
            ) -> Result<()> {
                let $value = self;
                $write;
                Ok(())
            }
        }
    };
}

macro_rules! numbers {
    ($($rust:ident: $kafka:ident),*) => {$(
        scalar!($rust: $kafka, |field| field.default as $rust,
            |decoder, _| Some(decoder.reader.$rust()?),
            |number, encoder, _| encoder.out.extend_from_slice(&number.to_be_bytes()));
    )*};
}

numbers!(i8: Int8, i16: Int16, u16: Uint16, i32: Int32, u32: Uint32, i64: Int64, f64: Float64);

scalar!(bool: Bool, |field| field.default != 0,
    |decoder, _| Some(decoder.bool()?),
    |flag, encoder, _| encoder.out.push(u8::from(*flag)));

scalar!(ErrorCode: ErrorCode, |field| Self(field.default as i16),
    |decoder, _| Some(Self(decoder.reader.i16()?)),
    |code, encoder, _| encoder.out.extend_from_slice(&code.0.to_be_bytes()));

scalar!(Uuid: Uuid, |_| Self::ZERO,
    |decoder, _| Some(Self(decoder.reader.array("a uuid")?)),
    |id, encoder, _| encoder.out.extend_from_slice(&id.0));

scalar!(Str: String, |_| Self::default(),
    |decoder, form| decoder.string(form)?.map(|text| Self::inline_or(text, || decoder.keep(text))),
    |text, encoder, form| encoder.string(text.as_bytes(), form)?);

scalar!(Bytes: Bytes, |_| Self::new(),
    |decoder, form| decoder.bytes(form)?.map(|bytes| decoder.keep(bytes)),
    |bytes, encoder, form| encoder.bytes(bytes, form)?);

impl<S: Structure> FieldValue for S {
    const TYPE: Type = Type::Struct(S::STRUCT);

    #[inline]
    fn default_for(_: &Field) -> Self {
        Self::default()
    }

    #[inline]
    fn read(decoder: &mut Decoder<'_>, form: Form) -> Result<Option<Self>> {
        if decoder.struct_is_present(form)? {
            Self::read_struct(decoder).map(Some)
        } else {
            Ok(None)
        }
    }

    #[inline]
    fn write(&self, encoder: &mut Encoder<'_>, _: &Field, form: Form) -> Result<()> {
        encoder.struct_is_present(form);
        self.write_struct(encoder)
    }
}

impl<T: FieldValue> FieldValue for Vec<T> {
    const TYPE: Type = T::TYPE;
    const IS_ARRAY: bool = true;

    #[inline]
    fn default_for(_: &Field) -> Self {
        Self::new()
    }

    #[inline]
    fn read(decoder: &mut Decoder<'_>, form: Form) -> Result<Option<Self>> {
        let Some(length) = decoder.array_length(form)? else {
            return Ok(None);
        };
        let mut elements = Self::with_capacity(length.min(MAX_RESERVED_ELEMENTS));
        for index in 0..length {
            elements.push(
                T::read_present(decoder, form.element())
                    .map_err(|error| error.in_element(index))?,
            );
        }
        Ok(Some(elements))
    }

    #[inline]
    fn write(&self, encoder: &mut Encoder<'_>, field: &Field, form: Form) -> Result<()> {
        encoder.length(self.len(), form)?;
        self.iter().enumerate().try_for_each(|(index, element)| {
            element
                .write(encoder, field, form.element())
                .map_err(|error| error.in_element(index))
        })
    }
}

impl<T: FieldValue> FieldValue for Option<T> {
    const TYPE: Type = T::TYPE;
    const IS_ARRAY: bool = T::IS_ARRAY;

    #[inline]
    fn default_for(field: &Field) -> Self {
        (!field.null_by_default).then(|| T::default_for(field))
    }

    #[inline]
    fn read(decoder: &mut Decoder<'_>, form: Form) -> Result<Option<Self>> {
        T::read(decoder, form).map(Some)
    }

    #[inline]
    fn write(&self, encoder: &mut Encoder<'_>, field: &Field, form: Form) -> Result<()> {
        match self {
            Some(value) => value.write(encoder, field, form),
            None => encoder.null(field, form),
        }
    }
}

/// Reads one field of a generated struct, if it comes next.
#[inline(always)]
pub fn read_field<T: FieldValue>(
    decoder: &mut Decoder<'_>,
    pass: Pass,
    field: &Field,
    value: &mut T,
) -> Result<()> {
    if let Some(form) = decoder.form(field, pass) {
        *value = T::read_present(decoder, form).map_err(|error| error.in_field(field.name))?;
    }
    Ok(())
}

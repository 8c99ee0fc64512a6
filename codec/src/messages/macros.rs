//! Expands one line per field into a struct, its schema, and its calls to the walker.

macro_rules! field {
    ($ty:ty, $name:literal $(.$rule:ident($($argument:expr),*))*) => {
        $crate::schema::Field::new(
            $name,
            <$ty as $crate::messages::FieldValue>::TYPE,
            <$ty as $crate::messages::FieldValue>::IS_ARRAY,
        )$(.$rule($($argument),*))*
    };
}

macro_rules! structure {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $ty:ty = [$($rules:tt)*],)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $ty,)*
            /// Tagged fields that this release does not know.
            pub unknown_tagged_fields: alloc::vec::Vec<$crate::TaggedField>,
        }

        impl $name {
            const FIELDS: &'static [$crate::schema::Field; <[&str]>::len(&[$(stringify!($field)),*])] =
                &[$(field!($ty, $($rules)*)),*];
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                let [$($field),*] = Self::FIELDS;
                Self {
                    $($field: $crate::messages::FieldValue::default_for($field),)*
                    unknown_tagged_fields: alloc::vec::Vec::new(),
                }
            }
        }

        #[allow(unused_variables, reason = "some structs have no fields")]
        impl $crate::messages::Structure for $name {
            const STRUCT: &'static $crate::schema::Struct = &$crate::schema::Struct {
                name: stringify!($name),
                fields: Self::FIELDS,
            };

            // Each pass then compiles only its own fields.
            #[inline(always)]
            fn read_fields(
                &mut self,
                decoder: &mut $crate::walk::Decoder<'_>,
                pass: $crate::walk::Pass,
            ) -> $crate::Result<()> {
                let [$($field),*] = Self::FIELDS;
                $($crate::messages::read_field(decoder, pass, $field, &mut self.$field)?;)*
                Ok(())
            }

            #[inline(always)]
            fn write_fields(&self, encoder: &mut $crate::walk::StructEncoder<'_>) -> $crate::Result<()> {
                let [$($field),*] = Self::FIELDS;
                $(encoder.field($field, &mut &self.$field)?;)*
                Ok(())
            }

            #[inline]
            fn unknown_tags(&self) -> &[$crate::TaggedField] {
                &self.unknown_tagged_fields
            }

            #[inline]
            fn unknown_tags_mut(&mut self) -> &mut alloc::vec::Vec<$crate::TaggedField> {
                &mut self.unknown_tagged_fields
            }
        }
    };
}

macro_rules! message {
    ($name:ident, $versions:expr, flexible $flexible:expr) => {
        impl $crate::Message for $name {
            const SCHEMA: &'static $crate::schema::Message = &$crate::schema::Message {
                name: stringify!($name),
                versions: $versions,
                flexible: $flexible,
                root: <Self as $crate::messages::Structure>::STRUCT,
            };
        }
    };
}

macro_rules! any_body {
    ($(#[$doc:meta])* $any:ident, $($name:ident($body:ident)),*) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs, clippy::large_enum_variant)]
        pub enum $any {
            $($name($body),)*
        }

        $(impl From<$body> for $any {
            #[inline]
            fn from(body: $body) -> Self {
                Self::$name(body)
            }
        })*

        // Inline, so that only programs that use the enum compile every message.
        impl $crate::frame::Body for $any {
            #[inline]
            fn api_key(&self) -> ApiKey {
                match self {
                    $(Self::$name(_) => $body::API_KEY,)*
                }
            }

            #[inline]
            fn schema(key: ApiKey) -> $crate::Result<&'static $crate::schema::Message> {
                match key {
                    $($body::API_KEY => Ok($body::SCHEMA),)*
                    _ => Err(key.unknown()),
                }
            }

            #[inline]
            fn read(key: ApiKey, decoder: &mut $crate::walk::Decoder<'_>) -> $crate::Result<Self> {
                match key {
                    $($body::API_KEY => $body::read_struct(decoder).map(Self::$name),)*
                    _ => Err(key.unknown()),
                }
            }

            #[inline]
            fn write(&self, encoder: &mut $crate::walk::Encoder<'_>) -> $crate::Result<()> {
                match self {
                    $(Self::$name(body) => body.write_struct(encoder),)*
                }
            }
        }
    };
}

macro_rules! apis {
    ($($key:literal $constant:ident $name:ident $request:ident $response:ident $current:expr;)*) => {
        #[allow(missing_docs, reason = "the names are Kafka's")]
        impl ApiKey {
            $(pub const $constant: Self = Self($key);)*
        }

        pub static API_NAMES: &[&str] = &[$(stringify!($name)),*];

        pub static APIS: &[Api] = &[$(Api {
            key: ApiKey::$constant,
            name: stringify!($name),
            request: $request::SCHEMA,
            response: $response::SCHEMA,
            current_versions: $current,
        }),*];

        $(
            impl ApiRequest for $request {
                const API_KEY: ApiKey = ApiKey::$constant;
                type Response = $response;
            }

            impl ApiResponse for $response {
                const API_KEY: ApiKey = ApiKey::$constant;
            }

            body!($request);
            body!($response);
        )*

        any_body!(
            /// The body of a request to any API.
            AnyRequest, $($name($request)),*
        );
        any_body!(
            /// The body of a response from any API.
            AnyResponse, $($name($response)),*
        );
    };
}

macro_rules! body {
    ($name:ident) => {
        impl $crate::frame::Body for $name {
            #[inline]
            fn api_key(&self) -> ApiKey {
                Self::API_KEY
            }

            #[inline]
            fn schema(key: ApiKey) -> $crate::Result<&'static $crate::schema::Message> {
                $crate::frame::expect_api(Self::API_KEY, key).map(|()| Self::SCHEMA)
            }

            #[inline]
            fn read(_: ApiKey, decoder: &mut $crate::walk::Decoder<'_>) -> $crate::Result<Self> {
                Self::read_struct(decoder)
            }

            #[inline]
            fn write(&self, encoder: &mut $crate::walk::Encoder<'_>) -> $crate::Result<()> {
                self.write_struct(encoder)
            }
        }
    };
}

macro_rules! error_codes {
    ($($code:literal $name:ident $retriable:literal;)*) => {
        #[allow(missing_docs, reason = "the names are Kafka's")]
        impl ErrorCode {
            $(pub const $name: Self = Self($code);)*
        }

        /// Each code with its name and whether it is retriable, in order.
        pub static ERROR_CODES: &[(ErrorCode, &str, bool)] = &[$((ErrorCode::$name, stringify!($name), $retriable)),*];
    };
}

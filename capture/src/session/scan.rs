//! One pass over a frame of any API: is it valid, which errors does it carry, what must be masked.

use crate::limits::MAX_LISTED_ITEMS;
use kafka_xray_codec::schema::{Field, Type};
use kafka_xray_codec::stream::Direction;
use kafka_xray_codec::visit::{self, Form, Scalar, Visitor};
use kafka_xray_codec::{ApiKey, Error, ErrorCode, Limits};
use std::ops::Range;

/// SASL tokens, and the credentials that SASL mechanisms check.
const SECRET_FIELDS: [&str; 3] = ["authBytes", "saltedPassword", "hmac"];

#[derive(Default)]
pub(super) struct Scan {
    pub(super) error: Option<Error>,
    pub(super) error_codes: Vec<ErrorCode>,
    pub(super) secrets: Vec<Range<usize>>,
    /// Only an ApiVersions refusal is read as another version than its request's.
    pub(super) read_as: Option<i16>,
    field: Option<&'static Field>,
}

pub(super) fn scan(frame: &[u8], direction: Direction, key: ApiKey, version: i16) -> Scan {
    let mut scan = Scan::default();
    let read = match direction {
        Direction::Request => visit::request(frame, &Limits::DEFAULT, &mut scan).map(|_| version),
        Direction::Response => visit::response(frame, key, version, &Limits::DEFAULT, &mut scan),
    };
    match read {
        Ok(read_as) => scan.read_as = Some(read_as).filter(|read_as| *read_as != version),
        Err(error) => scan.error = Some(error),
    }
    scan
}

impl Visitor<'_> for Scan {
    fn enter_field(&mut self, field: &'static Field, _: Form, _: usize) {
        self.field = Some(field);
    }

    fn scalar(&mut self, value: Scalar<'_>, bytes: Range<usize>) {
        match (value, self.field) {
            (
                Scalar::Int(code),
                Some(Field {
                    ty: Type::ErrorCode,
                    ..
                }),
            ) if code != 0 => {
                let code = ErrorCode(code as i16);
                if self.error_codes.len() < MAX_LISTED_ITEMS && !self.error_codes.contains(&code) {
                    self.error_codes.push(code);
                }
            }
            (Scalar::Bytes(secret), Some(field)) if SECRET_FIELDS.contains(&field.name) => {
                self.secrets.push(bytes.end - secret.len()..bytes.end);
            }
            _ => {}
        }
    }
}

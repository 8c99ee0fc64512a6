//! What one pass over a frame of any API finds: whether it is valid, its errors and its secrets.

use super::secrets::{is_secret, may_hold_secrets};
use crate::{
    ApiKey, Error, ErrorCode, Limits,
    frame::without_trailing_bytes,
    schema::{Field, Type},
    stream::Direction,
    visit::{self, Form, Scalar, Visitor},
};
use alloc::vec::Vec;
use core::ops::Range;

const MAX_ERROR_CODES: usize = 100;

/// What a frame holds, whatever its API.
#[derive(Default)]
pub struct FrameSummary {
    /// Why it cannot be decoded.
    pub error: Option<Error>,
    /// Each error code in it, once, in order.
    pub error_codes: Vec<ErrorCode>,
    /// The bytes to mask.
    pub secrets: Vec<Range<usize>>,
    /// Only an ApiVersions refusal is read as another version than its request's.
    pub read_as: Option<i16>,
    /// How many bytes follow a request's last field.
    pub trailing: usize,
}

/// The one of a response's codes that says why its request failed.
pub fn cause(codes: impl IntoIterator<Item = ErrorCode>) -> Option<ErrorCode> {
    // When one partition fails, the others are reported as not attempted.
    let errors = codes.into_iter().filter(|code| *code != ErrorCode::NONE);
    errors.min_by_key(|code| *code == ErrorCode::OPERATION_NOT_ATTEMPTED)
}

/// What an EndTxn request or a marker asks for.
pub fn decision(committed: bool) -> &'static str {
    if committed { "commit" } else { "abort" }
}

/// The visitor that fills in a [`FrameSummary`].
#[derive(Default)]
struct Scanner<'a> {
    summary: FrameSummary,
    field: Option<&'static Field>,
    /// The latest `name`, which in a list of settings says whether `value` is a secret.
    name: &'a [u8],
    /// Where the last value that could be read ends.
    read_to: usize,
}

/// Reads a whole frame. A request has its own `key` and `version`, which the caller repeats.
pub fn summarise(frame: &[u8], direction: Direction, key: ApiKey, version: i16) -> FrameSummary {
    let (mut scanner, limits) = (Scanner::default(), &Limits::DEFAULT);
    let (read, fixed_header) = match direction {
        Direction::Request => (
            visit::request(frame, limits, &mut scanner).map(|_| version),
            12,
        ),
        Direction::Response => (
            visit::response(frame, key, version, limits, &mut scanner),
            8,
        ),
    };
    let mut summary = scanner.summary;
    match read {
        Ok(read_as) => summary.read_as = Some(read_as).filter(|read_as| *read_as != version),
        Err(error) => {
            let is_request = direction == Direction::Request;
            match is_request.then(|| without_trailing_bytes(frame, limits)) {
                Some(Some(read)) => summary.trailing = frame.len() - read.len(),
                _ => summary.error = Some(error),
            }
            if key.name().is_some_and(may_hold_secrets) {
                summary
                    .secrets
                    .push(scanner.read_to.max(fixed_header)..frame.len());
            }
        }
    }
    summary
}

impl<'a> Visitor<'a> for Scanner<'a> {
    fn enter_field(&mut self, field: &'static Field, _: Form, _: usize) {
        self.field = Some(field);
    }

    fn scalar(&mut self, value: Scalar<'a>, bytes: Range<usize>) {
        self.read_to = bytes.end;
        let Some(field) = self.field else {
            return;
        };
        match value {
            Scalar::Int(code) if code != 0 && matches!(field.ty, Type::ErrorCode) => {
                let (code, codes) = (ErrorCode(code as i16), &mut self.summary.error_codes);
                if codes.len() < MAX_ERROR_CODES && !codes.contains(&code) {
                    codes.push(code);
                }
            }
            Scalar::String(name) if field.name == "name" => self.name = name,
            Scalar::String(data) | Scalar::Bytes(data) if is_secret(field, self.name) => {
                self.summary.secrets.push(bytes.end - data.len()..bytes.end);
            }
            _ => {}
        }
    }
}

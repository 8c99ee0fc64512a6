//! The credentials in KRaft metadata records: SCRAM keys, delegation tokens and secret settings.

use super::{
    secrets::{is_secret, names_secret_setting},
    stored::{InternalTopic, metadata::FRAME_VERSION},
};
use crate::{
    Limits, Value,
    schema::{Field, Type},
    visit::{Form, Scalar, Visitor},
};
use alloc::{vec, vec::Vec};
use core::ops::Range;

/// The frame version, the type and the version take a byte each in the records below.
pub const HEADER_BYTES: usize = 3;

const CONFIG: u8 = 4;
const DELEGATION_TOKEN: u8 = 10;
const USER_SCRAM_CREDENTIAL: u8 = 11;
const REMOVE_DELEGATION_TOKEN: u8 = 26;

/// A token's HMAC is not stored: it is made from its id and the cluster's key.
const SECRET_FIELDS: [&str; 3] = ["storedKey", "serverKey", "tokenId"];

static MASKED: Field = Field::new("masked", Type::Int32, false);

/// Whether a record's value may hold one. It needs no schema, so the span tree can ask too.
pub fn may_be_in(value: &[u8]) -> bool {
    match value {
        [FRAME_VERSION, CONFIG, _, rest @ ..] => names_secret_setting(rest),
        [
            FRAME_VERSION,
            DELEGATION_TOKEN | USER_SCRAM_CREDENTIAL | REMOVE_DELEGATION_TOKEN,
            _,
            _,
            ..,
        ] => true,
        _ => false,
    }
}

/// The same for the JSON that `kafka-dump-log.sh --cluster-metadata-decoder` prints for a record.
pub fn may_be_in_json(text: &[u8]) -> bool {
    let Some(text) = text.strip_prefix(b"{\"type\":\"") else {
        return false;
    };
    let is = |kind: &str| text.starts_with(kind.as_bytes());
    is("USER_SCRAM")
        || is("DELEGATION_TOKEN")
        || is("REMOVE_DELEGATION_TOKEN")
        || (is("CONFIG_RECORD") && names_secret_setting(text))
}

/// A copy of a record's value with `*` over its credentials, if it has any. If the record cannot
/// be read, that is all of it after the header.
pub fn masked(value: &[u8], limits: &Limits) -> Option<Vec<u8>> {
    if !may_be_in(value) {
        return None;
    }
    let mut found = Finder::default();
    let topic = InternalTopic::ClusterMetadata.row();
    if topic.visit_metadata(value, limits, &mut found).is_err() {
        found.secrets.push(HEADER_BYTES..value.len());
    }
    if found.secrets.is_empty() {
        return None;
    }
    let mut copy = value.to_vec();
    for secret in found.secrets {
        copy.get_mut(secret)?.fill(b'*');
    }
    Some(copy)
}

/// Replaces the credentials among a decoded record's fields with `{ masked: LENGTH }`.
pub fn mask_fields(record: &mut Value) {
    let setting = match record.get("name") {
        Some(Value::String(name)) => name.clone(),
        _ => Default::default(),
    };
    let Value::Struct { fields, .. } = record else {
        return;
    };
    for (field, value) in fields {
        let length = match value {
            Value::String(text) => text.as_bytes().len(),
            Value::Bytes(bytes) => bytes.len(),
            _ => 0,
        };
        if length > 0 && is_credential(field, setting.as_bytes()) {
            *value = Value::of_fields(vec![(&MASKED, Value::Int(length as i32))]);
        }
    }
}

fn is_credential(field: &Field, setting: &[u8]) -> bool {
    is_secret(field, setting) || SECRET_FIELDS.contains(&field.name)
}

#[derive(Default)]
struct Finder<'a> {
    field: Option<&'static Field>,
    setting: &'a [u8],
    secrets: Vec<Range<usize>>,
}

impl<'a> Visitor<'a> for Finder<'a> {
    fn enter_field(&mut self, field: &'static Field, _: Form, _: usize) {
        self.field = Some(field);
    }

    fn scalar(&mut self, value: Scalar<'a>, bytes: Range<usize>) {
        let (Some(field), Scalar::String(data @ [_, ..]) | Scalar::Bytes(data @ [_, ..])) =
            (self.field, value)
        else {
            return;
        };
        if field.name == "name" {
            self.setting = data;
        } else if is_credential(field, self.setting) {
            self.secrets.push(bytes.end - data.len()..bytes.end);
        }
    }
}

//! Internal records as JSON, the way Kafka's generated converters write them.

use super::text::Text;
use crate::InternalTopic;
use base64::{Engine, engine::general_purpose::STANDARD};
use kafka_xray_codec::{
    ErrorKind, Limits, Result, Uuid, Value,
    records::{ControlType, Record},
    schema::Field,
    stored::{Format, consumer_protocol, control},
    transaction::TransactionState,
};

/// Writes the key and payload of a record of an internal topic.
pub(super) fn internal(text: &mut Text, topic: InternalTopic, record: &Record, limits: &Limits) {
    let decoded = match topic.row().read(record.key, record.value, limits) {
        Ok(decoded) => decoded,
        Err(error) if error.kind() == ErrorKind::UnknownApi => {
            text.word("key: ")
                .word(error.message())
                .number(" at offset ", record.offset)
                .word(", skipping.");
            return;
        }
        Err(error) => {
            text.number("key: Error at offset ", record.offset)
                .word(", skipping. ")
                .word(&error.to_string());
            return;
        }
    };
    text.number("key: {\"type\":\"", decoded.kind.id)
        .word("\",\"data\":");
    Json::new(text, 0, limits).value(&decoded.key);
    text.word("} payload: ");
    let Some((version, value)) = decoded.value else {
        text.word("<DELETE>");
        return;
    };
    text.number("{\"version\":\"", version).word("\",\"data\":");
    let embeds = matches!(value.get("protocolType"), Some(Value::String(kind)) if *kind == consumer_protocol::PROTOCOL_TYPE);
    Json {
        text,
        version,
        embeds,
        limits,
    }
    .value(&value);
    text.word("}");
}

/// Writes the payload of a KRaft metadata record.
pub(super) fn metadata(text: &mut Text, record: &Record, limits: &Limits) {
    text.word("payload: ");
    let decoded = match (InternalTopic::ClusterMetadata.row()).read(None, record.value, limits) {
        Ok(decoded) => decoded,
        Err(error) => {
            text.number("Error at ", record.offset)
                .word(", skipping. ")
                .word(&error.to_string());
            return;
        }
    };
    text.word("{\"type\":\"");
    for (index, letter) in decoded.kind.name().chars().enumerate() {
        text.0
            .extend((index > 0 && letter.is_ascii_uppercase()).then_some('_'));
        text.0.push(letter.to_ascii_uppercase());
    }
    let (version, value) = decoded.value.unwrap_or_default();
    text.number("\",\"version\":", version).word(",\"data\":");
    Json::new(text, version, limits).value(&value);
    text.word("}");
}

/// Writes a KRaft control record. Returns false if the type is not one of theirs.
pub(super) fn kraft(
    text: &mut Text,
    kind: ControlType,
    bytes: &[u8],
    limits: &Limits,
) -> Result<bool> {
    let label = match kind {
        ControlType::LEADER_CHANGE => " LeaderChange: ",
        ControlType::SNAPSHOT_HEADER => " SnapshotHeader ",
        ControlType::SNAPSHOT_FOOTER => " SnapshotFooter ",
        ControlType::KRAFT_VERSION => " KRaftVersion ",
        ControlType::KRAFT_VOTERS => " KRaftVoters ",
        _ => return Ok(false),
    };
    let Some(format) = control::value(kind) else {
        return Ok(false);
    };
    let (version, value) = format.read(bytes, limits)?;
    Json::new(text.word(label), version, limits).value(&value);
    Ok(true)
}

struct Json<'a> {
    text: &'a mut Text,
    version: i16,
    /// Whether members' subscriptions and assignments are in the consumer protocol.
    embeds: bool,
    limits: &'a Limits,
}

impl<'a> Json<'a> {
    fn new(text: &'a mut Text, version: i16, limits: &'a Limits) -> Self {
        Self {
            text,
            version,
            embeds: false,
            limits,
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => drop(self.text.word("null")),
            Value::Bool(flag) => drop(self.text.flag("", *flag)),
            Value::Int(number) => drop(self.text.number("", *number)),
            Value::Long(number) => drop(self.text.number("", *number)),
            Value::Float(number) if number.is_finite() => drop(self.text.double(*number)),
            Value::Float(number) => drop(self.text.word("\"").double(*number).word("\"")),
            Value::Uuid(id) => self.string(&id.to_ascii()),
            Value::String(text) => self.string(text.as_bytes()),
            Value::Bytes(bytes) => self.string(STANDARD.encode(bytes).as_bytes()),
            Value::Array(elements) => {
                self.text.word("[");
                for (index, element) in elements.iter().enumerate() {
                    self.text.word(if index == 0 { "" } else { "," });
                    self.value(element);
                }
                self.text.word("]");
            }
            Value::Struct { fields, .. } => {
                let version = self.version;
                self.text.word("{");
                let written = fields
                    .iter()
                    .filter(|(field, value)| is_written(field, value, version));
                for (index, (field, value)) in written.enumerate() {
                    self.text
                        .word(if index == 0 { "\"" } else { ",\"" })
                        .word(field.name)
                        .word("\":");
                    self.field(field, value);
                }
                self.text.word("}");
            }
        }
    }

    fn field(&mut self, field: &Field, value: &Value) {
        let embedded = match (field.name, value) {
            ("transactionStatus", &Value::Int(id)) => {
                let state = TransactionState::from_id(id as i8);
                let name = state.map_or(id.to_string(), |it| it.name().into());
                return self.string(name.as_bytes());
            }
            (_, Value::Bytes(bytes)) if self.embeds => {
                consumer_protocol::in_field(field).and_then(|format| self.embedded(format, bytes))
            }
            _ => None,
        };
        match embedded {
            Some((version, value)) => Json::new(self.text, version, self.limits).value(&value),
            None => self.value(value),
        }
    }

    fn embedded(&self, format: Format, bytes: &[u8]) -> Option<(i16, Value)> {
        let mut it = format.open(bytes).ok()?;
        // A consumer refuses a negative version, but DumpLogSegments prints it as version 0.
        let version = it.version.max(0);
        let value = Value::read(&mut it.fields, format.schema, version, self.limits).ok()?;
        Some((version, value))
    }

    /// Escapes what Jackson does.
    fn string(&mut self, bytes: &[u8]) {
        let mut decoded = Text::default();
        self.text.word("\"");
        for it in decoded.bytes(bytes).0.chars() {
            match it {
                '"' => self.text.word("\\\""),
                '\\' => self.text.word("\\\\"),
                '\x08' => self.text.word("\\b"),
                '\t' => self.text.word("\\t"),
                '\n' => self.text.word("\\n"),
                '\x0c' => self.text.word("\\f"),
                '\r' => self.text.word("\\r"),
                ..' ' => self.text.word(&format!("\\u{:04X}", it as u32)),
                _ => self.text.word(it.encode_utf8(&mut [0; 4])),
            };
        }
        self.text.word("\"");
    }
}

/// Kafka leaves out the fields of other versions, and tagged fields that have their default.
fn is_written(field: &Field, value: &Value, version: i16) -> bool {
    field.versions.contains(version) && (field.tag.is_none() || !is_default(field, value))
}

fn is_default(field: &Field, value: &Value) -> bool {
    match value {
        Value::Null => field.null_by_default,
        _ if field.null_by_default => false,
        Value::Bool(flag) => i64::from(*flag) == field.default,
        Value::Int(number) => i64::from(*number) == field.default,
        Value::Long(number) => *number == field.default,
        Value::Float(number) => *number == field.default as f64,
        Value::Uuid(id) => *id == Uuid::ZERO,
        Value::String(text) => text.is_empty(),
        Value::Bytes(bytes) => bytes.is_empty(),
        Value::Array(elements) => elements.is_empty(),
        Value::Struct { fields, .. } => {
            fields.iter().all(|(field, value)| is_default(field, value))
        }
    }
}

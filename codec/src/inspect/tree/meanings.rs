//! What a field's value stands for.

use super::{Encoding, ErrorName, Parts, Span, span::counted};
use crate::{
    ApiKey, ErrorCode, Limits,
    inspect::leading_int16,
    records::ControlType,
    schema::{Field, Message, Type},
    transaction::TransactionState,
    visit,
    wire::Reader,
};
use alloc::format;

pub(super) fn number(span: &mut Span, field: &Field, value: i64) {
    span.value = format!("{value}");
    let meaning = match (field.name, value) {
        _ if matches!(field.ty, Type::ErrorCode) => {
            let code = ErrorCode(value as i16);
            span.error = code.name().map(|name| ErrorName {
                name,
                retriable: code.is_retriable(),
            });
            code.name()
                .or(Some("an error that Kafka 4.4 does not define"))
        }
        ("requestApiKey" | "apiKey", _) => ApiKey(value as i16).name(),
        ("isolationLevel", 0) => Some("read_uncommitted"),
        ("isolationLevel", 1) => Some("read_committed"),
        ("acks", -1) => Some("all in-sync replicas"),
        ("acks", 0) => Some("no response"),
        ("acks", 1) => Some("the leader alone"),
        ("keyType", 0) => Some("group"),
        ("keyType", 1) => Some("transaction"),
        ("keyType", 2) => Some("share group"),
        ("transactionStatus", _) => {
            TransactionState::from_id(value as i8).map(TransactionState::name)
        }
        ("type", _) if span.owner == "ControlRecordTypeSchema" => ControlType(value as i16).name(),
        _ => None,
    };
    span.meaning = meaning.unwrap_or_default().into();
}

/// Opens bytes that hold batches or a consumer's subscription or assignment.
pub(super) fn payload(span: &mut Span, field: &Field, data: &[u8], limits: &Limits) {
    let embedded = match (field.ty, field.name) {
        (Type::Records, "records") => {
            (span.value, span.encoding) = (counted(data.len(), "byte"), Encoding::Parts);
            let end = span.end as usize;
            span.parts = (!data.is_empty()).then(|| Parts::batches(end - data.len()..end));
            return;
        }
        (Type::Bytes, "metadata" | "memberMetadata" | "subscription") => {
            "ConsumerProtocolSubscription"
        }
        (Type::Bytes, "assignment" | "memberAssignment") => "ConsumerProtocolAssignment",
        _ => return,
    };
    if let Some((schema, version)) = Message::from_name(embedded).zip(leading_int16(data)) {
        // Kafka reads a newer version as the newest it knows.
        embed(
            span,
            data,
            schema,
            version.min(schema.versions.max()),
            true,
            limits,
        );
    }
}

/// Gives `span`, which ends with `data`, the fields of `schema` as children if they fit exactly.
pub(super) fn embed(
    span: &mut Span,
    data: &[u8],
    schema: &'static Message,
    version: i16,
    prefixed: bool,
    limits: &Limits,
) -> bool {
    let mut reader = Reader::new(data.get(if prefixed { 2 } else { 0 }..).unwrap_or_default());
    let fits = visit::message(&mut reader, schema, version, limits, &mut ()).is_ok()
        && reader.rest().is_empty();
    if fits {
        let end = span.end as usize;
        span.parts = Some(Parts::message(
            end - data.len()..end,
            schema,
            version,
            prefixed,
        ));
        span.value = counted(data.len(), "byte");
        span.meaning = format!("reads as {} v{version}", schema.name);
    }
    fits
}

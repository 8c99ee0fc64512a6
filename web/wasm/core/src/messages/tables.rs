//! The schema tables as the objects that `tables.ts` declares.

use super::message;
use kafka_xray_codec::{
    ErrorCode,
    schema::{Api, Field, Struct, Type, Versions},
};
use kafka_xray_wasm_support::{Thrown, to_js};
use serde::Serialize;
use wasm_bindgen::prelude::*;

#[derive(Serialize)]
struct Range {
    min: i16,
    max: i16,
}

/// The part of `versions` that exists.
fn range(versions: Versions, within: Versions) -> Option<Range> {
    let (min, max) = (
        versions.min().max(within.min()),
        versions.max().min(within.max()),
    );
    (min <= max).then_some(Range { min, max })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ApiInfo {
    name: &'static str,
    key: i16,
    versions: Option<Range>,
    flexible_versions: Option<Range>,
    current_versions: Option<Range>,
}

#[derive(Serialize)]
struct ErrorInfo {
    code: i16,
    name: Option<&'static str>,
    retriable: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MessageInfo {
    name: &'static str,
    versions: Option<Range>,
    flexible_versions: Option<Range>,
    fields: Vec<FieldInfo>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FieldInfo {
    name: &'static str,
    #[serde(rename = "type")]
    ty: &'static str,
    is_array: bool,
    is_error_code: bool,
    versions: Option<Range>,
    nullable_versions: Option<Range>,
    tag: Option<u8>,
    ignorable: bool,
    default: kafka_xray_codec::Value,
    fields: Option<Vec<FieldInfo>>,
}

fn fields(schema: &Struct, within: Versions) -> Vec<FieldInfo> {
    let info = |field: &'static Field| FieldInfo {
        name: field.name,
        ty: field.ty.name(),
        is_array: field.is_array,
        is_error_code: matches!(field.ty, Type::ErrorCode),
        versions: range(field.versions, within),
        nullable_versions: range(field.nullable, within),
        tag: field.tag,
        ignorable: field.ignorable,
        default: kafka_xray_codec::Value::default_of(field),
        fields: if let Type::Struct(nested) = field.ty {
            Some(fields(nested, within))
        } else {
            None
        },
    };
    schema.fields.iter().map(info).collect()
}

/// Every API.
#[wasm_bindgen]
pub fn api_table() -> Result<JsValue, Thrown> {
    let info = |api: &Api| {
        let all = api.request.versions;
        ApiInfo {
            name: api.name,
            key: api.key.0,
            versions: range(all, all),
            flexible_versions: range(api.request.flexible, all),
            current_versions: range(api.current_versions, all),
        }
    };
    to_js(&Api::all().iter().map(info).collect::<Vec<_>>())
}

/// Every error code.
#[wasm_bindgen]
pub fn error_table() -> Result<JsValue, Thrown> {
    let info = |code: ErrorCode| ErrorInfo {
        code: code.0,
        name: code.name(),
        retriable: code.is_retriable(),
    };
    to_js(&ErrorCode::all().map(info).collect::<Vec<_>>())
}

/// The schema of the message with this number.
#[wasm_bindgen]
pub fn describe_message(id: i16) -> Result<JsValue, Thrown> {
    let schema = message(id)?;
    let all = schema.versions;
    to_js(&MessageInfo {
        name: schema.name,
        versions: range(all, all),
        flexible_versions: range(schema.flexible, all),
        fields: fields(schema.root, all),
    })
}

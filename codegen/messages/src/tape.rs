//! Writes the JavaScript that moves each struct between an object and the tape.
//!
//! These functions know only names, order and the defaults of tagged fields. One object literal per
//! struct lets the engine give every object its final shape at once, which a loop over a table cannot.

use crate::model::{Field, Protocol, Struct};
use anyhow::Result;
use std::{collections::HashMap, fmt::Write};

pub fn functions(protocol: &Protocol) -> Result<String> {
    let mut functions = Functions::default();
    let mut table = String::new();
    for message in protocol.messages() {
        let (read, write) = (
            functions.reader(&message.root),
            functions.writer(&message.root),
        );
        writeln!(table, "  ['{}', {read}, {write}],", message.name())?;
    }
    let names: Vec<String> = protocol
        .apis
        .iter()
        .map(|api| format!("  '{}',\n", api.name))
        .collect();
    Ok(format!(
        "import type {{ Read }} from '../messages/tape-reader.js';\n\
         import type {{ Write }} from '../messages/tape-writer.js';\n\n{}\n\
         /** Indexed by API key. */\nexport const API_NAMES: readonly string[] = [\n{}];\n\n\
         /** Indexed by the number that the wasm module knows a message by. */\n\
         export const MESSAGES: readonly (readonly [name: string, read: Read, write: Write])[] = [\n{table}];\n",
        functions.text,
        names.concat()
    ))
}

#[derive(Default)]
struct Functions {
    text: String,
    names: HashMap<String, String>,
}

impl Functions {
    /// Defines a function, unless an identical one exists, and gives its name.
    fn define(&mut self, kind: &str, code: String) -> String {
        let name = format!("{}{}", kind.to_lowercase(), self.names.len());
        let defined = self.names.entry(code).or_insert_with_key(|code| {
            self.text += &format!("const {name}: {kind} = {code};\n");
            name
        });
        defined.clone()
    }

    fn reader(&mut self, schema: &Struct) -> String {
        let mut members = Vec::new();
        let mut tagged = String::new();
        for field in &schema.fields {
            let read = self.read(field);
            let Some(tag) = field.tag else {
                members.push(format!("{}: {read}", field.name));
                continue;
            };
            members.push(default_member(field));
            tagged += &format!(" if (tag === {tag}) o.{} = {read};", field.name);
        }
        let literal = format!("{{ {} }}", members.join(", "));
        let code = if tagged.is_empty() {
            format!("(t) => t.end({literal})")
        } else {
            format!(
                "(t) => {{ const o: Record<string, unknown> = {literal}; for (let tag = t.nextTag(o); tag >= 0; tag = t.nextTag(o)) {{{tagged} }} return o; }}"
            )
        };
        self.define("Read", code)
    }

    fn read(&mut self, field: &Field) -> String {
        let plural = if field.is_array { "s" } else { "" };
        if let Some(children) = &field.children {
            return format!("t.struct{plural}({})", self.reader(children));
        }
        let method = match field.ty.as_str() {
            "bool" => "bool",
            "int64" => "long",
            "uint32" => "uint32",
            "float64" => "float",
            "string" | "uuid" => "string",
            "bytes" | "records" => "bytes",
            _ => "int",
        };
        format!("t.{method}{plural}()")
    }

    fn writer(&mut self, schema: &Struct) -> String {
        let writes: Vec<String> = schema
            .fields
            .iter()
            .map(|field| match &field.children {
                Some(children) => format!("t.nested(o.{}, {})", field.name, self.writer(children)),
                None => format!("t.value(o.{})", field.name),
            })
            .collect();
        let code = if writes.is_empty() {
            "() => 0".to_owned()
        } else {
            format!("(t, o) => {}", writes.join(" + "))
        };
        self.define("Write", code)
    }
}

/// A tagged field is usually absent, and a literal costs far less than reading it from the tape.
fn default_member(field: &Field) -> String {
    let value = match (field.ty.as_str(), &field.children) {
        _ if field.null_by_default => "null".to_owned(),
        _ if field.is_array => "[]".to_owned(),
        (_, Some(children)) => {
            let members: Vec<String> = children.fields.iter().map(default_member).collect();
            format!("{{ {} }}", members.join(", "))
        }
        ("bool", _) => (field.default != 0).to_string(),
        ("int64", _) => format!("{}n", field.default),
        ("string", _) => "''".to_owned(),
        ("uuid", _) => "'AAAAAAAAAAAAAAAAAAAAAA'".to_owned(),
        ("bytes" | "records", _) => "new Uint8Array(0)".to_owned(),
        _ => field.default.to_string(),
    };
    format!("{}: {value}", field.name)
}

//! Writes a TypeScript interface for every message.

use crate::model::{Field, Protocol, Struct};
use anyhow::Result;
use std::fmt::Write;

pub fn types(protocol: &Protocol) -> Result<String> {
    let mut out = String::from("import type { Tagged } from '../messages/types.js';\n");
    out += "\n/** The request and response bodies of every API, by Kafka's name. */\nexport interface Apis {\n";
    for api in &protocol.apis {
        writeln!(
            out,
            "  {0}: {{ request: {0}Request; response: {0}Response }};",
            api.name
        )?;
    }
    out +=
        "}\n\n/** Every body and stored format, by Kafka's name. */\nexport interface Messages {\n";
    for message in protocol.messages() {
        writeln!(out, "  {0}: {0};", message.name())?;
    }
    out += "}\n";
    for message in protocol.messages() {
        let name = message.name();
        writeln!(
            out,
            "\n/** Versions {}; flexible versions {}. */",
            message.versions, message.flexible
        )?;
        out += &interface(&message.root, name)?;
        let nested = message.nested();
        if !nested.is_empty() {
            writeln!(out, "export declare namespace {name} {{")?;
            for part in nested {
                interface(part, name)?
                    .lines()
                    .try_for_each(|line| writeln!(out, "  {line}"))?;
            }
            out += "}\n";
        }
    }
    Ok(out)
}

fn interface(schema: &Struct, namespace: &str) -> Result<String> {
    let mut out = format!("export interface {} extends Tagged {{\n", schema.name);
    for field in &schema.fields {
        writeln!(
            out,
            "  /** {} */\n  {}: {};",
            field.summary(),
            field.name,
            value_type(field, namespace)
        )?;
    }
    Ok(out + "}\n")
}

fn value_type(field: &Field, namespace: &str) -> String {
    let element = match field.ty.as_str() {
        name if field.children.is_some() => &format!("{namespace}.{name}"),
        "bool" => "boolean",
        "int64" => "bigint",
        "string" | "uuid" => "string",
        "bytes" | "records" => "Uint8Array",
        _ => "number",
    };
    let array = if field.is_array { "[]" } else { "" };
    let null = if field.nullable.is_empty() {
        ""
    } else {
        " | null"
    };
    format!("{element}{array}{null}")
}

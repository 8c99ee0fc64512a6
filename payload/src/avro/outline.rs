//! The names that an Avro schema defines and uses, and its text in the form that the library takes.

use crate::limits::check_name_length;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

const PRIMITIVES: [&str; 8] = [
    "null", "boolean", "int", "long", "float", "double", "bytes", "string",
];

#[derive(Default)]
pub(crate) struct Outline {
    pub text: String,
    /// The full name of the outermost type, if it has one.
    pub name: Option<String>,
    /// Each named type, with the named types that its fields have.
    pub defined: BTreeMap<String, Vec<String>>,
    pub used: BTreeSet<String>,
}

impl Outline {
    pub fn of(mut schema: Value) -> Result<Self, String> {
        let mut outline = Self::default();
        outline.name = outline.add(&mut schema, "")?;
        outline.text = schema.to_string();
        Ok(outline)
    }

    /// Gives the type's full name, if it has one. The JSON parser has bounded the depth.
    fn add(&mut self, schema: &mut Value, namespace: &str) -> Result<Option<String>, String> {
        match schema {
            Value::String(name) if !PRIMITIVES.contains(&name.as_str()) => {
                let name = full_name(name, namespace)?;
                self.used.insert(name.clone());
                Ok(Some(name))
            }
            Value::Array(branches) => {
                for branch in branches {
                    self.add(branch, namespace)?;
                }
                Ok(None)
            }
            Value::Object(object) => match text(object, "type") {
                Some("record" | "error" | "enum" | "fixed") => self.define(object, namespace),
                Some(kind @ ("array" | "map")) => {
                    let key = if kind == "map" { "values" } else { "items" };
                    object.retain(|name, _| name == key || name == "type");
                    let inner = object.get_mut(key).map(|it| self.add(it, namespace));
                    inner.transpose().map(|_| None)
                }
                Some(kind) if PRIMITIVES.contains(&kind) => {
                    object.remove("name");
                    complete_decimal(object);
                    Ok(None)
                }
                // Some writers wrap a type in an object, to give it properties.
                _ => {
                    *schema = object.remove("type").ok_or("a type has no \"type\"")?;
                    self.add(schema, namespace)
                }
            },
            _ => Ok(None),
        }
    }

    fn define(
        &mut self,
        object: &mut Map<String, Value>,
        outer: &str,
    ) -> Result<Option<String>, String> {
        let name = text(object, "name").ok_or("a record, enum or fixed has no \"name\"")?;
        let name = full_name(name, text(object, "namespace").unwrap_or(outer))?;
        let namespace = name.rsplit_once('.').map_or("", |it| it.0);
        if text(object, "type") == Some("error") {
            object.insert("type".into(), "record".into());
        }
        complete_decimal(object);
        for symbol in list(object, "symbols") {
            check_name_length(symbol.as_str().map_or(0, str::len))?;
        }
        let mut held = Vec::new();
        for field in list(object, "fields") {
            check_name_length(field["name"].as_str().map_or(0, str::len))?;
            if let Some(schema) = field.get_mut("type") {
                held.extend(self.add(schema, namespace)?);
            }
        }
        match self.defined.insert(name.clone(), held) {
            Some(_) => Err(format!("it defines {name} twice")),
            None => Ok(Some(name)),
        }
    }
}

/// The specification lets a decimal leave out its scale, and has readers ignore one with no precision.
fn complete_decimal(object: &mut Map<String, Value>) {
    if object.get("precision").is_some_and(Value::is_u64) {
        object.entry("scale").or_insert(0.into());
    } else if text(object, "logicalType") != Some("big-decimal") {
        object.retain(|name, _| !matches!(name.as_str(), "logicalType" | "precision" | "scale"));
    }
}

fn text<'a>(object: &'a Map<String, Value>, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

fn list<'a>(object: &'a mut Map<String, Value>, key: &str) -> impl Iterator<Item = &'a mut Value> {
    let list = object.get_mut(key).and_then(Value::as_array_mut);
    list.into_iter().flatten()
}

fn full_name(name: &str, namespace: &str) -> Result<String, String> {
    let name = match name.contains('.') || namespace.is_empty() {
        true => name.strip_prefix('.').unwrap_or(name).to_owned(),
        false => format!("{namespace}.{name}"),
    };
    check_name_length(name.len()).map(|()| name)
}

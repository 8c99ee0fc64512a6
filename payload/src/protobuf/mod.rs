//! Protobuf schemas.

mod value;

use crate::limits::{SCHEMA_BYTES, SCHEMA_DEPTH, check_name_length};
use prost_reflect::{
    DescriptorPool, FileDescriptor, MessageDescriptor,
    prost_types::{
        DescriptorProto, EnumDescriptorProto, EnumOptions, FieldDescriptorProto,
        FileDescriptorProto, MessageOptions,
        field_descriptor_proto::{Label, Type},
    },
};
use std::collections::{BTreeMap, BTreeSet};
pub(crate) use value::{Fit, read};

/// Confluent's serializers import these without registering them.
const BUILT_IN: [(&str, &str); 4] = [
    (
        "confluent/type/decimal.proto",
        "package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }",
    ),
    (
        "google/type/date.proto",
        "package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
    ),
    (
        "google/type/money.proto",
        "package google.type; message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }",
    ),
    (
        "google/type/timeofday.proto",
        "package google.type; message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }",
    ),
];

/// The files that a `.proto` file imports. Empty if it is not one.
pub fn imports(text: &str) -> Vec<String> {
    let parsed = (text.len() <= SCHEMA_BYTES).then(|| parse(text).ok());
    parsed.flatten().map_or(Vec::new(), |it| it.dependency)
}

/// Keeps only what decoding needs. Options often come from files that the user does not have.
pub(crate) fn parse(text: &str) -> Result<FileDescriptorProto, String> {
    let mut file = protox_parse::parse("", text).map_err(|error| {
        let before = error.span().and_then(|it| text.get(..it.start));
        let line = before.unwrap_or(text).split('\n').count();
        format!("line {line}: {error}")
    })?;
    (file.options, file.source_code_info) = (None, None);
    file.service.clear();
    file.extension.clear();
    file.weak_dependency.clear();
    let prefix = file.package().len();
    check_name_length(prefix)?;
    strip(&mut file.message_type, &mut file.enum_type, prefix)?;
    Ok(file)
}

/// `prefix` is the length of the full name around them.
fn strip(
    messages: &mut [DescriptorProto],
    enums: &mut [EnumDescriptorProto],
    prefix: usize,
) -> Result<(), String> {
    for it in enums {
        it.options = Some(EnumOptions {
            allow_alias: Some(true),
            ..EnumOptions::default()
        });
        for value in &mut it.value {
            value.options = None;
            check_name_length(prefix + value.name().len())?;
        }
    }
    for it in messages {
        let prefix = prefix + it.name().len();
        check_name_length(prefix)?;
        it.options = is_map_entry(it).then(|| MessageOptions {
            map_entry: Some(true),
            ..MessageOptions::default()
        });
        it.extension.clear();
        it.extension_range.clear();
        it.oneof_decl.iter_mut().for_each(|it| it.options = None);
        for field in &mut it.field {
            field.options = None;
            check_name_length(prefix + field.name().len())?;
        }
        strip(&mut it.nested_type, &mut it.enum_type, prefix)?;
    }
    Ok(())
}

/// A registry writes a map out as a message with this option. The library trusts it to be well formed.
fn is_map_entry(message: &DescriptorProto) -> bool {
    let says_so = message.options.as_ref().is_some_and(|options| {
        let mut names = options.uninterpreted_option.iter().flat_map(|it| &it.name);
        options.map_entry() || names.any(|it| it.name_part == "map_entry")
    });
    let is_single = |field: &FieldDescriptorProto| field.label() != Label::Repeated;
    let is_key = |field: &FieldDescriptorProto| {
        let is_other = matches!(field.r#type(), Type::Double | Type::Float | Type::Bytes);
        field.type_name.is_none() && !is_other
    };
    says_so
        && message.field.iter().all(is_single)
        && matches!(&message.field[..], [key, value] if (key.number(), value.number()) == (1, 2) && is_key(key))
}

/// A parsed file, its place among those given, and its path.
pub(crate) type Given<'a> = (usize, &'a str, &'a FileDescriptorProto);

/// Takes the imports of `main` from `others`, and gives the places of those that it took.
pub(crate) fn compile(
    main: Given,
    others: &[Given],
) -> Result<(FileDescriptor, Vec<usize>), String> {
    let mut linker = Linker {
        pool: DescriptorPool::global(),
        others,
        names: BTreeMap::new(),
        missing: Vec::new(),
    };
    let name = linker.add_given(main, 0)?;
    let file = linker.pool.get_file_by_name(&name);
    let taken = linker.names.into_keys().filter(|&it| it != main.0);
    Ok((file.ok_or("it could not be linked")?, taken.collect()))
}

struct Linker<'a> {
    pool: DescriptorPool,
    others: &'a [Given<'a>],
    /// The pool's name for each given file that is in it.
    names: BTreeMap<usize, String>,
    missing: Vec<String>,
}

impl Linker<'_> {
    fn add_given(&mut self, (place, path, file): Given, depth: usize) -> Result<String, String> {
        if let Some(name) = self.names.get(&place) {
            return Ok(name.clone());
        }
        if depth > SCHEMA_DEPTH {
            return Err(format!("{path} imports itself, or imports lie too deep"));
        }
        let mut imported = Vec::new();
        for import in &file.dependency {
            imported.extend(self.add_import(import, depth)?);
        }
        imported.sort_unstable();
        imported.dedup();
        let name = format!("{place}/{path}");
        self.add(&name, file.clone(), imported)?;
        self.names.insert(place, name.clone());
        Ok(name)
    }

    /// An import that is nowhere is no error until one of its types is used.
    fn add_import(&mut self, import: &str, depth: usize) -> Result<Option<String>, String> {
        if self.pool.get_file_by_name(import).is_some() {
            return Ok(Some(import.into()));
        }
        let shared = |given: &&Given| {
            let parts = given.1.rsplit(['/', '\\']).zip(import.rsplit('/'));
            parts.take_while(|(one, other)| one == other).count()
        };
        let nearest = self.others.iter().max_by_key(shared);
        let built_in = BUILT_IN.iter().find(|it| it.0 == import);
        // A file that was dropped on the page has only the last part of its path.
        let needed = if built_in.is_some() { 2 } else { 1 };
        if let Some(&given) = nearest.filter(|it| shared(it) >= needed) {
            return self.add_given(given, depth + 1).map(Some);
        }
        let Some((_, text)) = built_in else {
            self.missing.push(import.into());
            return Ok(None);
        };
        let file = parse(&format!("syntax = \"proto3\"; {text}"))?;
        self.add(import, file, Vec::new())?;
        Ok(Some(import.into()))
    }

    fn add(
        &mut self,
        name: &str,
        mut file: FileDescriptorProto,
        imported: Vec<String>,
    ) -> Result<(), String> {
        file.name = Some(name.into());
        file.public_dependency = (0..).take(imported.len()).collect();
        file.dependency = imported;
        let added = self.pool.add_file_descriptor_proto(file);
        added.map_err(|error| match self.missing.is_empty() {
            true => error.to_string(),
            false => format!("{error}; give {} too", self.missing.join(" and ")),
        })
    }
}

/// The messages that Schema Registry's indexes may lead to. A map's entry is a nested message in a
/// descriptor and none in the text, so whether it counts depends on the serializer.
pub(crate) fn messages_at(file: &FileDescriptor, indexes: &[usize]) -> Vec<MessageDescriptor> {
    let follow = |counts_entries: bool| {
        let (&first, inner) = indexes.split_first()?;
        let step = |outer: MessageDescriptor, &index: &usize| {
            let all = outer.child_messages();
            let found = all
                .filter(|it| counts_entries || !it.is_map_entry())
                .nth(index);
            found.filter(|it| !it.is_map_entry())
        };
        inner.iter().try_fold(file.messages().nth(first)?, step)
    };
    let mut found: Vec<_> = [true, false].into_iter().filter_map(follow).collect();
    found.dedup();
    found
}

/// The file's own messages, and whether another of them has a field of that type.
pub(crate) fn outer_messages(file: &FileDescriptor) -> Vec<(MessageDescriptor, bool)> {
    let mut held = BTreeSet::new();
    for outer in file.messages() {
        for field in outer.fields() {
            if let Some(inner) = field.kind().as_message().filter(|&it| *it != outer) {
                held.insert(inner.full_name().to_owned());
            }
        }
    }
    let marked = |it: MessageDescriptor| {
        let is_held = held.contains(it.full_name());
        (it, is_held)
    };
    file.messages().map(marked).collect()
}

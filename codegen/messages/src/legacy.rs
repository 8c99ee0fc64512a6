//! Puts back the APIs, versions and fields that Kafka 4.0 removed.

use crate::model::{Message, Struct};
use anyhow::{Result, ensure};

/// Extends `current` down to the first version of `old`, and proves that each restored version has
/// the layout it had then.
pub fn restore(mut current: Message, old: Message) -> Result<Message> {
    if current.versions.is_empty() {
        return Ok(old);
    }
    let removed = old.versions.min..current.versions.min;
    if !removed.is_empty() {
        restore_fields(&mut current.root, &old.root);
        current.versions.min = old.versions.min;
    }
    for version in removed {
        ensure!(
            layout(&current.root, version) == layout(&old.root, version)
                && current.flexible.contains(version) == old.flexible.contains(version),
            "{} v{version} cannot be restored from the current specification",
            current.name()
        );
    }
    Ok(current)
}

fn restore_fields(current: &mut Struct, old: &Struct) {
    let mut next = 0;
    for old_field in &old.fields {
        let Some(index) = current
            .fields
            .iter()
            .position(|field| field.name == old_field.name)
        else {
            current.fields.insert(next, old_field.clone());
            next += 1;
            continue;
        };
        if let (Some(children), Some(old_children)) =
            (&mut current.fields[index].children, &old_field.children)
        {
            restore_fields(children, old_children);
        }
        next = index + 1;
    }
}

fn layout(schema: &Struct, version: i8) -> Vec<String> {
    let present = schema
        .fields
        .iter()
        .filter(|field| field.versions.contains(version));
    present
        .map(|field| {
            let ty = field
                .children
                .as_ref()
                .map_or(vec![field.ty.clone()], |children| layout(children, version));
            format!(
                "{:?}",
                (
                    &field.name,
                    ty,
                    field.is_array,
                    field.nullable.contains(version),
                    field.tag
                )
            )
        })
        .collect()
}

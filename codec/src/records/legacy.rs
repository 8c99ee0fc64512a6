//! Magic 0 and 1, where every record has a header of its own and compression nests them.

use super::fields::{Cursor, Explainer, Field, explained};
use super::record::Bases;
use super::{Batch, Compression, Headers, Record, malformed};
use crate::Result;
use alloc::format;

pub(super) fn read<'a>(
    message: &Batch<'a>,
    bases: &Bases,
    observe: &mut dyn FnMut(Field<'a>),
) -> Result<Record<'a>> {
    explained(observe, |observer| read_fields(message, bases, observer))
}

fn read_fields<'a>(
    message: &Batch<'a>,
    bases: &Bases,
    observer: &mut Explainer<'a, '_>,
) -> Option<Record<'a>> {
    let mut cursor = Cursor::new(message.bytes(), message.position(), observer);
    let offset = cursor.fixed("offset", 8)?;
    cursor.fixed("length", 4)?;
    cursor.fixed("crc", 4)?;
    let magic = cursor.fixed("magic", 1)?;
    let attributes = cursor.fixed("attributes", 1)? as i8;
    let create_time = if magic == 0 {
        -1
    } else {
        cursor.fixed("timestamp", 8)?
    };
    let mut bytes =
        |names| cursor.nullable_bytes(names, |cursor, name| Some(cursor.fixed(name, 4)? as i32));
    let (key, value) = (
        bytes(["keyLength", "key"])?,
        bytes(["valueLength", "value"])?,
    );
    cursor.finish()?;
    Some(Record {
        offset: bases.offset.wrapping_add(offset),
        timestamp: bases.append_time.unwrap_or(create_time),
        key,
        value,
        headers: Headers::default(),
        create_time,
        attributes,
        start: message.position(),
        end: cursor.position(),
    })
}

/// A compressed wrapper's value. `observe` sees the fields before it.
pub(super) fn wrapped_bytes<'a>(
    wrapper: &Batch<'a>,
    observe: &mut dyn FnMut(Field<'a>),
) -> Result<&'a [u8]> {
    let bases = Bases {
        offset: 0,
        timestamp: 0,
        append_time: None,
    };
    let mut before_value = |field: Field<'a>| {
        if field.name != "value" {
            observe(field);
        }
    };
    let value = read(wrapper, &bases, &mut before_value)?.value;
    value.ok_or_else(|| {
        let message = "expected compressed messages, found null";
        malformed(message, wrapper.position()).in_field("value")
    })
}

/// Counts a wrapper's messages and finds what to add to their offsets, which takes the last one.
pub(super) fn survey(wrapper: &Batch<'_>, inner: &[u8]) -> Result<(usize, i64)> {
    let (mut count, mut position, mut last) = (0, 0, None);
    while let Some(rest @ [_, ..]) = inner.get(position..) {
        let message = Batch::parse_at(rest, position)?;
        count += 1;
        position += message.size();
        last = Some(message);
    }
    let Some(last) = last else {
        return Err(malformed("the compressed wrapper holds no messages", 0));
    };
    let (outer, relative) = (wrapper.base_offset(), last.base_offset());
    // Magic 0 stores absolute offsets. Some producers leave a magic 1 wrapper's offset at 0.
    if wrapper.magic() == 0 || outer == 0 {
        return Ok((count, 0));
    }
    if outer < relative {
        let message =
            format!("the wrapper's offset, {outer}, is below its last message's, {relative}");
        return Err(malformed(message, last.position()));
    }
    Ok((count, outer.wrapping_sub(relative)))
}

/// Checks a message that came out of a wrapper.
pub(super) fn check_inner(message: &Batch<'_>, wrapper_magic: i8) -> Result<()> {
    // Brokers have stored magic 0 and 1 inside each other, and consumers accept that.
    if !message.is_legacy() {
        let text = format!("a magic {wrapper_magic} wrapper cannot hold a magic 2 batch");
        return Err(malformed(text, message.position()));
    }
    if message.compression()? != Compression::None {
        let text = "a message inside a compressed wrapper cannot be compressed again";
        return Err(malformed(text, message.position()));
    }
    message.verify_crc()
}

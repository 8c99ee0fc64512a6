//! Magic 0 and 1, where every record has a header of its own and compression nests them.

use super::fields::{Cursor, Field};
use super::record::Bases;
use super::{Batch, Compression, Headers, Record, malformed};
use crate::{Result, wire::Reader};
use alloc::format;

pub(super) fn read<'a>(
    message: &Batch<'a>,
    bases: &Bases,
    mut observe: &mut dyn FnMut(Field<'a>),
) -> Result<Record<'a>> {
    let mut cursor = Cursor {
        reader: Reader::starting_at(message.bytes(), message.position()),
        observe: &mut observe,
    };
    let offset = cursor.int("offset", Reader::i64)?;
    cursor.int("length", Reader::i32)?;
    cursor.int("crc", Reader::u32)?;
    let magic = cursor.int("magic", Reader::i8)?;
    let attributes = cursor.int("attributes", Reader::i8)?;
    let create_time = match magic {
        0 => -1,
        _ => cursor.int("timestamp", Reader::i64)?,
    };
    let key = cursor.nullable_bytes(["keyLength", "key"], Reader::i32)?;
    let value = cursor.nullable_bytes(["valueLength", "value"], Reader::i32)?;
    cursor.finish()?;
    Ok(Record {
        offset: bases.offset.wrapping_add(offset),
        timestamp: bases.append_time.unwrap_or(create_time),
        key,
        value,
        headers: Headers::default(),
        create_time,
        attributes,
        start: message.position(),
        end: cursor.reader.position(),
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

//! One literal character, plain or escaped. It is a number because `\x{D800}` is allowed.

use kafka_xray_codec::Result;

use super::{Cursor, invalid};

pub(super) fn character(rest: &mut Cursor) -> Result<u32> {
    let start = *rest;
    let code = if rest.eat("\\") {
        escaped(rest)
    } else {
        rest.next().map(u32::from)
    };
    code.ok_or_else(|| invalid("RE2/J has no such escape", rest.since(start)))
}

fn escaped(rest: &mut Cursor) -> Option<u32> {
    let literal = match rest.next()? {
        first @ '0'..='7' => return octal(first, rest),
        'x' => return hexadecimal(rest),
        'a' => '\x07',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other if other.is_ascii_alphanumeric() => return None,
        other => other,
    };
    Some(literal.into())
}

fn octal(first: char, rest: &mut Cursor) -> Option<u32> {
    let more: Vec<_> = rest
        .0
        .chars()
        .take(2)
        .map_while(|c| c.to_digit(8))
        .collect();
    rest.0 = rest.0.get(more.len()..)?;
    // A lone \1 would be a backreference.
    let first = first
        .to_digit(8)
        .filter(|digit| *digit == 0 || !more.is_empty())?;
    Some(more.into_iter().fold(first, |code, digit| code * 8 + digit))
}

fn hexadecimal(rest: &mut Cursor) -> Option<u32> {
    if !rest.eat("{") {
        return Some(rest.next()?.to_digit(16)? * 16 + rest.next()?.to_digit(16)?);
    }
    let digits = rest.until("}").filter(|digits| !digits.starts_with('+'))?;
    u32::from_str_radix(digits, 16)
        .ok()
        .filter(|code| *code <= char::MAX.into())
}

//! Lists of numbers: Java's signed arrays, Go, Rust, Erlang, JSON and C initialisers.

use super::{
    Cut, Piece, ellipsis, offer,
    text::{Word, find, has, is_hex, leading, number, without_0x},
};
use alloc::vec::Vec;

const SHORTEST_WITHOUT_BRACKETS: usize = 6;
/// Bounds the search for the end of a comment or a string, which keeps the scan linear.
const LONGEST_ASIDE: usize = 100;

pub(super) fn scan(text: &[u8]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut position = 0;
    while position < text.len() {
        let bracketed = has(b"[{(<", text[position]);
        let starts_word = position == 0 || has(b" \t\n=\"'`:", text[position - 1]);
        let start = position + usize::from(bracketed);
        if !(bracketed || (starts_word && item_at(text, position).is_some())) {
            position += 1;
            continue;
        }
        let items = Items {
            text,
            position: start,
            bracketed,
        };
        let end = items.clone().last().map_or(start, Word::end);
        if end > start {
            offer(&mut pieces, read(items, position, end), text);
        }
        // A comment may hold a list of its own, but a long run of them is not searched again.
        let skipped = Some(skip_separators(text, end)).filter(|next| next - end > LONGEST_ASIDE);
        position = skipped.unwrap_or(end).max(position + 1);
    }
    pieces
}

#[derive(Clone)]
struct Items<'a> {
    text: &'a [u8],
    position: usize,
    bracketed: bool,
}

impl<'a> Iterator for Items<'a> {
    type Item = Word<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Word<'a>> {
        let start = skip_separators(self.text, self.position);
        let item = item_at(self.text, start).or_else(|| self.stray_item(start))?;
        self.position = item.end();
        Some(item)
    }
}

impl<'a> Items<'a> {
    /// Erlang's `<<0,4,"demo">>`, or a mistyped number in the middle of a list.
    fn stray_item(&self, start: usize) -> Option<Word<'a>> {
        let rest = &self.text[start..self.text.len().min(start + LONGEST_ASIDE)];
        let follows_number = self.text[..self.position].last()?.is_ascii_hexdigit();
        let length = match rest {
            [b'"', quoted @ ..] if self.text[..start].ends_with(b",") => 2 + find(quoted, b"\"")?,
            [b'0'..=b'9', ..] => leading(rest, u8::is_ascii_alphanumeric),
            _ => return None,
        };
        let text = &rest[..length];
        (self.bracketed && follows_number).then_some(Word { start, text })
    }
}

fn skip_separators(text: &[u8], mut position: usize) -> usize {
    loop {
        let rest = &text[position..text.len().min(position + LONGEST_ASIDE)];
        position += match rest {
            [b' ' | b'\t' | b'\n' | b',' | b';', ..] => 1,
            [b'/', b'/', ..] | [b'#' | b'%', b' ', ..] => match find(rest, b"\n") {
                Some(end) => end,
                None => return position,
            },
            [b'/', b'*', ..] => match find(rest, b"*/") {
                Some(end) => end + 2,
                None => return position,
            },
            // Python's `[hex(byte) for byte in data]` quotes each item.
            [b'\'', b'0', b'x', ..] | [b'\'', b',' | b']', ..] => 1,
            _ if rest.starts_with(b"(byte)") => 6,
            _ if rest.starts_with(b".toByte()") => 9,
            _ => return position,
        };
    }
}

#[inline(never)]
fn item_at(text: &[u8], start: usize) -> Option<Word<'_>> {
    let rest = &text[start..];
    let sign = usize::from(rest.starts_with(b"-"));
    let length = sign + leading(&rest[sign..], |b| b.is_ascii_alphanumeric() || *b == b'_');
    let (_, _, digits) = parts(&rest[..length]);
    let all = |test: fn(&u8) -> bool| digits.iter().all(test);
    let fits = match digits.len() {
        1 | 2 => all(u8::is_ascii_hexdigit),
        3 => all(u8::is_ascii_digit),
        _ => false,
    };
    let text = &rest[..length];
    fits.then_some(Word { start, text })
}

/// Whether an item is negative, whether it has `0x`, and its digits.
#[inline(never)]
fn parts(item: &[u8]) -> (bool, bool, &[u8]) {
    let unsigned = item.strip_prefix(b"-");
    let digits = match unsigned.unwrap_or(item) {
        [digits @ .., b'_', b'u' | b'i', b'8'] | [digits @ .., b'u' | b'i', b'8'] => digits,
        digits => digits,
    };
    let hex = without_0x(digits);
    (unsigned.is_some(), hex.is_some(), hex.unwrap_or(digits))
}

fn read(items: Items, start: usize, end: usize) -> Option<Piece> {
    let (text, bracketed) = (items.text, items.bracketed);
    let (mut padded, mut lettered) = (false, false);
    for item in items.clone() {
        if let (_, false, digits @ ([_] | [_, _])) = parts(item.text) {
            padded |= matches!(digits, [b'0', _]);
            lettered |= is_hex(digits) && number(digits, 10).is_none();
        }
    }
    let single_digits = items.clone().any(|item| item.text.len() != 2);
    // Plain pairs of digits are hex, which has its own scanner.
    if !bracketed && (padded || !single_digits) {
        return None;
    }
    let radix = if padded || lettered { 16 } else { 10 };
    let mut piece = Piece::new("list of numbers", start);
    for item in items {
        match (item.text, byte(item.text, radix)) {
            ([b'"', quoted @ .., b'"'], _) => piece.bytes.extend_from_slice(quoted),
            (_, Some(byte)) => piece.bytes.push(byte),
            (_, None) => piece.spoil(item, "is not a byte, which is -128 to 255"),
        }
    }
    let after = &text[skip_separators(text, end)..];
    // Chrome's console lists a typed array's properties after its items.
    let closed =
        after.first().is_some_and(|byte| has(b"]})>", *byte)) || after.starts_with(b"buffer:");
    piece.place.end = end + usize::from(closed);
    piece.cut = ellipsis(after).or((bracketed && !closed).then_some(Cut { missing: None }));
    let shortest = if bracketed {
        2
    } else {
        SHORTEST_WITHOUT_BRACKETS
    };
    (piece.bytes.len() >= shortest).then_some(piece)
}

fn byte(item: &[u8], radix: u32) -> Option<u8> {
    let (negative, hex, digits) = parts(item);
    let value = u8::try_from(number(digits, if hex { 16 } else { radix })?).ok()?;
    match negative {
        true => (value <= 128).then_some(value.wrapping_neg()),
        false => Some(value),
    }
}

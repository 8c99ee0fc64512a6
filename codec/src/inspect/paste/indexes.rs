//! Lists that number their items: `JSON.stringify` of a `Uint8Array`, and a debugger's rows.

use super::text::{has, leading, number};
use core::ops::Range;

/// Fewer could be an accident.
const FEWEST_ITEMS: usize = 4;

/// Overwrites the indexes of `{"0":0,"1":43}` or `[0] = 0 [1] = 43`, which leaves a plain list.
pub(super) fn blank(text: &mut [u8]) {
    for start in 0..text.len() {
        let starts_list =
            has(b"0\"[", text[start]) && (start == 0 || has(b"{ \t\n", text[start - 1]));
        let step = |at, index| item(text, at, index as u64).map(|(_, next)| next);
        if !starts_list || (0..FEWEST_ITEMS).try_fold(start, step).is_none() {
            continue;
        }
        let (mut position, mut index) = (start, 0);
        while let Some((label, next)) = item(text, position, index) {
            text[label].fill(b' ');
            (position, index) = (next, index + 1);
        }
    }
}

/// If the item at `start` has this index: where its label stands, and where the next item starts.
#[inline(never)]
fn item(text: &[u8], start: usize, index: u64) -> Option<(Range<usize>, usize)> {
    let past = |at: usize, test| at + leading(&text[at..], test);
    let digits = start + usize::from(has(b"\"[", *text.get(start)?));
    let digits = digits..past(digits, u8::is_ascii_digit);
    let mark = past(digits.end, |byte| has(b"\"] ", *byte));
    if number(&text[digits], 10) != Some(index) || !has(b":=", *text.get(mark)?) {
        return None;
    }
    let value = past(mark + 1, |byte| *byte == b' ');
    let end = past(value, |byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    let next = past(end, |byte| has(b", \t\n", *byte));
    (end > value).then_some((start..mark + 1, next))
}

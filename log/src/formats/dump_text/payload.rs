//! Finds where a record's key and payload end.
//!
//! Kafka prints them as they are, so they may hold line breaks, and lines that look like its own.
//! Their sizes settle that, unless someone has shortened them since.

use super::{
    entry::Entry,
    fields::{Field, Fields, resembles_batch},
    lines::{Line, Lines, Prefix, Start, dumped_path},
};
use crate::batch::BatchHead;
use kafka_xray_codec::Bytes;
use memchr::memmem;

const LABEL: &[u8] = b" payload: ";
/// Markup that ends a block of code.
const CLOSERS: [&str; 6] = ["{code}", "{noformat}", "```", "`", "</pre>", "</code>"];

/// What has been done to the dump's lines, judging by those that Kafka wrote alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub is_folded: bool,
    /// With spaces, or a carriage return.
    pub is_padded: bool,
}

impl Style {
    pub fn unpadded(self, text: &[u8]) -> &[u8] {
        match self.is_padded {
            true => text.trim_ascii_end(),
            false => text,
        }
    }
}

/// The fewest bytes that Kafka could have printed as this text. It replaces what is not UTF-8.
pub(super) fn least_size(text: &[u8]) -> usize {
    match text.is_ascii() {
        true => text.len(),
        false => text.len() - 2 * memmem::find_iter(text, "\u{fffd}").count(),
    }
}

fn is_dump_like(line: Line) -> bool {
    match Start::of(line.text) {
        Some((Start::Dumping, at)) => dumped_path(&line.text[at..]).is_some(),
        Some((Start::Contents, _)) | None => resembles_batch(line.text),
        Some(_) => true,
    }
}

/// Whether a line is the one that Kafka would print after the record at `offset`. `None` if it is
/// neither a record's nor a batch's.
fn follows(line: Line, (head, offset): (&BatchHead, i64)) -> Option<bool> {
    let (start, at) = Start::of(line.text)?;
    let fields = Fields::of(&line.text[at..], &[]);
    let next = fields.get(Field::BaseOffset).or(fields.get(Field::Offset));
    let next: i64 = next.filter(|_| matches!(start, Start::Batch | Start::Offset))?;
    let position = fields.get::<u64>(Field::Position).filter(|_| head.size > 0);
    Some(match position {
        Some(at) => at == head.position + u64::from(head.size) && next > head.last_offset,
        None if start == Start::Batch || offset == head.last_offset => {
            next.checked_sub(1) == Some(head.last_offset)
        }
        None => offset < next && next <= head.last_offset,
    })
}

/// How the lines after a record's own could continue its payload.
pub(super) struct Reach<'a> {
    /// The position up to which they could all be part of it.
    pub end: usize,
    /// The last place where it would have the right size.
    fit: Option<Lines<'a>>,
    /// The first of them that looks like Kafka's own, and the place before it.
    lookalike: Option<(Line<'a>, Lines<'a>)>,
    fits_before_lookalike: bool,
    /// The place after the last of them.
    stop: Lines<'a>,
}

/// Where a payload ends, and what that leaves in doubt.
pub(super) struct Extent<'a> {
    pub end: Lines<'a>,
    /// The lines before this position are read as Kafka's, but may be payload.
    pub shadow: usize,
    /// A line taken for payload that looks like Kafka's, and whether it fits in as that too.
    pub swallowed: Option<(Line<'a>, bool)>,
}

impl<'a> Reach<'a> {
    /// `size` is that of the text from the entry's key or payload on. Inside an earlier payload's
    /// shadow the search is cut short, so that no line is searched twice.
    pub fn of(entry: &Entry, size: usize, lines: &Lines<'a>, style: Style, shadow: usize) -> Self {
        let own = entry.rest();
        let (mut least, mut most) = (least_size(style.unpadded(&own)), own.len());
        let mut reach = Self {
            end: 0,
            fit: None,
            lookalike: None,
            fits_before_lookalike: false,
            stop: lines.clone(),
        };
        loop {
            if (least..=most).contains(&size) {
                reach.fit = Some(reach.stop.clone());
            }
            let mut ahead = reach.stop.clone();
            let Some(line) = (least < size).then(|| ahead.next()).flatten() else {
                return reach;
            };
            let stripped = entry.prefix.strip(line);
            let text = stripped.unwrap_or(line.text);
            let unknown_prefix = stripped.map_or(entry.prefix.len(), |_| 0);
            let taken = least_size(style.unpadded(text)).saturating_sub(unknown_prefix)
                + usize::from(!style.is_folded);
            // Markup may have made it a little longer.
            if taken - taken / 4 > size - least {
                return reach;
            }
            if reach.lookalike.is_none() && is_dump_like(line) {
                reach.lookalike = Some((line, reach.stop.clone()));
                reach.fits_before_lookalike = reach.fit.is_some();
                if entry.line.position < shadow {
                    reach.end = line
                        .position
                        .saturating_add((size - least).saturating_mul(2));
                    return reach;
                }
            }
            (least, most) = (least + taken, most + text.len() + 1);
            (reach.end, reach.stop) = (ahead.position, ahead);
        }
    }

    /// `lines` are those after the record's own. `place` is its batch and offset, if it has any.
    pub fn extent(self, lines: &Lines<'a>, place: Option<(&BatchHead, i64)>) -> Extent<'a> {
        let (shadow, swallowed) = (0, None);
        let Some((lookalike, before)) = self.lookalike else {
            // With the wrong size, lines are still payload if the dump goes on after them.
            let goes_on = || self.stop.clone().next().is_some_and(is_dump_like);
            let end = self.fit.or_else(|| goes_on().then(|| self.stop.clone()));
            let end = end.unwrap_or_else(|| lines.clone());
            return Extent {
                end,
                shadow,
                swallowed,
            };
        };
        if let Some(end) = self.fit.filter(|it| it.position > lookalike.position) {
            let after = end.clone().next().and_then(|it| follows(it, place?));
            if after.unwrap_or(!self.fits_before_lookalike) {
                let fits_in =
                    after.is_none() && place.and_then(|it| follows(lookalike, it)) == Some(true);
                let swallowed = Some((lookalike, fits_in));
                return Extent {
                    end,
                    shadow,
                    swallowed,
                };
            }
        }
        Extent {
            end: before,
            shadow: self.end,
            swallowed,
        }
    }
}

/// The sizes that a record's line gives. `None` stands for null.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub key: Option<usize>,
    pub value: Option<usize>,
    has_key: bool,
}

impl Sizes {
    pub fn of(fields: &Fields) -> Self {
        let size = |field| usize::try_from(fields.get::<i32>(field)?).ok();
        Self {
            key: size(Field::KeySize),
            value: size(Field::ValueSize),
            has_key: fields.has(Field::Key),
        }
    }

    /// Of the text after the first label, if the line tells.
    pub fn printed(self) -> Option<usize> {
        match self.has_key {
            true => (self.key?).checked_add(self.value.map_or(0, |it| it + LABEL.len())),
            false => self.value,
        }
    }

    /// The key and the value in that text.
    pub fn split(self, text: Bytes) -> (Option<Bytes>, Option<Bytes>) {
        if !self.has_key {
            return (None, Some(text));
        }
        // The size settles where a key ends, unless a decoder rewrote it.
        let fits = |&size: &usize| {
            (text.get(size..)).is_some_and(|it| it.is_empty() || it.starts_with(LABEL))
        };
        let end = self.key.filter(fits).or_else(|| memmem::find(&text, LABEL));
        let end = end.unwrap_or(text.len());
        let value = (end < text.len()).then(|| text.slice(end + LABEL.len()..));
        (Some(text.slice(..end)), value)
    }
}

/// Puts a key and payload together from their lines. Also says whether the result is a guess.
pub(super) fn join<'a>(
    own: Bytes,
    others: impl Iterator<Item = Line<'a>> + Clone,
    prefix: Prefix,
    size: Option<usize>,
    style: Style,
) -> (Bytes, bool) {
    if others.clone().next().is_none() {
        return (trimmed(own, size, style), false);
    }
    let others = others.map(|line| prefix.strip(line).unwrap_or(line.text));
    let joined = |separator: &[u8]| {
        let mut text = own.to_vec();
        for line in others.clone() {
            if style.is_padded {
                text.pop_if(|byte| *byte == b'\r');
            }
            text.extend_from_slice(separator);
            text.extend_from_slice(line);
        }
        trimmed(text.into(), size, style)
    };
    // A fold leaves nothing or a space out, and cannot be told from a line break of the same size.
    let separators: &[&[u8]] = match style.is_folded {
        true => &[b"", b" "],
        false => &[b"\n", b"\r\n", b""],
    };
    let mut candidates = separators.iter().map(|it| (joined(it), *it == b" "));
    let exact = candidates.find(|it| Some(it.0.len()) == size);
    exact.unwrap_or_else(|| (joined(separators[0]), true))
}

/// Drops the padding, colour code or markup that a copy leaves after a payload.
fn trimmed(text: Bytes, size: Option<usize>, style: Style) -> Bytes {
    let excess = size
        .and_then(|size| text.get(size..))
        .map(<[u8]>::trim_ascii);
    let is_added = |it: &[u8]| {
        it.is_empty() || it.starts_with(b"\x1b[") || CLOSERS.iter().any(|end| end.as_bytes() == it)
    };
    match size.filter(|_| excess.is_some_and(is_added)) {
        Some(size) => text.slice(..size),
        None => text.slice(..style.unpadded(&text).len()),
    }
}

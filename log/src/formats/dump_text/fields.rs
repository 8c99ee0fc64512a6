//! Reads the `name: value` pairs of one line of a dump.
//!
//! Values are read by their type and names by this list, so spaces do not matter. A line that was
//! folded can then be joined up without knowing whether it broke inside a word or at a space.

use kafka_xray_codec::records::Compression;
use memchr::{memchr, memchr_iter};
use std::ops::Range;

/// The most that may stand between two fields.
const LONGEST_GAP: usize = 256;

macro_rules! fields {
    ($($field:ident $($name:literal)|+,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Field { $($field,)* }
        const NAMES: &[(&str, Field)] = &[$($(($name, Field::$field),)+)*];
    };
}

fields! {
    BaseOffset "baseOffset",
    LastOffset "lastOffset",
    Offset "offset",
    Count "count",
    Sequence "baseSequence" | "sequence" | "firstSequence",
    LastSequence "lastSequence",
    ProducerId "producerId",
    ProducerEpoch "producerEpoch",
    LeaderEpoch "partitionLeaderEpoch",
    IsTransactional "isTransactional",
    IsControl "isControl",
    DeleteHorizon "deleteHorizonMs",
    Position "position",
    Timestamp "CreateTime" | "LogAppendTime" | "NoTimestampType" | "timestamp",
    Size "size",
    Magic "magic",
    Codec "compresscodec",
    Crc "crc",
    IsValid "isvalid",
    KeySize "keySize",
    ValueSize "valueSize" | "payloadsize",
    HeaderKeys "headerKeys",
    Marker "endTxnMarker",
    CoordinatorEpoch "coordinatorEpoch",
    Key "key",
    Payload "payload",
    OpenFrom "currentTxnFirstOffset",
    LastTimestamp "lastTimestamp",
    OffsetDelta "offsetDelta",
    Version "version",
    FirstOffset "firstOffset",
    LastStableOffset "lastStableOffset",
}

/// Names changed case between releases, as `keysize` did.
fn named(word: &[u8]) -> Option<Field> {
    let found = (NAMES.iter()).find(|it| it.0.as_bytes().eq_ignore_ascii_case(word));
    found.map(|it| it.1)
}

/// Whether text starts with a field, an ellipsis, or as much of a field's name as its line holds.
pub(super) fn starts_with_field(text: &[u8]) -> bool {
    let marks = text.iter().take(8).take_while(|it| b"*` ".contains(it));
    let text = &text[marks.count()..];
    let letters = text
        .iter()
        .take(32)
        .take_while(|it| it.is_ascii_alphabetic());
    let (word, rest) = text.split_at(letters.count());
    if rest.len() < LONGEST_GAP && rest.trim_ascii().is_empty() {
        return NAMES.iter().any(|it| it.0.as_bytes().starts_with(word));
    }
    let is_elided = ["..", "…", "[..", "(..", "[…"].map(str::as_bytes);
    is_elided.iter().any(|it| text.starts_with(it))
        || (rest.starts_with(b":") && named(word).is_some())
}

/// Whether text that could not be read has enough of a batch's or a marker's fields to be one.
pub(super) fn resembles_batch(text: &[u8]) -> bool {
    use Field::*;
    let mut first = None;
    memchr_iter(b':', text).any(|colon| {
        let before = &text[colon.saturating_sub(32)..colon];
        if before.last().is_none_or(|it| b" :".contains(it)) {
            return false;
        }
        let end = before.iter().rposition(|it| !b"*`".contains(it));
        let field = named(last_word(&before[..end.map_or(0, |at| at + 1)]));
        let telling = [
            BaseOffset,
            LastOffset,
            LastSequence,
            LeaderEpoch,
            IsTransactional,
            IsControl,
            Codec,
            Crc,
            IsValid,
            Marker,
            CoordinatorEpoch,
        ];
        let field = field.filter(|it| telling.contains(it));
        field.is_some_and(|field| *first.get_or_insert(field) != field)
    })
}

fn last_word(text: &[u8]) -> &[u8] {
    let start = text.iter().rposition(|it| !it.is_ascii_alphabetic());
    &text[start.map_or(0, |at| at + 1)..]
}

/// What a line says up to any key or payload. Flags and words are numbers here too.
pub(super) struct Fields {
    values: [Option<i64>; NAMES.len()],
    /// A bit for each field whose name was met, whether or not its value could be read.
    seen: u64,
    /// `None` if they are absent, or their list is not closed.
    pub header_keys: Option<Range<usize>>,
    /// Where the last field ends, or the key or payload starts.
    pub end: usize,
}

impl Fields {
    /// `breaks` are the positions at which lines were joined to make `text`.
    pub fn of(text: &[u8], breaks: &[usize]) -> Self {
        let mut fields = Self {
            values: [None; NAMES.len()],
            seen: 0,
            header_keys: None,
            end: 0,
        };
        let mut last = None;
        while let Some((field, at)) = fields.next_name(text, breaks) {
            fields.seen |= 1 << field as u32;
            fields.end = at;
            if matches!(field, Field::Key | Field::Payload) {
                fields.end += usize::from(text.get(at) == Some(&b' '));
                return fields;
            }
            let filler = text[at..].iter().take(8).take_while(|it| is_filler(it));
            let at = at + filler.count();
            if field == Field::HeaderKeys {
                fields.header_keys = list(text, at, breaks);
                if let Some(keys) = &fields.header_keys {
                    fields.end = keys.end + 1;
                }
            } else if let Some((value, length)) = value(field, &text[at..]) {
                fields.end = at + length;
                // Digits may have been cut out with the rest.
                let is_elided = text[fields.end..].starts_with(b"..") && text[at].is_ascii_digit();
                fields.values[field as usize] = Some(value).filter(|_| !is_elided);
            }
            last = Some((field, at));
        }
        if let Some((field, at)) = last.filter(|it| text.get(it.1).is_some_and(u8::is_ascii_digit))
        {
            fields.check_last_number(field, at, text, breaks);
        }
        fields
    }

    /// The next field, and where its value starts.
    fn next_name(&self, text: &[u8], breaks: &[usize]) -> Option<(Field, usize)> {
        let rest = &text[self.end..];
        let mut colons = memchr_iter(b':', rest.get(..LONGEST_GAP).unwrap_or(rest));
        let (field, word, colon) = colons.find_map(|colon| {
            let word = last_word(&rest[..colon]);
            Some((named(word)?, word, colon))
        })?;
        let gap = &rest[..colon - word.len()];
        let crosses = (breaks.iter()).any(|at| (self.end..=self.end + gap.len()).contains(at));
        let is_adjacent = gap.iter().all(|it| is_filler(it) || *it == b'.');
        let is_in_order = match field {
            Field::Key | Field::Payload => true,
            Field::Marker | Field::CoordinatorEpoch if is_adjacent => true,
            _ => !self.has(Field::HeaderKeys),
        };
        let is_in_list = self.has(Field::HeaderKeys) && self.header_keys.is_none();
        (is_in_order && !is_in_list && !self.has(field) && (is_adjacent || !crosses))
            .then_some((field, self.end + colon + 1))
    }

    /// A number at the end of a line may have been cut, or have run into the next line's.
    fn check_last_number(&mut self, field: Field, at: usize, text: &[u8], breaks: &[usize]) {
        let ends_line = |end: usize| end == text.len() || breaks.contains(&end);
        let crossed = breaks.iter().find(|&&it| at < it && it < self.end);
        if let Some(&end) = crossed.filter(|_| !ends_line(self.end)) {
            self.end = end;
            self.values[field as usize] = number(&text[at..end]).map(|it| it.0);
        }
        let is_whole = match field {
            Field::Timestamp | Field::LastTimestamp => self.end == at + 13,
            Field::LastStableOffset => true,
            _ => false,
        };
        if ends_line(self.end) && !is_whole {
            self.values[field as usize] = None;
        }
    }

    pub fn has(&self, field: Field) -> bool {
        self.seen >> field as u32 & 1 == 1
    }

    pub fn has_only(&self, fields: [Field; 2]) -> bool {
        self.seen.count_ones() == 2 && fields.iter().all(|&it| self.has(it))
    }

    pub fn has_contents(&self) -> bool {
        self.has(Field::Key) || self.has(Field::Payload)
    }

    pub fn get<T: TryFrom<i64>>(&self, field: Field) -> Option<T> {
        self.values[field as usize]?.try_into().ok()
    }

    pub fn flag(&self, field: Field) -> Option<bool> {
        self.values[field as usize].map(|it| it == 1)
    }
}

/// Spaces, a mail's quote marks, and emphasis.
fn is_filler(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || b">*`".contains(byte)
}

/// A value, and its length in the text.
fn value(field: Field, text: &[u8]) -> Option<(i64, usize)> {
    let word = |word: &str| {
        let start = text.get(..word.len())?;
        (start.eq_ignore_ascii_case(word.as_bytes())).then_some(word.len())
    };
    let choice = |words: &[&str]| (0..).zip(words).find_map(|(at, it)| Some((at, word(it)?)));
    match field {
        Field::IsTransactional | Field::IsControl | Field::IsValid => choice(&["false", "true"]),
        Field::Marker => choice(&["ABORT", "COMMIT"]),
        Field::Codec => choice(&Compression::ALL.map(Compression::name)),
        // Java's forms, and Scala's before Kafka 3.4.
        Field::OpenFrom | Field::DeleteHorizon => {
            if let Some((_, length)) = choice(&["OptionalLong.empty", "None"]) {
                return Some((-1, length));
            }
            let (_, start) = choice(&["OptionalLong[", "Some("])?;
            let (value, length) = number(&text[start..])?;
            let is_closed = matches!(text.get(start + length), Some(b']' | b')'));
            is_closed.then_some((value, start + length + 1))
        }
        _ => number(text).or_else(|| Some((-1, word("null")?))),
    }
}

pub(super) fn number(text: &[u8]) -> Option<(i64, usize)> {
    let sign = usize::from(text.starts_with(b"-"));
    let digits = text[sign..]
        .iter()
        .take(21)
        .take_while(|it| it.is_ascii_digit());
    let length = sign + digits.count();
    Some((str::from_utf8(&text[..length]).ok()?.parse().ok()?, length))
}

/// The inside of the list of header keys, which may hold brackets themselves.
fn list(text: &[u8], at: usize, breaks: &[usize]) -> Option<Range<usize>> {
    let start = at + 1;
    let inside = text[at..].strip_prefix(b"[")?;
    let closes = |&end: &usize| {
        let after = inside[end + 1..].trim_ascii_start();
        let labels = [&b"key:"[..], b"payload:", b"endTxnMarker:"];
        after.is_empty()
            || breaks.contains(&(start + end + 1))
            || labels.iter().any(|it| after.starts_with(it))
    };
    let end = memchr_iter(b']', inside).find(closes);
    Some(start..start + end.or_else(|| memchr(b']', inside))?)
}

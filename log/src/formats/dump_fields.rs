//! One line of a dump.

use super::malformed;
use kafka_xray_codec::Result;
use memchr::memmem;
use std::{collections::BTreeSet, str::FromStr};

/// The longest line that Kafka prints has about forty before its header keys.
const MOST_WORDS: usize = 512;

/// The `name: value` pairs of a line, up to any key or payload.
pub(super) struct Fields<'a> {
    pairs: Vec<(&'a [u8], &'a [u8])>,
    metadata: &'a [u8],
    pub contents: &'a [u8],
}

impl<'a> Fields<'a> {
    pub fn of(line: &'a [u8]) -> Self {
        let (metadata, contents) = split_line(line);
        let words = words(metadata).take(MOST_WORDS);
        let pairs = words.clone().zip(words.skip(1));
        let named = pairs.filter_map(|(name, value)| Some((name.strip_suffix(b":")?, value)));
        Self {
            pairs: named.collect(),
            metadata,
            contents,
        }
    }

    /// Names changed case between releases, as `keysize` did.
    pub fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        let named = |pair: &&(&[u8], _)| pair.0.eq_ignore_ascii_case(name.as_bytes());
        str::from_utf8(self.pairs.iter().find(named)?.1)
            .ok()?
            .parse()
            .ok()
    }

    pub fn require<T: FromStr>(&self, name: &str) -> Result<T> {
        self.get(name).ok_or_else(|| {
            malformed(format!(
                "this batch's line has no readable {name}; was it wrapped or cut short?"
            ))
        })
    }

    /// Whether every word is a name or its value, and no name repeats. A line that was broken
    /// inside a word, or joined to the next batch's, is not.
    pub fn is_regular(&self) -> bool {
        let names: BTreeSet<_> = self.pairs.iter().map(|pair| pair.0).collect();
        words(self.metadata).count() == 2 * names.len()
    }

    pub fn timestamp(&self) -> i64 {
        let names = ["CreateTime", "LogAppendTime"];
        names.iter().find_map(|name| self.get(name)).unwrap_or(-1)
    }

    pub fn header_keys(&self) -> Option<&'a [u8]> {
        let label = b"headerKeys: [";
        let rest = self
            .metadata
            .get(memmem::find(self.metadata, label)? + label.len()..)?;
        rest.get(..memchr::memrchr(b']', rest)?)
    }
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let is_mark = |word: &[u8]| word.iter().all(|byte| b">|".contains(byte));
    text.split(u8::is_ascii_whitespace)
        .filter(move |word| !is_mark(word))
}

/// What Kafka says of a record, and the record's own key and payload.
fn split_line(line: &[u8]) -> (&[u8], &[u8]) {
    let starts = [&b" key: "[..], b" payload: "].map(|label| memmem::find(line, label));
    line.split_at(starts.into_iter().flatten().min().unwrap_or(line.len()))
}

/// Removes what grep's colours and web pages add to a dump, except inside keys and payloads.
pub(crate) fn tidy(text: Vec<u8>) -> Vec<u8> {
    if memchr::memchr(0x1b, &text).is_none() && memmem::find(&text, "\u{a0}".as_bytes()).is_none() {
        return text;
    }
    let mut tidied = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|byte| b"\r\n".contains(byte)) {
        let (mut rest, contents) = split_line(line);
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (0x1b, [b'[', code @ ..]) => {
                    let length = code
                        .iter()
                        .take_while(|it| it.is_ascii_digit() || **it == b';')
                        .count();
                    code.get(length + 1..).unwrap_or_default()
                }
                (0xc2, [0xa0, after @ ..]) => {
                    tidied.push(b' ');
                    after
                }
                _ => {
                    tidied.push(*first);
                    after
                }
            };
        }
        tidied.extend_from_slice(contents);
    }
    tidied
}

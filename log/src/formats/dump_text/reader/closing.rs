//! Decides what the lines that were not read mean, once those around them are known.

use super::{Reader, Unproven};
use crate::{
    formats::dump_text::{DumpedBatch, Loss},
    layout::is_known_by_name,
};
use memchr::memmem;
use std::mem::take;

pub(super) const UNREADABLE: &str = "it looks like part of a batch or a marker, but not its start";
const LISTED_RANGES: usize = 10;

/// The numbers of the lines that are no part of the dump.
#[derive(Default)]
pub(super) struct Skipped {
    ranges: Vec<(usize, usize)>,
    unlisted: usize,
}

impl Skipped {
    pub fn add(&mut self, (first, last): (usize, usize)) {
        let is_full = self.ranges.len() == LISTED_RANGES;
        match self.ranges.last_mut() {
            Some(range) if range.1 + 1 == first => range.1 = last,
            _ if is_full => self.unlisted += last + 1 - first,
            _ => self.ranges.push((first, last)),
        }
    }

    pub fn notice(&mut self) -> Option<String> {
        self.ranges.sort_unstable();
        let &(first, last) = self.ranges.first()?;
        let ranges: Vec<_> = self.ranges.iter().copied().map(range).collect();
        let ranges = ranges.join(", ");
        Some(match self.unlisted {
            0 if self.ranges.len() == 1 && first == last => {
                format!("line {first} was skipped: it holds no batch or marker")
            }
            0 => format!("lines {ranges} were skipped: they hold no batch or marker"),
            more => {
                format!("lines {ranges} and {more} more were skipped: they hold no batch or marker")
            }
        })
    }
}

fn range((first, last): (usize, usize)) -> String {
    match first == last {
        true => first.to_string(),
        false => format!("{first} to {last}"),
    }
}

impl Loss {
    pub fn message(&self) -> String {
        let (first, last) = self.lines;
        let others = match last - first {
            0 => String::new(),
            _ => format!(" (up to line {last})"),
        };
        format!("line {first}{others}: {}", self.cause)
    }
}

impl Reader<'_> {
    /// Why a line shows that more of the dump once stood here, if it does.
    pub(super) fn sign_of_a_cut(&self, text: &[u8]) -> Option<&'static str> {
        let holds = |words: &str| memmem::find(text, words.as_bytes()).is_some();
        let is_short = |words: &&str| text.len() < words.len() + 24 && holds(words);
        let is_last = || self.lines.clone().all(|it| it.text.trim_ascii().is_empty());
        let is_begun = |words: &str| words.as_bytes().starts_with(text);
        // Given a whole directory, Kafka's tool also names the files that it cannot dump.
        let is_path = text.strip_prefix(b"Dumping ").is_some_and(|path| {
            !path.contains(&b' ') && !is_known_by_name(&String::from_utf8_lossy(path))
        });
        let has_letters = text.iter().any(u8::is_ascii_alphabetic);
        if self.file.batches.is_empty() && self.dump.files.is_empty() && self.file.path.is_none() {
            None
        } else if holds("Exception in thread") {
            Some("Kafka's tool failed here, and printed no more")
        } else if holds("invalid bytes at the end of") {
            Some("Kafka's tool found no whole batch in the segment's last bytes")
        } else if (is_path || ["baseOffset:", "Dumping"].into_iter().any(is_begun)) && is_last() {
            Some("the dump is cut short here")
        } else if self.file.is_index() {
            None
        } else if (!has_letters && ["...", "…"].iter().any(is_short))
            || ["snip>", "snip]", "truncated", "omitted", "--More--"]
                .iter()
                .any(is_short)
        {
            Some("lines were left out here")
        } else {
            None
        }
    }

    /// Reports a segment that ends inside a batch, or before its first line.
    fn check_end(&mut self) {
        let file = &self.file;
        let is_listed = |it: &DumpedBatch| it.records.len() as u32 == it.head.count;
        let is_cut = match &file.batches[..] {
            [] => file.path.is_some() && file.is_segment() && file.base_offset.is_none(),
            [earlier @ .., last] => {
                // A filter may have kept only the markers' records.
                let mut alike = earlier.iter().rev().filter(|it| it.head.marker().is_none());
                let is_deep = !last.records.is_empty()
                    || alike
                        .next()
                        .is_some_and(|it| it.head.count > 0 && is_listed(it));
                is_deep && !is_listed(last)
            }
        };
        if is_cut
            && file
                .losses
                .last()
                .is_none_or(|it| it.before < file.batches.len())
        {
            let last = self.lines.number;
            self.file.losses.push(Loss {
                before: self.file.batches.len(),
                lines: (last, last),
                position: self.lines.position.min(self.text.len()) as u64,
                size: 0,
                cause: "the dump of a segment ends here, though more was to follow".into(),
            });
        }
    }

    pub(super) fn finish_file(&mut self) {
        self.check_end();
        let mut file = take(&mut self.file);
        // Between two batches with no offset between them, none can have been lost.
        file.losses.retain(|loss| {
            let start = match loss.before.checked_sub(1) {
                Some(at) => file.batches[at].head.last_offset.checked_add(1),
                None => file.base_offset,
            };
            let next = file.batches.get(loss.before).map(|it| it.head.base_offset);
            let is_harmless = next.is_some() && next == start;
            if is_harmless {
                self.skipped.add(loss.lines);
            }
            !is_harmless
        });
        if let Some(Unproven { line, before }) = self.unproven.take()
            && !file.is_index()
        {
            let loss = Loss {
                before: before.unwrap_or(0),
                lines: (line.number, line.number),
                position: line.position as u64,
                size: line.text.len() as u64,
                cause: "it may be part of the payload above, which is shorter than its valueSize"
                    .into(),
            };
            if before.is_some() {
                let at = file.losses.partition_point(|it| it.before <= loss.before);
                file.losses.insert(at, loss);
            } else {
                self.dump.losses.push(loss);
                if file.batches.is_empty() {
                    return self.dump.losses.append(&mut file.losses);
                }
            }
        }
        let is_placed = file.is_segment() && (file.path.is_some() || !file.batches.is_empty());
        if !is_placed {
            self.dump.losses.append(&mut file.losses);
        }
        if is_placed || file.path.is_some() || !file.producers.is_empty() {
            self.dump.files.push(file);
        }
    }
}

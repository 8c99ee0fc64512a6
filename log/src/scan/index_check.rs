//! Compares `.index` and `.timeindex` entries with the batches that they point at.

use super::Scan;
use crate::{
    Files,
    batch::BatchHead,
    formats::indexes::{IndexEntry, offset_slots, time_slots},
    layout::SegmentFile,
};

/// One index, checked as far as its first wrong entry.
pub(super) struct IndexCheck<'a> {
    name: &'a str,
    /// Those not yet reached, the nearest last.
    entries: Vec<IndexEntry>,
    /// For a `.timeindex`, the largest timestamp so far.
    max_timestamp: Option<i64>,
}

impl IndexCheck<'_> {
    #[inline]
    fn check(&mut self, head: &BatchHead) -> Result<(), String> {
        match &mut self.max_timestamp {
            Some(max) => {
                *max = head.timestamp.max(*max);
                let entry = self.entries.pop_if(|it| it.offset <= head.last_offset);
                match entry.filter(|it| it.value != *max) {
                    Some(IndexEntry { offset, value }) => Err(format!(
                        "it gives {value} as the largest timestamp up to offset {offset}, but the log gives {max}"
                    )),
                    None => Ok(()),
                }
            }
            None => {
                // An entry may name the last offset of several batches that were appended together.
                let position = head.position as i64;
                let entry = self
                    .entries
                    .pop_if(|it| it.value <= position || it.offset < head.base_offset);
                match entry.filter(|it| it.value != position || it.offset < head.base_offset) {
                    Some(IndexEntry { offset, value }) => Err(format!(
                        "it gives position {value} for offset {offset}, but no batch that leads to it starts there"
                    )),
                    None => Ok(()),
                }
            }
        }
    }
}

impl<'a, F: Files> Scan<'a, F> {
    pub(super) async fn load_indexes(&mut self, segment: &SegmentFile) -> Result<(), F::Error> {
        let base = segment.base_offset;
        let kinds = [
            (&self.directory.offset_indexes, None),
            (&self.directory.time_indexes, Some(-1)),
        ];
        for (indexes, max_timestamp) in kinds {
            let Some(file) = indexes.get(&base).filter(|_| !segment.is_renamed) else {
                continue;
            };
            let bytes = file.source.read_all(self.files, &file.name).await?;
            let is_used = |entry: &IndexEntry| !entry.is_padding(base);
            let mut entries: Vec<_> = match max_timestamp {
                None => offset_slots(&bytes, base).take_while(is_used).collect(),
                Some(_) => time_slots(&bytes, base).take_while(is_used).collect(),
            };
            entries.reverse();
            let name = &file.name;
            self.indexes.push(IndexCheck {
                name,
                entries,
                max_timestamp,
            });
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_indexes(&mut self, head: &BatchHead) {
        for index in &mut self.indexes {
            if let Err(message) = index.check(head) {
                self.findings.disagreement(index.name, message);
                index.entries.clear();
            }
        }
    }

    pub(super) fn finish_indexes(&mut self) {
        for index in self.indexes.drain(..) {
            if let Some(IndexEntry { offset, .. }) = index.entries.last() {
                let message = format!(
                    "it has an entry for offset {offset}, which lies past the end of its segment"
                );
                self.findings.disagreement(index.name, message);
            }
        }
    }
}

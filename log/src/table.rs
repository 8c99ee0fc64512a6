//! The ended transactions, packed: a segment of tiny batches can hold seven million.

use crate::{Count, Status, Transaction};
use kafka_xray_codec::wire::{Reader, put_varlong};

const PAGE_ENTRIES: u64 = 256;

/// Each field is stored as a varint of its difference from the entry before.
type Fields = [i64; 8];

#[derive(Debug)]
struct Page {
    first_offset: i64,
    /// The largest so far, so that it never falls from page to page.
    last_offset: i64,
    bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub(crate) struct TransactionTable {
    pages: Vec<Page>,
    previous: Fields,
    length: u64,
}

impl TransactionTable {
    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn push(&mut self, transaction: &Transaction) {
        if self.length.is_multiple_of(PAGE_ENTRIES) {
            // Copied rather than shrunk, so that the roomy buffer serves every page in turn.
            let mut bytes = Vec::new();
            if let Some(full) = self.pages.last_mut() {
                bytes = full.bytes.clone();
                std::mem::swap(&mut bytes, &mut full.bytes);
                bytes.clear();
            }
            self.previous = Fields::default();
            self.pages.push(Page {
                first_offset: i64::MAX,
                last_offset: self.pages.last().map_or(i64::MIN, |full| full.last_offset),
                bytes,
            });
        }
        let Some(page) = self.pages.last_mut() else {
            return;
        };
        page.first_offset = page.first_offset.min(transaction.first_offset);
        page.last_offset = page.last_offset.max(transaction.last_offset);
        let fields = to_fields(transaction);
        for (field, previous) in fields.into_iter().zip(self.previous) {
            put_varlong(&mut page.bytes, field.wrapping_sub(previous));
        }
        self.previous = fields;
        self.length += 1;
    }

    /// The transactions that overlap `first..=last`, from the one numbered `from` on, numbered in
    /// the order in which they ended.
    pub fn between(
        &self,
        first: i64,
        last: i64,
        from: u64,
    ) -> impl Iterator<Item = (u64, Transaction)> {
        let start = self.pages.partition_point(|page| page.last_offset < first);
        let start = start.max(usize::try_from(from / PAGE_ENTRIES).unwrap_or(usize::MAX));
        let pages = self
            .pages
            .iter()
            .enumerate()
            .skip(start)
            .filter(move |(_, page)| page.first_offset <= last);
        let entries = pages
            .flat_map(|(index, page)| (index as u64 * PAGE_ENTRIES..).zip(unpack(&page.bytes)));
        entries.filter(move |(number, it)| {
            *number >= from && it.first_offset <= last && it.last_offset >= first
        })
    }
}

fn to_fields(it: &Transaction) -> Fields {
    [
        it.producer_id,
        it.producer_epoch.into(),
        it.first_offset,
        it.last_offset,
        it.status as i64 * 2 + i64::from(it.uncertain),
        it.records.0 as i64,
        it.first_timestamp,
        it.last_timestamp,
    ]
}

fn unpack(bytes: &[u8]) -> impl Iterator<Item = Transaction> {
    let mut reader = Reader::new(bytes);
    let mut fields = Fields::default();
    std::iter::from_fn(move || {
        reader.rest().first()?;
        for field in &mut fields {
            *field = field.wrapping_add(reader.varlong().ok()?);
        }
        let [
            producer_id,
            epoch,
            first_offset,
            last_offset,
            flags,
            records,
            began,
            ended,
        ] = fields;
        Some(Transaction {
            producer_id,
            producer_epoch: epoch as i16,
            first_offset,
            last_offset,
            status: *Status::ALL.get(flags as usize / 2)?,
            uncertain: flags % 2 == 1,
            records: Count(records as u64),
            first_timestamp: began,
            last_timestamp: ended,
        })
    })
}

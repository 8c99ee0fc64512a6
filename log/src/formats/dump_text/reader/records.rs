//! Reads the lines of records, with their keys and payloads.

use super::Reader;
use crate::{
    batch::{BatchHead, Role},
    formats::dump_text::{
        DumpedRecord,
        entry::Entry,
        fields::Field,
        payload::{Reach, Sizes, join, least_size},
        state,
    },
};
use kafka_xray_codec::{
    Bytes,
    records::{Compression, HEADER_SIZE},
};

/// A record's key and value, as far as the dump shows them.
#[derive(Default)]
struct Contents {
    key: Option<Bytes>,
    value: Option<Bytes>,
    is_exact: bool,
}

impl<'a> Reader<'a> {
    /// Follows the line of a batch that was accepted.
    pub(super) fn begin_records(&mut self, entry: &Entry<'a>) {
        self.in_batch = true;
        self.room = match self.file.batches.last().map(|it| it.head) {
            Some(head) if head.compression != Compression::None => usize::MAX,
            head => head.map_or(0, |it| (it.size as usize).saturating_sub(HEADER_SIZE)),
        };
        let own = [Field::KeySize, Field::ValueSize, Field::Marker];
        if entry.fields.has_contents() || own.iter().any(|&it| entry.fields.has(it)) {
            self.read_record(entry);
        }
    }

    pub(super) fn read_record(&mut self, entry: &Entry<'a>) {
        let fields = &entry.fields;
        let offset = fields.get::<i64>(Field::Offset);
        let batch = self.file.batches.last_mut().filter(|_| self.in_batch);
        let place = batch.zip(offset).and_then(|(batch, offset)| {
            let head = &mut batch.head;
            // The line of a compressed magic 0 or 1 batch gives only its last offset.
            let is_wrapper = head.producer_id < 0 && head.compression != Compression::None;
            if is_wrapper && batch.records.is_empty() && offset < head.base_offset {
                head.base_offset = offset;
            }
            let is_next = batch.records.last().is_none_or(|last| last.offset < offset);
            (is_next && (head.base_offset..=head.last_offset).contains(&offset))
                .then_some((*head, offset))
        });
        let Some((head, offset)) = place else {
            match offset {
                Some(_) => self.lose(entry.line, "its record is in no batch: the line that starts with baseOffset, which names the producer, is missing"),
                None => self.skip(entry.line),
            }
            return self.read_contents(entry);
        };
        let contents = self.contents(entry, Some((&head, offset)));
        let header_keys = fields.header_keys.clone().map(|it| entry.text.slice(it));
        let header_keys = header_keys.unwrap_or_default();
        let Some(batch) = self.file.batches.last_mut() else {
            return;
        };
        if let Some(outcome) = entry.outcome().filter(|_| head.marker().is_some()) {
            batch.head.role = Role::Marker(outcome);
        }
        batch.records.push(DumpedRecord {
            offset,
            timestamp: fields.get(Field::Timestamp).unwrap_or(-1),
            key: contents.key,
            value: contents.value,
            is_partial: !contents.is_exact || !header_keys.is_empty(),
            header_keys,
        });
        batch.head.count = batch.head.count.max(batch.records.len() as u32);
    }

    /// Passes over a key and payload that belong to no known record.
    pub(super) fn read_contents(&mut self, entry: &Entry<'a>) {
        self.contents(entry, None);
    }

    /// `place` is the record's batch and offset.
    fn contents(&mut self, entry: &Entry<'a>, place: Option<(&BatchHead, i64)>) -> Contents {
        let (fields, sizes) = (&entry.fields, Sizes::of(&entry.fields));
        let has_sizes = fields.get::<i32>(Field::ValueSize).is_some();
        let is_list_open = fields.has(Field::HeaderKeys) && fields.header_keys.is_none();
        if !fields.has_contents() && !is_list_open {
            let is_exact = has_sizes && sizes.key.is_none() && sizes.value.is_none();
            return Contents {
                is_exact,
                ..Contents::default()
            };
        }
        if let Some((key, value)) = state::read(entry, &mut self.lines) {
            return Contents {
                key: Some(key),
                value,
                is_exact: true,
            };
        }
        let (own, lines) = (entry.rest(), self.lines.clone());
        let size = sizes.printed().filter(|_| !is_list_open);
        match size {
            Some(size) => self.pass_payload(entry, size, place),
            None => self.shade_rest_of_batch(entry),
        }
        self.room = self.room.saturating_sub(least_size(&own));
        if size.is_none_or(|size| least_size(self.style.unpadded(&own)) > size) {
            self.check_rest(entry.line, &own);
        }
        if is_list_open {
            return Contents::default();
        }
        let others = lines.clone().take(self.lines.number - lines.number);
        let (text, is_guess) = join(own, others, entry.prefix, size, self.style);
        let (key, value) = sizes.split(text);
        let found = [&key, &value].map(|part| part.as_ref().map(Bytes::len));
        let is_exact = !is_guess && found == [sizes.key, sizes.value];
        Contents {
            key,
            value,
            is_exact,
        }
    }

    /// Takes the lines that continue a key and payload of this size.
    fn pass_payload(&mut self, entry: &Entry<'a>, size: usize, place: Option<(&BatchHead, i64)>) {
        let reach = Reach::of(entry, size, &self.lines, self.style, self.shadow);
        let extent = reach.extent(&self.lines, place);
        self.lines = extent.end;
        self.shadow = self.shadow.max(extent.shadow);
        let cause = "its size makes it part of the payload above, but it could also be the dump's next line";
        match extent.swallowed {
            Some((line, true)) => self.lose(line, cause),
            Some((line, false)) => self.skip(line),
            None => {}
        }
    }

    /// With no size of its own, a payload may take up whatever its batch has left.
    fn shade_rest_of_batch(&mut self, entry: &Entry<'a>) {
        let room = if self.in_batch { self.room } else { 0 };
        let end = match entry.line.position < self.shadow {
            true => entry.line.position.saturating_add(room),
            false => Reach::of(entry, room, &self.lines, self.style, self.shadow).end,
        };
        self.shadow = self.shadow.max(end);
    }
}

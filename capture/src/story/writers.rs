//! Which transaction wrote the record, or the offset commit, that a consumer waits for.

use super::producer::Identity;
use super::{SentRequest, Stories, Story, Table};
use crate::{FindingCause, Frame, Outcome, Transaction};
use kafka_xray_codec::records::{Batch, Batches};

/// Producers of one partition that are searched for an offset.
const MAX_SEARCHED: usize = 1_000;

/// A group, for its offset commits, and a partition.
pub(super) type Subject = (Option<String>, String);

/// A write in a transaction.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    pub(super) story: Option<Story>,
    pub(super) identity: Identity,
    /// The request that wrote, or without `time` a Fetch response that holds the record.
    pub(super) frame: u32,
    pub(super) time: Option<f64>,
    /// The offset of the record, or the one that was committed.
    pub(super) offset: i64,
}

#[derive(Default)]
pub(super) struct Writers {
    /// The first write to each subject of each producer's latest transaction there.
    first_writes: Table<(Subject, Story), Writer>,
    /// For each partition, the record at its last stable offset, as some other reader got it.
    fetched: Table<String, Writer>,
}

impl Stories {
    /// A broker has accepted a write into the story's open transaction.
    pub(super) fn wrote(
        &mut self,
        story: Story,
        subject: Subject,
        offset: i64,
        request: &SentRequest,
    ) -> Option<()> {
        let open = self.producers.get(&story)?.open.as_ref()?;
        let writer = Writer {
            story: Some(story),
            identity: Identity {
                id: open.producer_id,
                epoch: open.producer_epoch,
            },
            frame: request.frame,
            time: Some(request.time),
            offset,
        };
        let first = self.writers.first_writes.slot_or((subject, story), writer);
        if first.frame < open.first_frame {
            *first = writer;
        }
        Some(())
    }

    /// Looks among fetched records for the one at an offset where a consumer is, or may be, held.
    pub(super) fn learn_writer(
        &mut self,
        frame: &Frame,
        partition: &str,
        stable: Option<i64>,
        records: &[u8],
    ) -> Option<()> {
        if records.is_empty() {
            return None;
        }
        let wanted = self.holds.unexplained_offset(partition).or(stable)?;
        let mut batches = Batches::new(records).map_while(Result::ok);
        let batch = batches.find(|batch| batch.base_offset() >= wanted)?;
        let opens = batch.base_offset() == wanted && batch.is_transactional();
        let writer = self.writer_of(&batch, frame).filter(|_| opens)?;
        *self.writers.fetched.slot_or(partition.to_owned(), writer) = writer;
        Some(())
    }

    /// The producer of a fetched batch, if it has an id.
    pub(super) fn writer_of(&self, batch: &Batch<'_>, frame: &Frame) -> Option<Writer> {
        let (id, epoch) = (batch.producer_id(), batch.producer_epoch());
        (id >= 0).then(|| Writer {
            story: self.by_producer_id.0.get(&id).copied(),
            identity: Identity { id, epoch },
            frame: frame.number,
            time: None,
            offset: batch.base_offset(),
        })
    }

    /// The transaction that starts at `offset`, or for a group the oldest that still holds its offsets.
    pub(super) fn writer_at(&self, subject: &Subject, offset: Option<i64>) -> Option<Writer> {
        let from_first = self.writers.first_writes.0.range((subject.clone(), 0)..);
        let own = from_first.take_while(|((other, _), _)| other == subject);
        let mut writers = own.take(MAX_SEARCHED).map(|(_, writer)| *writer);
        let Some(offset) = offset else {
            let open = writers.filter(|writer| self.is_open(writer));
            return open.min_by_key(|writer| writer.frame);
        };
        let fetched = self.writers.fetched.0.get(&subject.1).copied();
        (writers.find(|it| it.offset == offset)).or(fetched.filter(|it| it.offset == offset))
    }

    /// The transaction of a write that was captured.
    pub(super) fn transaction_of(&self, writer: &Writer) -> Option<&Transaction> {
        let producer = self.producers.get(&writer.time.and(writer.story)?)?;
        let has_begun = |it: &Transaction| it.first_frame <= writer.frame;
        let ended = &producer.report.transactions;
        let latest = ended[..ended.partition_point(has_begun)].last();
        let open = producer.open.as_ref().filter(|it| has_begun(it));
        open.or(latest.filter(|it| writer.frame <= it.last_frame))
    }

    pub(super) fn is_open(&self, writer: &Writer) -> bool {
        self.transaction_of(writer)
            .is_some_and(|it| it.outcome == Outcome::Open)
    }

    /// Such as `refunds (producer 7 epoch 0)`.
    pub(super) fn name_of(&self, writer: &Writer) -> String {
        match self.transactional_id_of(writer) {
            Some(id) => format!("{id} ({})", writer.identity),
            None => writer.identity.to_string(),
        }
    }

    pub(super) fn cause(
        &self,
        partition: &str,
        offset: Option<i64>,
        writer: Option<&Writer>,
    ) -> FindingCause {
        FindingCause {
            partition: partition.to_owned(),
            offset: offset.or(writer.map(|it| it.offset)),
            producer_id: writer.map(|it| it.identity.id),
            transactional_id: writer.and_then(|it| self.transactional_id_of(it).cloned()),
            story: writer.and_then(|it| self.story_of(it)),
            frame: writer.map(|it| it.frame),
        }
    }

    /// Its producer may have turned up since the record was fetched.
    fn story_of(&self, writer: &Writer) -> Option<Story> {
        (writer.story).or_else(|| self.by_producer_id.0.get(&writer.identity.id).copied())
    }

    fn transactional_id_of(&self, writer: &Writer) -> Option<&String> {
        let producer = self.producers.get(&self.story_of(writer)?)?;
        producer.report.transactional_id.as_ref()
    }
}

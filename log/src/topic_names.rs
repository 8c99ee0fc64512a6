//! The names that KRaft metadata gives to topic ids.

use crate::{
    Files, InternalTopic, Summary,
    files::{Stored, Window},
    layout::{Directory, SegmentFile, internal_topic},
    limits::{NAMED_TOPICS, TOPIC_NAME_BYTES},
};
use kafka_xray_codec::{
    Limits, Uuid, Value,
    records::{Batch, HEADER_SIZE, peek_size},
    stored::metadata::Frame,
    text::quoted,
};
use std::collections::BTreeMap;

const TOPIC_RECORD: i16 = 2;
/// A controller writes no batch over 8 MiB.
const LONGEST_BATCH: usize = 16 << 20;

/// An id never passes to another topic, so each record is true for good, whichever log it is from.
#[derive(Default)]
pub(crate) struct TopicNames(BTreeMap<Uuid, String>);

/// The segments of a directory, if it has the name of the metadata log.
pub(crate) fn metadata_segments(directory: &Directory) -> impl Iterator<Item = Stored> {
    let is_metadata = internal_topic(&directory.path) == Some(InternalTopic::ClusterMetadata);
    let segments = directory.segments.iter().filter(move |_| is_metadata);
    segments.filter_map(SegmentFile::stored)
}

impl TopicNames {
    /// Reads a segment or a snapshot as far as it can. A name that is missed changes no answer,
    /// and a controller may delete the file meanwhile, so nothing here is an error.
    pub async fn read<F: Files>(&mut self, files: &F, file: Stored, limits: &Limits) -> Option<()> {
        let (mut window, mut position, mut scratch) = (Window::new(files, file), 0, Vec::new());
        loop {
            let size = peek_size(window.at(position, HEADER_SIZE).await.ok()?).ok()?;
            let size = size.filter(|&size| size <= LONGEST_BATCH)?;
            let batch = Batch::parse(window.at(position, size).await.ok()?).ok()?;
            if !batch.is_control() && batch.verify_crc().is_ok() {
                for record in batch.records(&mut scratch, limits).ok()? {
                    self.add(record.ok()?.value.unwrap_or_default(), limits);
                }
            }
            position += size as u64;
        }
    }

    fn add(&mut self, value: &[u8], limits: &Limits) -> Option<()> {
        if Frame::open(value).ok()?.type_id != TOPIC_RECORD || self.0.len() >= NAMED_TOPICS {
            return None;
        }
        let record = (InternalTopic::ClusterMetadata.row()).read(None, Some(value), limits);
        let (_, fields) = record.ok()?.value?;
        if let (Value::Uuid(id), Value::String(name)) =
            (fields.get("topicId")?, fields.get("name")?)
            && name.as_bytes().len() <= TOPIC_NAME_BYTES
        {
            self.0.insert(*id, name.to_string_lossy().into());
        }
        Some(())
    }

    fn get(&self, id: Uuid) -> Option<&str> {
        self.0.get(&id).map(String::as_str)
    }

    /// Each id as text, with its name.
    pub fn all(&self) -> impl Iterator<Item = (String, String)> {
        (self.0.iter()).map(|(id, name)| (id.to_string(), name.clone()))
    }

    /// Adds the name of each topic id among a record's fields. No other uuid is a topic's.
    pub fn collect(&self, value: &Value, names: &mut BTreeMap<String, String>) {
        match value {
            _ if self.0.is_empty() => {}
            Value::Uuid(id) => names.extend(self.get(*id).map(|it| (id.to_string(), it.into()))),
            Value::Array(elements) => elements.iter().for_each(|it| self.collect(it, names)),
            Value::Struct { fields, .. } => fields.iter().for_each(|it| self.collect(&it.1, names)),
            _ => {}
        }
    }

    /// The name that goes with the id in a partition's `partition.metadata`.
    pub fn of(&self, summary: &Summary) -> Option<&str> {
        self.get(summary.topic_id.as_ref()?.parse().ok()?)
    }

    /// Names the topic of a partition whose directory does not.
    pub fn complete(&self, summary: &mut Summary) {
        if let Some(name) = self.of(summary).filter(|_| summary.topic.is_none()) {
            summary.assumptions.push(format!(
                "The topic is {}, which the KRaft metadata gives for the id in partition.metadata.",
                quoted(name)
            ));
            summary.topic = Some(name.into());
        }
    }
}

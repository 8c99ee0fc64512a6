//! Fetching, and choosing which of the fetched records the application gets.

use super::{Consumer, Interruption, Polled};
use crate::{
    broker::{NodeId, TopicPartition, by_topic},
    client::requests::{REQUEST_TIMEOUT_MS, int32},
    report::Record,
    scenario::plan::Isolation,
};
use kafka_xray_codec::{
    ErrorCode, Limits,
    isolation::{BatchKind, ReadCommitted},
    messages::{
        FetchRequest,
        fetch_request::{FetchPartition, FetchTopic},
        fetch_response::PartitionData,
    },
    records::Batches,
};

pub(super) struct Fetched {
    pub partition: TopicPartition,
    pub records: Vec<Record>,
    /// Past the last batch, even if that was a marker or was aborted.
    pub next_offset: i64,
    pub is_caught_up: bool,
}

impl Consumer {
    /// Asks the leaders one after another, so they share the wait.
    pub(super) async fn fetch_all(&self, max_wait_ms: u32) -> Polled<Vec<Fetched>> {
        let metadata = self.host.metadata(REQUEST_TIMEOUT_MS).await?;
        let led_by = |broker: NodeId| {
            let mut positions: Vec<_> = self.session().positions.clone().into_iter().collect();
            positions.retain(|(partition, _)| metadata.leaders.get(partition) == Some(&broker));
            (!positions.is_empty()).then_some((broker, positions))
        };
        let leaders: Vec<_> = metadata
            .brokers
            .iter()
            .copied()
            .filter_map(led_by)
            .collect();
        if leaders.is_empty() {
            self.host
                .sleep_until(self.host.now() + i64::from(max_wait_ms))
                .await;
        }
        let mut fetched = Vec::new();
        for (leader, positions) in &leaders {
            let request = self.fetch_request(positions, max_wait_ms / leaders.len() as u32);
            for topic in self
                .host
                .ask(*leader, REQUEST_TIMEOUT_MS, request)
                .await?
                .responses
            {
                for data in topic.partitions {
                    let partition = TopicPartition::named(&topic.topic, data.partition_index);
                    fetched.push(self.unpack(partition, data)?);
                }
            }
        }
        Ok(fetched)
    }

    fn fetch_request(&self, positions: &[(TopicPartition, i64)], max_wait_ms: u32) -> FetchRequest {
        let partitions = positions.iter().map(|(partition, position)| {
            let entry = FetchPartition {
                partition: partition.partition,
                fetch_offset: *position,
                partition_max_bytes: int32(self.config.max_fetch_bytes()),
                ..Default::default()
            };
            (partition, entry)
        });
        let topics = by_topic(partitions, |topic, partitions| FetchTopic {
            topic,
            partitions,
            ..Default::default()
        });
        FetchRequest {
            max_wait_ms: int32(max_wait_ms),
            min_bytes: 1,
            isolation_level: (self.config.isolation() == Isolation::ReadCommitted).into(),
            topics,
            ..Default::default()
        }
    }

    fn unpack(&self, partition: TopicPartition, data: PartitionData) -> Polled<Fetched> {
        match data.error_code {
            ErrorCode::NONE => {}
            code if code.is_retriable() => return Err(Interruption::Retry),
            code => return Err(Interruption::Fatal(code.into())),
        }
        let aborted = data.aborted_transactions.iter().flatten();
        let aborted = aborted.map(|aborted| (aborted.producer_id, aborted.first_offset));
        let (mut filter, end) = match self.config.isolation() {
            Isolation::ReadCommitted => (ReadCommitted::new(aborted), data.last_stable_offset),
            Isolation::ReadUncommitted => (ReadCommitted::default(), data.high_watermark),
        };
        let position = self
            .session()
            .positions
            .get(&partition)
            .copied()
            .unwrap_or(0);
        let (mut records, mut next_offset) = (Vec::new(), position);
        for batch in Batches::new(&data.records.unwrap_or_default()) {
            let batch = batch?;
            batch.verify_crc()?;
            next_offset = batch.next_offset();
            if filter.delivers(
                BatchKind::of(&batch)?,
                batch.producer_id(),
                batch.last_offset(),
            ) {
                for record in batch.records(&mut Vec::new(), &Limits::default())? {
                    records.push(Record::of(&record?));
                }
            }
        }
        records.retain(|record| record.offset >= position);
        Ok(Fetched {
            partition,
            records,
            next_offset,
            is_caught_up: next_offset >= end,
        })
    }
}

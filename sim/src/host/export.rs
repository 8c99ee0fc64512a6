//! The cluster's partitions as the log directory of one Kafka broker.

use super::Host;
use crate::broker::{PartitionLog, TopicPartition};

impl Host {
    /// Gives each file's path and bytes. A segment comes batch by batch, so that it is never copied whole.
    pub fn export<E>(&self, mut append: impl FnMut(&str, &[u8]) -> Result<(), E>) -> Result<(), E> {
        let logs = self.logs();
        for (name, (_, log)) in &logs {
            let base = log
                .batches()
                .next()
                .map_or(log.start_offset(), |batch| batch.base_offset);
            let segment = format!("{name}/{base:020}.log");
            append(&segment, &[])?;
            log.batches()
                .try_for_each(|batch| append(&segment, &batch.bytes))?;
            let aborted = log.transaction_index();
            if !aborted.is_empty() {
                append(&format!("{name}/{base:020}.txnindex"), &aborted)?;
            }
            let epochs = log
                .leader_epochs()
                .iter()
                .map(|(epoch, start)| format!("{epoch} {start}\n"));
            append(
                &format!("{name}/leader-epoch-checkpoint"),
                &checkpoint(epochs),
            )?;
            let metadata = format!("version: 0\ntopic_id: {}", log.topic_id);
            append(&format!("{name}/partition.metadata"), metadata.as_bytes())?;
        }
        let offsets = |offset_of: fn(&PartitionLog) -> i64| {
            checkpoint(
                logs.iter()
                    .map(|(TopicPartition { topic, partition }, (_, log))| {
                        format!("{topic} {partition} {}\n", offset_of(log))
                    }),
            )
        };
        append(
            "replication-offset-checkpoint",
            &offsets(PartitionLog::high_watermark),
        )?;
        append(
            "log-start-offset-checkpoint",
            &offsets(PartitionLog::start_offset),
        )
    }
}

/// A checkpoint file is a version, a count, and then that many lines.
fn checkpoint(lines: impl ExactSizeIterator<Item = String>) -> Vec<u8> {
    format!("0\n{}\n{}", lines.len(), lines.collect::<String>()).into_bytes()
}

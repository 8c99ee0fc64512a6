//! A range of the log in as much detail as a picture can show.

use crate::{
    Count, Files, Filter, Partition, Status, StatusCounts, Transaction, blocks::Block,
    partition::Visited, report::reports,
};
use std::ops::ControlFlow::Continue;

/// A range with more is shown as buckets.
const BATCHES: usize = 1500;
const BLOCKS_READ: usize = 24;
const BUCKETS: u64 = 400;
const TRANSACTIONS: usize = 1500;

reports! {
    /// A batch, and what became of its records.
    pub struct BatchInfo {
        /// The number of its segment in the summary.
        pub segment: u32,
        /// Where it starts in that segment.
        pub position: Count,
        /// Its length in bytes.
        pub size: u32,
        /// Its first offset.
        pub base_offset: i64,
        /// Its last offset.
        pub last_offset: i64,
        /// Its records, which compaction can make fewer than its offsets.
        pub records: u32,
        /// Its producer, or -1.
        pub producer_id: i64,
        /// That producer's epoch, or -1.
        pub producer_epoch: i16,
        /// Its largest timestamp, or -1.
        pub timestamp: i64,
        /// `none`, `gzip`, `snappy`, `lz4` or `zstd`.
        pub compression: String,
        /// What became of its records.
        pub status: Status,
        /// For a transaction marker, the outcome that it gives.
        pub marker: Option<Status>,
    }

    /// Neighbouring batches, counted together.
    pub struct Bucket {
        /// The first offset of the first.
        pub first_offset: i64,
        /// The last offset of the last.
        pub last_offset: i64,
        /// Their records.
        pub records: StatusCounts,
    }

    /// A range of offsets, for drawing.
    #[derive(Default)]
    pub struct Overview {
        /// Each batch in the range, if there are at most 1,500. Otherwise it is empty.
        pub batches: Vec<BatchInfo>,
        /// About 400 buckets, if there are more batches than that. Otherwise it is empty.
        pub buckets: Vec<Bucket>,
        /// Up to 1,500 of the transactions in the range; beside buckets, only the open ones.
        pub transactions: Vec<Transaction>,
    }
}

impl Partition {
    /// Describes the offsets `first..=last`, reading only a few blocks however wide they are.
    pub async fn overview<F: Files>(
        &self,
        files: &F,
        first: i64,
        last: i64,
    ) -> Result<Overview, F::Error> {
        let blocks = self.scanned.blocks.between(first, last);
        let mut buckets = Buckets {
            list: Vec::new(),
            width: last.abs_diff(first) / BUCKETS,
        };
        let mut batches = Vec::new();
        if blocks.len() > BLOCKS_READ {
            blocks.iter().for_each(|block| buckets.add_block(block));
        } else {
            let mut add = |batch: Visited| {
                let head = &batch.head;
                if head.last_offset >= first && head.base_offset <= last {
                    buckets.at(
                        head.base_offset,
                        head.last_offset,
                        batch.status,
                        head.count.into(),
                    );
                    if batches.len() <= BATCHES {
                        batches.push(describe(&batch));
                    }
                }
                Ok(Continue(()))
            };
            for block in blocks {
                let _ = self.visit_block(files, block, &mut add).await?;
            }
        }
        let filter = Filter {
            from_offset: Some(first),
            to_offset: Some(last),
            ..Filter::default()
        };
        Ok(if blocks.len() > BLOCKS_READ || batches.len() > BATCHES {
            let open = self
                .scanned
                .open
                .iter()
                .take_while(|it| it.first_offset <= last);
            let transactions = open.take(TRANSACTIONS).cloned().collect();
            Overview {
                buckets: buckets.list,
                transactions,
                batches: Vec::new(),
            }
        } else {
            let transactions = self.transactions(&filter).take(TRANSACTIONS).collect();
            Overview {
                batches,
                transactions,
                buckets: Vec::new(),
            }
        })
    }
}

struct Buckets {
    list: Vec<Bucket>,
    width: u64,
}

impl Buckets {
    fn add_block(&mut self, block: &Block) {
        for status in Status::ALL {
            self.at(
                block.first_offset,
                block.last_offset,
                status,
                block.count(status),
            );
        }
    }

    fn at(&mut self, first_offset: i64, last_offset: i64, status: Status, records: u64) {
        let is_full = |it: &Bucket| {
            first_offset > it.last_offset && first_offset.abs_diff(it.first_offset) > self.width
        };
        if self.list.last().is_none_or(is_full) {
            self.list.push(Bucket {
                first_offset,
                last_offset,
                records: StatusCounts::default(),
            });
        }
        if let Some(bucket) = self.list.last_mut() {
            bucket.last_offset = last_offset;
            bucket.records.add(status, records);
        }
    }
}

fn describe(
    Visited {
        head,
        status,
        segment,
        ..
    }: &Visited,
) -> BatchInfo {
    BatchInfo {
        segment: *segment as u32,
        position: Count(head.position),
        size: head.size,
        base_offset: head.base_offset,
        last_offset: head.last_offset,
        records: head.count,
        producer_id: head.producer_id,
        producer_epoch: head.producer_epoch,
        timestamp: head.timestamp,
        compression: head.compression.name().into(),
        status: *status,
        marker: head.marker(),
    }
}

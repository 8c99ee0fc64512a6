//! Reads Apache Kafka partition directories: transactions, the last stable offset and isolation views.

mod tracker;

pub use tracker::{EndedTransaction, TransactionTracker, aborted_in_fetch};

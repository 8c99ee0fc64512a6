//! Reads Apache Kafka partition directories: transactions, the last stable offset and isolation views.

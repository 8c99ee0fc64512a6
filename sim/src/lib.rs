//! A deterministic simulator of Apache Kafka transactions that speaks the real protocol.

#[doc(hidden)]
pub mod broker;

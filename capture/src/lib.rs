//! Turns packet captures into paired Apache Kafka requests and responses.

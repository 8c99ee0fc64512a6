//! Exports for isolation.

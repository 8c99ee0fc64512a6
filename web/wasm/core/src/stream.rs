//! Exports for stream.

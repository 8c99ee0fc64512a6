//! Exports for batches.

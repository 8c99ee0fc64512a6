//! Compression of record batches.

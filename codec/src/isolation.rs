//! What a `read_committed` consumer keeps of a fetch.

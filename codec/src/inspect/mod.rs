//! Makes sense of pasted bytes.

//! Frames from a byte stream, with responses paired to requests.

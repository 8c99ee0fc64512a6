//! The transaction coordinator's states.

//! Exports for inspect.

//! Exports for transaction.

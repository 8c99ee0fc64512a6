//! Record batches: the contents of a log segment, a Produce request or a Fetch response.
//!
//! Reading borrows from the input and has three steps, so that a caller pays only for those it
//! needs and a damaged batch can still be looked at: [`Batches`] finds each batch by its length,
//! [`Batch::verify_crc`] checks it, and [`Batch::records`] opens it. All three formats (magic 0, 1
//! and 2) can be read. [`BatchBuilder`] writes magic 2.
//!
//! ```
//! use kafka_xray_codec::Limits;
//! use kafka_xray_codec::records::{BatchBuilder, BatchOptions, Batches, End, NewRecord};
//!
//! let mut builder = BatchBuilder::new(BatchOptions { base_offset: 40, ..Default::default() });
//! builder.push(NewRecord { value: Some(b"paid"), ..Default::default() })?;
//! let segment = builder.finish()?;
//!
//! let mut scratch = Vec::new(); // Holds a compressed batch's records. Reuse it.
//! let mut batches = Batches::new(&segment);
//! for batch in &mut batches {
//!     let batch = batch?;
//!     batch.verify_crc()?;
//!     for record in batch.records(&mut scratch, &Limits::DEFAULT)? {
//!         let record = record?;
//!         assert_eq!((record.offset, record.value), (40, Some(&b"paid"[..])));
//!     }
//! }
//! assert_eq!(batches.end(), Some(End::Complete));
//! # Ok::<(), kafka_xray_codec::Error>(())
//! ```

mod batch;
mod batches;
mod builder;
mod control;
mod fields;
pub(crate) mod layout;
mod legacy;
mod record;
mod record_iter;
mod rewrite;

pub use crate::compression::Compression;
pub use batch::{Batch, TimestampType};
pub use batches::{Batches, End, peek_size};
pub use builder::{BatchBuilder, BatchOptions, NewRecord};
pub use control::{Control, ControlType, Marker};
#[doc(hidden)]
pub use control::{control_key, marker_value};
#[doc(hidden)]
pub use fields::{Field, FieldValue};
pub use layout::{HEADER_SIZE, SIZE_PREFIX};
pub use record::{Header, Headers, Record};
pub use record_iter::Records;
pub use rewrite::{set_base_offset, set_log_append_time, set_partition_leader_epoch};

use crate::{Error, ErrorKind};
use alloc::string::String;

#[cold]
fn malformed(message: impl Into<String>, position: usize) -> Error {
    Error::new(ErrorKind::Malformed, message).at(position)
}

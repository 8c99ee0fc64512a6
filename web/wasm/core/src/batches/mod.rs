//! Record batches cross the boundary as flat tables of numbers, never as objects.
//!
//! JavaScript copies its input to the staging area, makes one call, and reads the answer straight
//! from memory. `web/package/src/batches/layout.ts` is the other half of each table's layout.

mod decode;
mod encode;

use kafka_xray_codec::{Error, ErrorKind, Result};
use kafka_xray_wasm_support::Thrown;
use std::cell::Cell;
use wasm_bindgen::prelude::*;

// A batch's flags.
const TRANSACTIONAL: i32 = 1;
const CONTROL: i32 = 2;
const DELETE_HORIZON: i32 = 4;
const DECOMPRESSED: i32 = 8;

/// Memory that is kept between calls, so that a steady caller allocates nothing here.
#[derive(Default)]
struct Workspace {
    staging: Vec<u8>,
    index: decode::Index,
    encoded: Vec<u8>,
    /// Addresses, lengths and counts for JavaScript to read after a call.
    answer: [u32; 11],
}

thread_local!(static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) });

fn with_workspace(work: impl FnOnce(&mut Workspace) -> Result<u32>) -> Result<u32, Thrown> {
    let mut workspace = WORKSPACE.take().unwrap_or_default();
    let outcome = work(&mut workspace);
    WORKSPACE.set(Some(workspace));
    Ok(outcome?)
}

/// Makes the staging area at least `length` bytes long, and gives its address.
#[wasm_bindgen]
pub fn batch_staging(length: usize) -> Result<u32, Thrown> {
    with_workspace(|Workspace { staging, .. }| {
        if staging.len() < length {
            *staging = Vec::new();
            staging.try_reserve_exact(length).map_err(out_of_memory)?;
            staging.resize(length, 0);
        }
        Ok(address(staging))
    })
}

/// Frees what an unusually large batch made the workspace grow to.
#[wasm_bindgen]
pub fn release_batch_workspace() {
    WORKSPACE.take();
}

fn address<T>(items: &[T]) -> u32 {
    items.as_ptr() as u32
}

fn out_of_memory<E>(_: E) -> Error {
    let message = "the batch does not fit in WebAssembly's memory";
    Error::new(ErrorKind::LimitExceeded, message)
}

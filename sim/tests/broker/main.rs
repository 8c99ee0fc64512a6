//! What a single real broker at rest cannot show: several nodes, requests in flight, and limits.
#![allow(clippy::unwrap_used)]

mod connections;
mod groups;
mod markers;
mod patterns;
mod rig;
mod verification;

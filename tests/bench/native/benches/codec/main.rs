//! The codec against three other crates. Every side is checked to give the same result first.

mod batches;
mod messages;

use criterion::{Criterion, criterion_group, criterion_main};
use std::time::Duration;

fn brief() -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(600))
        .sample_size(30)
        .nresamples(2000)
}

criterion_group! { name = benches; config = brief(); targets = batches::run, messages::run }
criterion_main!(benches);

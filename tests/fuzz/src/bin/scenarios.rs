//! Input: a scenario file. Most mutations keep it valid JSON, so that it gets to run.
#![no_main]

use fastrand::Rng;
use kafka_xray_sim::{Scenario, lesson_names, lesson_source};
use serde_json::Value;
use std::sync::LazyLock;

const EDGES: [i64; 14] = [
    -1,
    0,
    1,
    2,
    3,
    16,
    100,
    1_000,
    60_000,
    i16::MAX as i64,
    i32::MIN as i64,
    i32::MAX as i64,
    u32::MAX as i64,
    i64::MAX,
];

/// Every member of every object in the lessons, to graft onto other scenarios.
static MEMBERS: LazyLock<Vec<(String, Value)>> = LazyLock::new(|| {
    let mut members = Vec::new();
    for name in lesson_names() {
        let mut lesson = serde_json::from_str(lesson_source(name).unwrap()).unwrap();
        visit(&mut lesson, "", &mut |key, value| {
            members.push((key.into(), value.clone()));
        });
    }
    members
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = Scenario::from_json(&String::from_utf8_lossy(data)).and_then(|it| it.run());
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    match mutated(&data[..size], &mut Rng::with_seed(seed.into())) {
        Some(text) if text.len() <= max => {
            data[..text.len()].copy_from_slice(&text);
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max),
    }
});

fn mutated(text: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut root: Value = serde_json::from_slice(text)
        .ok()
        .filter(|_| rng.u8(..10) > 0)?;
    let mut count = 0usize;
    visit(&mut root, "", &mut |_, _| count += 1);
    let mut left = rng.usize(..count);
    visit(&mut root, "", &mut |key, value| {
        if left == 0 {
            mutate(key, value, rng);
        }
        left = left.wrapping_sub(1);
    });
    serde_json::to_vec(&root).ok()
}

fn mutate(key: &str, value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(_) => *value = EDGES[rng.usize(..EDGES.len())].into(),
        Value::Array(items) if !items.is_empty() && rng.bool() => {
            let item = items.remove(rng.usize(..items.len()));
            for _ in 0..rng.u8(..3) {
                items.insert(rng.usize(..=items.len()), item.clone());
            }
        }
        Value::Object(members) if rng.bool() => {
            let (key, value) = MEMBERS[rng.usize(..MEMBERS.len())].clone();
            members.insert(key, value);
        }
        _ => {
            let alike: Vec<_> = MEMBERS.iter().filter(|it| it.0 == key).collect();
            *value = rng.choice(alike).map_or(Value::Null, |it| it.1.clone());
        }
    }
}

/// An array's elements go by the array's key, followed by `[]`.
fn visit(value: &mut Value, key: &str, each: &mut impl FnMut(&str, &mut Value)) {
    each(key, value);
    match value {
        Value::Array(items) => {
            let key = format!("{key}[]");
            items.iter_mut().for_each(|it| visit(it, &key, each));
        }
        Value::Object(members) => members
            .iter_mut()
            .for_each(|(key, it)| visit(it, key, each)),
        _ => {}
    }
}

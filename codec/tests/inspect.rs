//! Mutation tests with overflow checks on, which the WebAssembly build that Node tests does not have.
#![allow(clippy::unwrap_used)]

use kafka_xray_codec::{
    Limits,
    inspect::{Hint, Kind, Paste, Source, Span, rank},
};
use std::{fs, ops::Range, path::PathBuf};

const LIMITS: Limits = Limits::DEFAULT;

fn fixture(path: &str) -> Vec<u8> {
    let fixtures = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures");
    fs::read(fixtures.join(path)).unwrap()
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn mutate(&mut self, original: &[u8], marks: &[&[u8]]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        for _ in 0..=self.below(3) {
            let mark = marks[self.below(marks.len())];
            let at = self.below(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + mark.len()), mark.iter().copied());
        }
        if self.below(3) == 0 {
            bytes.truncate(self.below(bytes.len()));
        }
        bytes
    }
}

fn assert_covered(spans: &[Span], range: Range<u32>, buffer: &[u8]) {
    let mut position = range.start;
    for span in spans {
        assert_eq!(span.start, position, "{span:?}");
        position = span.end;
        let inner = span.start + span.prefix.map_or(0, |prefix| prefix.size)..span.end;
        if let Some(parts) = span.parts {
            let children = parts.read(&Source::new(buffer, &[], &LIMITS), 0..usize::MAX);
            match &children.decompressed {
                Some(own) => assert_covered(&children.spans, 0..own.len() as u32, own),
                None => assert_covered(&children.spans, inner, buffer),
            }
        } else if !span.inline.is_empty() {
            assert_covered(&span.inline, inner, buffer);
        }
    }
    assert_eq!(position, range.end, "{:?}", spans.last());
}

#[test]
fn mutated_text_never_panics() {
    let printed: serde_json::Value =
        serde_json::from_slice(&fixture("paste/printed.json")).unwrap();
    let marks = [
        "\n",
        "\n*\n",
        " ",
        "\\",
        "\"",
        "'",
        "[",
        "|",
        "...",
        "é",
        "=",
        "\nffffffffffffffff\n",
    ];
    let mut limits = LIMITS;
    limits.max_frame_bytes = 1 << 16;
    let mut random = Random(1);
    let mut read = 0;
    for text in printed["printed"].as_object().unwrap().values() {
        let text = text.as_str().unwrap().as_bytes();
        for _ in 0..15 {
            let text = random.mutate(&text[..text.len().min(300)], &marks.map(str::as_bytes));
            read += usize::from(Paste::parse(&text, &limits).is_ok());
        }
    }
    assert!(read > 0);
}

#[test]
fn the_spans_of_mutated_bytes_cover_them() {
    let fetch = Hint {
        kind: Some(Kind::Response),
        name: Some("Fetch"),
        version: Some(12),
    };
    let batches = Hint {
        kind: Some(Kind::Batches),
        ..Hint::default()
    };
    let marks: [&[u8]; 6] = [&[0], &[1], &[2], &[0x7f, 0xff], &[0x80], &[0xff; 4]];
    let mut random = Random(2);
    for (path, stated) in [
        ("fetch-response-v12.bin", fetch),
        ("transaction-state.log", batches),
    ] {
        let original = fixture(&format!("transaction/{path}"));
        for _ in 0..80 {
            let bytes = random.mutate(&original, &marks);
            let reading = rank(&Paste::binary(&bytes), stated, &LIMITS)
                .unwrap()
                .remove(0);
            let top = reading
                .parts
                .read(&Source::new(&bytes, &[], &LIMITS), 0..usize::MAX);
            assert_covered(&top.spans, 0..bytes.len() as u32, &bytes);
        }
    }
}

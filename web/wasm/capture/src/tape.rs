//! Frames as a flat list of numbers and one block of text, which `capture/tape.ts` reads back.
//!
//! Building each frame's object through serde would take most of a large capture's time.

use kafka_xray_capture::{Event, Frame, Notice, Problem};
use kafka_xray_codec::stream::Direction;
use serde::Serialize;

/// Stands for null, and in place of a frame's number for a notice.
const NONE: f64 = f64::NAN;

/// What is rare enough to go through serde.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Rare {
    Notice(Notice),
    Problem(Problem),
}

#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) numbers: Vec<f64>,
    pub(crate) text: String,
    pub(crate) rare: Vec<Rare>,
    /// The frames, end to end.
    pub(crate) bytes: Vec<u8>,
    /// The connections whose addresses are already on this tape.
    introduced: Vec<u32>,
}

impl Tape {
    pub(crate) fn clear(&mut self) {
        self.numbers.clear();
        self.text.clear();
        self.rare.clear();
        self.bytes.clear();
        self.introduced.clear();
    }

    pub(crate) fn write(&mut self, event: Event, with_bytes: bool) {
        match event {
            Event::Frame(frame) => self.frame(*frame, with_bytes),
            Event::Notice(notice) => {
                self.numbers.push(NONE);
                self.rare.push(Rare::Notice(notice));
            }
            _ => {}
        }
    }

    fn frame(&mut self, frame: Frame, with_bytes: bool) {
        self.numbers
            .extend([frame.number, frame.connection].map(f64::from));
        if !self.introduced.contains(&frame.connection) {
            self.introduced.push(frame.connection);
            self.string(&frame.client.to_string());
            self.string(&frame.server.to_string());
        }
        self.numbers.extend([
            optional(frame.api_key),
            frame.packet.into(),
            frame.time,
            frame.elapsed_ms,
            (frame.direction == Direction::Request).into(),
            optional(frame.api_version),
            optional(frame.correlation_id),
            frame.sasl_token.into(),
            frame.expects_response.into(),
            optional(frame.request),
            optional(frame.latency_ms),
            optional(frame.retry_of),
        ]);
        self.strings(frame.client_id.as_slice());
        self.strings(&frame.error_codes);
        self.strings(&frame.transactional_ids);
        self.numbers.push(frame.steps.len() as f64);
        for step in &frame.steps {
            self.numbers.push(step.story.into());
            self.strings(&step.inferred_states);
        }
        self.string(&frame.summary);
        self.numbers.push(frame.error.is_some().into());
        self.rare.extend(frame.error.map(Rare::Problem));
        let bytes: &[u8] = if with_bytes { &frame.bytes } else { &[] };
        self.numbers.push(bytes.len() as f64);
        self.bytes.extend_from_slice(bytes);
    }

    fn strings(&mut self, strings: &[impl AsRef<str>]) {
        self.numbers.push(strings.len() as f64);
        strings
            .iter()
            .for_each(|string| self.string(string.as_ref()));
    }

    fn string(&mut self, string: &str) {
        let length = if string.is_ascii() {
            string.len()
        } else {
            string.encode_utf16().count()
        };
        self.numbers.push(length as f64);
        self.text.push_str(string);
    }
}

fn optional(number: Option<impl Into<f64>>) -> f64 {
    number.map_or(NONE, Into::into)
}

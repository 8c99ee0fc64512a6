//! WebAssembly exports of the `capture` module: conversions only.

use js_sys::{Array, Uint8Array};
use kafka_xray_capture::{Capture, Event, PcapWriter, SentFrame};
use kafka_xray_codec::stream::Direction;
use kafka_xray_wasm_support::{Thrown, to_js};
use wasm_bindgen::prelude::*;

/// One call hands over at most about this much, however much a gzipped chunk holds.
const BATCH_EVENTS: usize = 256;
const BATCH_BYTES: usize = 1 << 20;

/// Reads one capture file.
#[wasm_bindgen]
#[derive(Default)]
pub struct CaptureReader(Capture);

#[wasm_bindgen]
impl CaptureReader {
    /// A reader that has seen no bytes.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives it the next bytes.
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.push(bytes);
    }

    /// Tells it that there are no more.
    pub fn end(&mut self) {
        self.0.end();
    }

    /// Whether more input is of no use.
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    /// `[events, bytes, ends]`: the next events, their frames end to end, and where each event's end.
    pub fn take(&mut self) -> Result<Array, Thrown> {
        let (mut events, mut ends, mut size) = (Vec::new(), Vec::new(), 0);
        while events.len() < BATCH_EVENTS
            && size < BATCH_BYTES
            && let Some(event) = self.0.next_event()
        {
            size += bytes_of(&event).len();
            ends.push(size as u32);
            events.push(event);
        }
        let bytes = Uint8Array::new_with_length(size as u32);
        if let [only] = &events[..] {
            bytes.copy_from(bytes_of(only));
        } else {
            bytes.copy_from(&events.iter().map(bytes_of).collect::<Vec<_>>().concat());
        }
        Ok(Array::of3(
            &to_js(&events)?,
            &bytes,
            &js_sys::Uint32Array::from(&ends[..]),
        ))
    }

    /// Drops the events that are ready, for a caller that wants only the report.
    pub fn discard(&mut self) {
        while self.0.next_event().is_some() {}
    }

    /// The report. The reader is spent afterwards.
    pub fn finish(&mut self) -> Result<JsValue, Thrown> {
        to_js(&std::mem::take(&mut self.0).finish())
    }
}

fn bytes_of(event: &Event) -> &[u8] {
    match event {
        Event::Frame(frame) => &frame.bytes,
        _ => &[],
    }
}

/// Writes one pcap file.
#[wasm_bindgen]
#[derive(Default)]
pub struct CaptureWriter(PcapWriter);

#[wasm_bindgen]
impl CaptureWriter {
    /// A file with no packets.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends a frame.
    pub fn push(
        &mut self,
        time: f64,
        client: &str,
        server: &str,
        connection: &str,
        is_request: bool,
        frame: &[u8],
    ) -> Result<(), Thrown> {
        let direction = if is_request {
            Direction::Request
        } else {
            Direction::Response
        };
        Ok(self.0.push(&SentFrame {
            time,
            client,
            server,
            connection,
            direction,
            frame,
        })?)
    }

    /// The whole file. The writer is spent afterwards.
    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0).finish()
    }
}

/// The states of a group member.
#[wasm_bindgen]
pub fn member_machine() -> Result<JsValue, Thrown> {
    to_js(&kafka_xray_capture::member_machine())
}

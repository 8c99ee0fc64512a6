//! The frame splitter.

use js_sys::{Array, Uint8Array};
use kafka_xray_codec::Limits;
use kafka_xray_codec::stream::{Conversation, Direction, Exchange, FrameKind};
use kafka_xray_wasm_support::Thrown;
use wasm_bindgen::prelude::*;

/// Both directions of one connection.
#[wasm_bindgen]
pub struct Splitter(Conversation);

#[wasm_bindgen]
impl Splitter {
    /// A connection that has carried nothing.
    #[wasm_bindgen(constructor)]
    pub fn new(max_frame_bytes: usize, max_elements: usize) -> Self {
        let mut limits = Limits::DEFAULT;
        (limits.max_frame_bytes, limits.max_elements) = (max_frame_bytes, max_elements);
        Self(Conversation::with_limits(&limits))
    }

    /// Adds bytes to one direction.
    pub fn push(&mut self, is_request: bool, bytes: &[u8]) {
        self.0.push(direction(is_request), bytes);
    }

    /// `[bytes, isSaslToken, exchange?]`, or nothing until more is pushed.
    pub fn next_frame(&mut self, is_request: bool) -> Result<Option<Array>, Thrown> {
        Ok(self.0.next_frame(direction(is_request))?.map(|frame| {
            let exchange = match frame.kind {
                FrameKind::Message(exchange) => describe(exchange),
                _ => JsValue::UNDEFINED,
            };
            let is_token = frame.kind == FrameKind::SaslToken;
            Array::of3(
                &Uint8Array::from(&frame.bytes[..]),
                &is_token.into(),
                &exchange,
            )
        }))
    }

    /// Bytes of one direction that are in no frame yet.
    pub fn buffered(&self, is_request: bool) -> usize {
        self.0.buffered(direction(is_request))
    }

    /// The exchanges that await a response.
    pub fn unanswered(&self) -> Array {
        self.0.unanswered().into_iter().map(describe).collect()
    }
}

fn direction(is_request: bool) -> Direction {
    if is_request {
        Direction::Request
    } else {
        Direction::Response
    }
}

/// `[apiKey, apiVersion, correlationId, expectsResponse]`
fn describe(exchange: Exchange) -> JsValue {
    let Exchange {
        api_key,
        api_version,
        correlation_id,
        expects_response,
        ..
    } = exchange;
    Array::of4(
        &api_key.0.into(),
        &api_version.into(),
        &correlation_id.into(),
        &expects_response.into(),
    )
    .into()
}

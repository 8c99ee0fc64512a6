//! The connections of a proxy. Each has an instance of the module to itself, as a served cluster has.

use crate::memory::{self, Growth};
use kafka_xray_sim::{
    host::relay::{self, Output},
    report::Direction,
};
use kafka_xray_wasm_support::{Thrown, to_js};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const OUTPUTS: &str = "import type { RelayOutputs } from '../broker/outputs.js';";

#[wasm_bindgen]
extern "C" {
    /// Acts on the relay's outputs. It must not call the relay.
    #[wasm_bindgen(typescript_type = "RelayOutputs")]
    pub type RelayOutputs;

    #[wasm_bindgen(method)]
    fn send(this: &RelayOutputs, connection: f64, is_request: bool, frame: &[u8]) -> bool;
    #[wasm_bindgen(method)]
    fn show(this: &RelayOutputs, connection: f64, broker: i32, is_request: bool, frame: &[u8]);
    #[wasm_bindgen(method)]
    fn pause(this: &RelayOutputs, connection: f64, is_client: bool, is_paused: bool);
    #[wasm_bindgen(method)]
    fn close(this: &RelayOutputs, connection: f64, by_client: bool);
    #[wasm_bindgen(method)]
    fn listen(this: &RelayOutputs, host: &str, port: u16);
    #[wasm_bindgen(method)]
    fn strike(this: &RelayOutputs, fault: u32);
    #[wasm_bindgen(method)]
    fn notice(this: &RelayOutputs, connection: f64, text: &str);
}

/// Follow each change with `run`.
#[wasm_bindgen]
pub struct Relay {
    relay: relay::Relay,
    growth: Growth,
}

#[wasm_bindgen]
#[allow(missing_docs, reason = "the methods are those of the Rust relay")]
impl Relay {
    #[wasm_bindgen(constructor)]
    #[allow(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        Self {
            relay: relay::Relay::new(memory::used),
            growth: Growth::default(),
        }
    }

    pub fn set_time(&mut self, now: f64) {
        self.relay.set_time(now as i64);
    }

    /// Acts on all that the changes so far have led to. Gives the time to run again, if any.
    pub fn run(&mut self, outputs: &RelayOutputs) -> Option<f64> {
        while let Some((connection, output)) = self.relay.poll() {
            let id = connection as f64;
            match output {
                Output::Send(direction, frame) => {
                    if !outputs.send(id, is_request(direction), &frame) {
                        self.relay.set_congested(connection, direction, true);
                    }
                }
                Output::Show(broker, direction, frame) => {
                    outputs.show(id, broker, is_request(direction), &frame);
                }
                Output::Pause(direction, is_paused) => {
                    outputs.pause(id, is_request(direction), is_paused)
                }
                Output::Close(direction) => outputs.close(id, is_request(direction)),
                Output::Listen((host, port)) => outputs.listen(&host, port),
                Output::Strike(fault) => outputs.strike(fault),
                Output::Notice(text) => outputs.notice(id, &text),
            }
        }
        self.growth.keep_ahead();
        self.relay.next_deadline().map(|due| due as f64)
    }

    pub fn open(&mut self, connection: f64, host: String, port: u16) {
        self.relay.open(connection as u64, (host, port));
    }

    pub fn receive(&mut self, connection: f64, is_request: bool, bytes: &[u8]) {
        (self.relay).receive(connection as u64, direction(is_request), bytes);
    }

    pub fn drained(&mut self, connection: f64, is_request: bool) {
        (self.relay).set_congested(connection as u64, direction(is_request), false);
    }

    pub fn disconnect(&mut self, connection: f64, is_client: bool) {
        (self.relay).disconnect(connection as u64, direction(is_client));
    }

    pub fn listening(&mut self, host: String, port: u16, local_port: Option<u16>) {
        self.relay.listening((host, port), local_port);
    }

    pub fn brokers(&self) -> Result<JsValue, Thrown> {
        to_js(&self.relay.brokers())
    }

    pub fn inject(&mut self, fault: &str) -> Result<u32, Thrown> {
        Ok(self.relay.inject(fault)?)
    }

    pub fn remove_fault(&mut self, fault: u32) {
        self.relay.remove_fault(fault);
    }
}

fn is_request(direction: Direction) -> bool {
    direction == Direction::Request
}

fn direction(is_request: bool) -> Direction {
    if is_request {
        Direction::Request
    } else {
        Direction::Response
    }
}

//! The lines of `capture --json`. Keep them equal to what the TypeScript `frameJson` writes for
//! filtered and live frames.

use kafka_xray_capture::{Frame, Problem};
use kafka_xray_codec::{ApiKey, Limits, stream::Direction, visit};
use kafka_xray_wasm_support::json::{Json, MessageJson};

const RECENT_CONNECTIONS: usize = 256;

#[derive(Default)]
pub(crate) struct JsonLines {
    pub(crate) json: Json,
    /// The members that name a connection and its ends, in the slot for its number.
    recent: Vec<(u32, String)>,
}

impl JsonLines {
    pub(crate) fn write(&mut self, frame: &Frame) {
        self.recent.resize(RECENT_CONNECTIONS, (0, String::new()));
        let (number, ends) = &mut self.recent[frame.connection as usize % RECENT_CONNECTIONS];
        if std::mem::replace(number, frame.connection) != frame.connection {
            let Frame {
                connection,
                client,
                server,
                ..
            } = frame;
            *ends =
                format!(r#""connection":{connection},"client":"{client}","server":"{server}","#);
        }
        let json = &mut self.json;
        json.raw(r#"{"number":"#).integer(frame.number);
        json.raw(r#""packet":"#).integer(frame.packet);
        json.raw(r#""time":"#).thousandths(frame.time);
        json.raw(r#""elapsedMs":"#).thousandths(frame.elapsed_ms);
        json.raw(ends).raw(match frame.direction {
            Direction::Request => r#""direction":"request","#,
            Direction::Response => r#""direction":"response","#,
        });
        json.raw(r#""api":"#).optional(frame.api, Json::string);
        json.raw(r#""apiKey":"#)
            .optional(frame.api_key, Json::integer);
        json.raw(r#""apiVersion":"#)
            .optional(frame.api_version, Json::integer);
        json.raw(r#""correlationId":"#)
            .optional(frame.correlation_id, Json::integer);
        json.raw(r#""expectsResponse":"#)
            .boolean(frame.expects_response);
        json.raw(r#""request":"#)
            .optional(frame.request, Json::integer);
        json.raw(r#""latencyMs":"#)
            .optional(frame.latency_ms, Json::thousandths);
        json.raw(r#""retryOf":"#)
            .optional(frame.retry_of, Json::integer);
        json.raw(r#""clientId":"#)
            .optional(frame.client_id.as_ref(), Json::string);
        json.raw(r#""errorCodes":"#)
            .list(&frame.error_codes, Json::string);
        json.raw(r#""transactionalIds":"#)
            .list(&frame.transactional_ids, Json::string);
        json.raw(r#""steps":"#).list(&frame.steps, |json, step| {
            json.raw(r#"{"story":"#).integer(step.story);
            json.raw(r#""inferredStates":"#)
                .list(&step.inferred_states, Json::string)
                .close(b'}')
        });
        json.raw(r#""summary":"#).string(&frame.summary);
        json.raw(r#""size":"#).integer(frame.bytes.len() as u32);
        match &frame.error {
            Some(error) => problem(error, json.key("error")),
            None => body(frame, json.raw(r#""body":"#)),
        }
        json.close(b'}').end_line();
    }
}

#[inline(never)]
fn problem(problem: &Problem, json: &mut Json) {
    json.raw(r#"{"code":"#).string(problem.code);
    json.key("message").string(&problem.message);
    json.key("offset")
        .optional(problem.offset, Json::thousandths);
    json.key("path")
        .optional(problem.path.as_ref(), Json::string)
        .close(b'}');
}

#[inline(never)]
fn body(frame: &Frame, json: &mut Json) {
    let (bytes, limits) = (&frame.bytes[..], &Limits::DEFAULT);
    if frame.sasl_token {
        json.raw(r#"{"saslToken":{"masked":"#)
            .integer(bytes.len() as i64 - 4)
            .close(b'}')
            .close(b'}');
        return;
    }
    let (Some(key), Some(version)) = (frame.api_key, frame.api_version) else {
        json.raw("null,");
        return;
    };
    // The frame has been read once without an error. A request may still end in bytes that brokers
    // ignore, which the walk objects to only after its last field.
    let message = &mut MessageJson::new(json);
    match frame.direction {
        Direction::Request => _ = visit::request(bytes, limits, message),
        Direction::Response => _ = visit::response(bytes, ApiKey(key), version, limits, message),
    }
}

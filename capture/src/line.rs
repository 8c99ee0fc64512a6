//! A frame in one line of text.

use crate::Frame;
use crate::phrase::Phrase;
use kafka_xray_codec::stream::Direction;

impl Frame {
    /// Appends the line that `kafka-xray capture` prints, without a line break. Ids and names are as
    /// they were on the wire, so escape the line before it reaches a terminal.
    pub fn append_line(&self, text: &mut String) {
        let micros = (self.elapsed_ms * 1000.0).round() as i64;
        (padded(self.number.into(), ' ', 6), " ").append_to(text);
        let seconds = padded(micros / 1_000_000, ' ', 4);
        (seconds, ".", padded(micros % 1_000_000, '0', 6)).append_to(text);
        ("  c", self.connection).append_to(text);
        match self.direction {
            Direction::Request => " -> ".append_to(text),
            Direction::Response => " <- ".append_to(text),
        }
        self.append_title(text);
        if let Some(latency) = self.latency_ms {
            let tenths = (latency * 10.0).round() as i64;
            (" in ", (tenths / 10, ".", tenths % 10), " ms").append_to(text);
        }
        for id in &self.transactional_ids {
            ("  [", id, "]").append_to(text);
        }
        for error in &self.error_codes {
            ("  ", error).append_to(text);
        }
        if !self.summary.is_empty() {
            ("  ", &self.summary).append_to(text);
        }
        (self.retry_of)
            .map(|number| ("  (retry of frame ", number, ")"))
            .append_to(text);
        for step in &self.steps {
            if !step.inferred_states.is_empty() {
                ("  (inferred: ", step.inferred_states.join(", "), ")").append_to(text);
            }
        }
        (self.error.as_ref())
            .map(|error| ("  error ", error.code, ": ", &error.message))
            .append_to(text);
    }

    fn append_title(&self, text: &mut String) {
        match (self.api, self.api_key, self.direction) {
            _ if self.sasl_token => return "SASL token (masked)".append_to(text),
            (Some(api), ..) => api.append_to(text),
            (None, Some(key), _) => ("API ", key).append_to(text),
            (None, None, Direction::Request) => "Unknown request".append_to(text),
            (None, None, Direction::Response) => "Unknown response".append_to(text),
        }
        (self.api_version.map(|version| (" v", version))).append_to(text);
        (self.correlation_id.map(|id| (" #", id))).append_to(text);
    }
}

struct Repeated(char, u32);

impl Phrase for Repeated {
    fn append_to(&self, text: &mut String) {
        (0..self.1).for_each(|_| text.push(self.0));
    }
}

fn padded(number: i64, fill: char, width: u32) -> impl Phrase {
    let digits = number.checked_ilog10().map_or(1, |log| log + 1);
    (Repeated(fill, width.saturating_sub(digits)), number)
}

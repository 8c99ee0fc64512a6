//! Turns the frames of one connection into events: paired, checked, masked and placed in stories.

use super::{Output, Pending};
use crate::limits::{MAX_IN_FLIGHT, MAX_IN_FLIGHT_OVERALL, MIN_IN_FLIGHT};
use crate::tcp::Stamp;
use crate::wording::text;
use crate::{Connection, Event, Frame, Notice, NoticeKind};
use bytes::Bytes;
use kafka_xray_codec::frame::trailing_bytes_note;
use kafka_xray_codec::semantics::summary::summarise;
use kafka_xray_codec::stream::{Direction, Exchange, FrameKind, Pairing, RequestStart};
use kafka_xray_codec::{Error, ErrorCode, ErrorKind};
use std::ops::Range;

pub(super) struct Exchanges {
    pub(super) connection: Connection,
    pub(super) pairing: Pairing<Pending>,
    /// Bytes of responses that were not captured so far.
    pub(super) missing_responses: u64,
    /// False if the capture has only the client's packets.
    pub(super) hears_server: bool,
}

impl Exchanges {
    pub(super) fn new(connection: Connection) -> Self {
        Self {
            connection,
            pairing: Pairing::default(),
            missing_responses: 0,
            hears_server: false,
        }
    }

    /// `cut` is set when `bytes` are only the start of the frame.
    pub(super) fn frame(
        &mut self,
        direction: Direction,
        bytes: Bytes,
        cut: Option<Error>,
        stamp: Stamp,
        output: &mut Output,
    ) {
        let (kind, request) = match direction {
            Direction::Request => (self.pairing.request(&bytes), None),
            Direction::Response => self.pairing.response(&bytes),
        };
        let mut frame = self.blank(direction, bytes, stamp, output);
        frame.error = cut.map(Into::into);
        match kind {
            FrameKind::Message(exchange) => {
                let (errors, trailing) = decode(&mut frame, exchange);
                match request {
                    Some(request) => response(&mut frame, request, &errors, stamp, output),
                    None => self.request(&mut frame, exchange, stamp, output),
                }
                if trailing > 0 {
                    frame.summary += if frame.summary.is_empty() { "" } else { "; " };
                    frame.summary += &trailing_bytes_note(trailing);
                }
            }
            FrameKind::SaslToken => {
                frame.sasl_token = true;
                mask(&mut frame.bytes, Some(4..usize::MAX));
            }
            _ => explain_unpaired(&mut frame),
        }
        emit(frame, output);
    }

    pub(super) fn unframed(
        &mut self,
        direction: Direction,
        bytes: Bytes,
        error: Error,
        stamp: Stamp,
        output: &mut Output,
    ) {
        let mut frame = self.blank(direction, bytes, stamp, output);
        frame.error = Some(error.into());
        emit(frame, output);
    }

    /// Reports every request still in flight. `ending` says what came instead of its response.
    pub(super) fn abandon(
        &mut self,
        stamp: Stamp,
        output: &mut Output,
        ending: impl Fn(Stamp) -> String,
    ) {
        if !self.hears_server {
            let message =
                "Only the client's packets were captured, so no request has its response.";
            self.notice(
                NoticeKind::Unanswered,
                stamp,
                None,
                message.to_owned(),
                output,
            );
        }
        for (exchange, request) in self.pairing.take_unanswered() {
            let ending = ending(request.stamp);
            self.unanswered(exchange, &request, &ending, stamp, output);
        }
    }

    pub(super) fn notice(
        &self,
        kind: NoticeKind,
        stamp: Stamp,
        frame: Option<u32>,
        message: String,
        output: &mut Output,
    ) {
        let (time, connection) = (stamp.millis(), Some(self.connection.number));
        output.events.push_back(Event::Notice(Notice {
            kind,
            time,
            connection,
            frame,
            message,
        }));
    }

    fn request(
        &mut self,
        frame: &mut Frame,
        exchange: Exchange,
        stamp: Stamp,
        output: &mut Output,
    ) {
        let client_id = RequestStart::read(&frame.bytes).and_then(|start| start.client_id);
        frame.client_id = client_id.map(|id| text(id).into_owned());
        frame.expects_response = exchange.expects_response;
        self.connection.client_id.clone_from(&frame.client_id);
        let request = Pending {
            stamp,
            client_id: frame.client_id.clone(),
            sent: output.stories.request(frame, self.hears_server),
            missing_before: self.missing_responses,
        };
        if !exchange.expects_response {
            return;
        }
        let is_crowded = output.in_flight >= MAX_IN_FLIGHT_OVERALL;
        let limit = if is_crowded {
            MIN_IN_FLIGHT
        } else {
            MAX_IN_FLIGHT
        };
        if self.pairing.in_flight() >= limit
            && let Some((exchange, oldest)) = self.pairing.give_up_one()
        {
            let ending = format!("{limit} later requests have none either");
            self.unanswered(exchange, &oldest, &ending, stamp, output);
        }
        output.in_flight += 1;
        self.pairing.await_response(exchange, request);
    }

    #[inline(never)]
    fn unanswered(
        &self,
        exchange: Exchange,
        request: &Pending,
        ending: &str,
        stamp: Stamp,
        output: &mut Output,
    ) {
        output.in_flight -= 1;
        output.stories.release(&request.sent);
        output.report.totals.unanswered_requests += 1;
        if !self.hears_server {
            return;
        }
        let number = request.sent.frame;
        let api = exchange.api_key.name().unwrap_or("The request");
        let message = if request.missing_before < self.missing_responses {
            format!("{api} (frame {number}) has no response here; it may be in the missing bytes.")
        } else {
            output.stories.unanswered(&request.sent, ending);
            format!("{api} (frame {number}) got no response: {ending}.")
        };

        self.notice(NoticeKind::Unanswered, stamp, Some(number), message, output);
    }

    fn blank(
        &mut self,
        direction: Direction,
        bytes: Bytes,
        stamp: Stamp,
        output: &mut Output,
    ) -> Box<Frame> {
        output.frames = output.frames.saturating_add(1);
        self.connection.frames = self.connection.frames.saturating_add(1);
        Box::new(Frame {
            number: output.frames,
            packet: stamp.packet as u32,
            time: stamp.millis(),
            elapsed_ms: stamp.millis_since(output.first_packet),
            connection: self.connection.number,
            client: self.connection.client,
            server: self.connection.server,
            direction,
            api: None,
            api_key: None,
            api_version: None,
            correlation_id: None,
            client_id: None,
            sasl_token: false,
            expects_response: false,
            request: None,
            latency_ms: None,
            retry_of: None,
            error_codes: Vec::new(),
            transactional_ids: Vec::new(),
            steps: Vec::new(),
            summary: String::new(),
            error: None,
            bytes,
        })
    }
}

/// Gives the error codes of a response, and how many bytes follow a request's last field.
fn decode(frame: &mut Frame, exchange: Exchange) -> (Vec<ErrorCode>, usize) {
    frame.api = exchange.api_key.name();
    frame.api_key = Some(exchange.api_key.0);
    frame.api_version = Some(exchange.api_version);
    frame.correlation_id = Some(exchange.correlation_id);
    let mut summary = summarise(
        &frame.bytes,
        frame.direction,
        exchange.api_key,
        exchange.api_version,
    );
    if frame.error.is_none() && summary.error.is_some() {
        // The bytes that stood where an error code should be may be anything.
        summary.error_codes.clear();
    }
    frame.error = frame.error.take().or(summary.error.map(Into::into));
    frame.error_codes = summary
        .error_codes
        .iter()
        .map(ToString::to_string)
        .collect();
    if let Some(version) = summary.read_as {
        frame.summary = format!("written as version {version}");
    }
    mask(&mut frame.bytes, summary.secrets);
    (summary.error_codes, summary.trailing)
}

fn response(
    frame: &mut Frame,
    request: Pending,
    errors: &[ErrorCode],
    stamp: Stamp,
    output: &mut Output,
) {
    output.in_flight -= 1;
    frame.request = Some(request.sent.frame);
    frame.latency_ms = Some(stamp.millis_since(request.stamp));
    frame.client_id = request.client_id;
    output.stories.response(frame, request.sent, errors);
}

#[inline(never)]
fn explain_unpaired(frame: &mut Frame) {
    let correlation_id = frame.bytes.get(4..).and_then(|header| header.first_chunk());
    let error = match (frame.direction, correlation_id) {
        (Direction::Response, Some(id)) => {
            let id = *frame.correlation_id.insert(i32::from_be_bytes(*id));
            let message = format!(
                "the capture has no request with correlation id {id}, and a response does not name its API"
            );
            Error::new(ErrorKind::UnknownApi, message)
        }
        _ => Error::new(
            ErrorKind::Truncated,
            "the frame is too short to hold a header",
        ),
    };
    frame.error.get_or_insert(error.into());
}

fn mask(bytes: &mut Bytes, secrets: impl IntoIterator<Item = Range<usize>>) {
    let mut masked = None;
    for secret in secrets {
        let end = secret.end.min(bytes.len());
        masked.get_or_insert_with(|| bytes.to_vec())[secret.start.min(end)..end].fill(b'*');
    }
    if let Some(masked) = masked {
        *bytes = masked.into();
    }
}

fn emit(frame: Box<Frame>, output: &mut Output) {
    let totals = &mut output.report.totals;
    let count = match frame.direction {
        _ if frame.sasl_token => &mut totals.sasl_tokens,
        Direction::Request => &mut totals.requests,
        Direction::Response => &mut totals.responses,
    };
    *count = count.saturating_add(1);
    totals.invalid_frames = totals
        .invalid_frames
        .saturating_add(frame.error.is_some().into());
    output.events.push_back(Event::Frame(frame));
}

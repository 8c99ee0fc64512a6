//! What can be learnt from the start of a request, which may be cut short or be no request at all.

use super::Exchange;
use crate::frame::Shape;
use crate::messages::ProduceRequest;
use crate::walk::{Decoder, Pass};
use crate::wire::Reader;
use crate::{ApiKey, Limits, Message, Result, visit};

/// The size, API key, API version and correlation id.
const FIXED_BYTES: usize = 12;

/// A trial reading of a request header. Unlike `RequestHeader::peek` it builds no error, so it can
/// be tried at every byte of a stream.
#[derive(Clone, Copy, Debug)]
pub struct RequestStart<'a> {
    /// May be unknown.
    pub api_key: ApiKey,
    /// May be unknown.
    pub api_version: i16,
    /// `None` if it is null, or not all here.
    pub client_id: Option<&'a [u8]>,
}

impl<'a> RequestStart<'a> {
    /// Gives `None` unless a header fits in the size that `frame` starts with.
    #[inline]
    pub fn read(frame: &'a [u8]) -> Option<Self> {
        let Exchange {
            api_key,
            api_version,
            ..
        } = fixed_header(frame)?;
        let size = i32::from_be_bytes(*frame.first_chunk()?);
        let (length, rest) = frame.get(FIXED_BYTES..)?.split_first_chunk()?;
        let length = i16::from_be_bytes(*length);
        let fits = length >= -1 && i32::from(length.max(0)) + 10 <= size;
        let client_id = usize::try_from(length)
            .ok()
            .and_then(|length| rest.get(..length));
        fits.then_some(Self {
            api_key,
            api_version,
            client_id,
        })
    }

    /// Whether this crate has a schema for it.
    pub fn is_known(&self) -> bool {
        self.api_key.name().is_some()
            && self
                .api_key
                .api()
                .is_ok_and(|api| api.request.versions.contains(self.api_version))
    }
}

pub(super) fn exchange(frame: &[u8]) -> Option<Exchange> {
    let mut exchange = fixed_header(frame)?;
    if exchange.api_key == ApiKey::PRODUCE {
        exchange.expects_response = !matches!(acks(frame), Ok(0));
    }
    Some(exchange)
}

#[inline]
fn fixed_header(frame: &[u8]) -> Option<Exchange> {
    let &[_, _, _, _, k0, k1, v0, v1, c0, c1, c2, c3] = frame.first_chunk::<FIXED_BYTES>()?;
    Some(Exchange {
        api_key: ApiKey(i16::from_be_bytes([k0, k1])),
        api_version: i16::from_be_bytes([v0, v1]),
        correlation_id: i32::from_be_bytes([c0, c1, c2, c3]),
        expects_response: true,
    })
}

/// Reads a Produce request no further than its acks.
fn acks(frame: &[u8]) -> Result<i16> {
    let mut decoder = Decoder::new(Reader::new(frame), &Limits::DEFAULT);
    decoder.reader.i32()?;
    let body = ProduceRequest::SCHEMA;
    let shape = Shape::of_request(decoder.reader, |_| Ok(body))?;
    visit::message(
        &mut decoder.reader,
        shape.header,
        shape.header_version,
        &Limits::DEFAULT,
        &mut (),
    )?;
    decoder.begin(body, shape.version)?;
    let transactional_id = body.root.fields.first();
    if let Some(form) = transactional_id.and_then(|field| decoder.form(field, Pass::UNTAGGED)) {
        decoder.string(form)?;
    }
    decoder.reader.i16()
}

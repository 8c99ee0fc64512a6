//! The addresses of brokers in a response, and the same response with others in their place.
//!
//! The schemas say where addresses are, so a new Kafka release needs no change here. Only the bytes of an
//! address and the sizes around it change: padding, unknown tags and anything that trails stay as they were.

use crate::broker::NodeId;
use kafka_xray_codec::{
    ApiKey, ErrorCode, Limits, Response, Result,
    messages::{ApiVersionsResponse, api_versions_response::ApiVersion},
    schema::{Api, Field, Struct, Type},
    stream::Exchange,
    visit::{self, Form, Scalar, Tag, Visitor},
    wire::put_unsigned_varint,
};
use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

/// A visitor keeps nothing of the elements that it passes, so their number needs no bound.
const LIMITS: Limits = {
    let mut limits = Limits::DEFAULT;
    limits.max_elements = usize::MAX;
    limits
};

/// A response may name one address many times, as FindCoordinator does for each of its keys.
pub(super) const MAX_MENTIONS: usize = 100_000;

/// A host and a port.
pub type Address = (String, u16);

static CARRIERS: LazyLock<Vec<ApiKey>> = LazyLock::new(|| {
    let apis = Api::all().iter();
    let carriers = apis.filter(|api| holds_address(api.response.root));
    carriers.map(|api| api.key).collect()
});

fn holds_address(schema: &Struct) -> bool {
    let is_address = schema.field("host").is_some() && schema.field("port").is_some();
    is_address
        || schema.fields.iter().any(|field| match field.ty {
            // Members of a streams group tell each other where their own services listen.
            Type::Struct(inner) => field.name != "userEndpoint" && holds_address(inner),
            _ => false,
        })
}

/// Whether any version of this API's response can name a broker's address.
pub(super) fn carries_addresses(api: ApiKey) -> bool {
    CARRIERS.contains(&api)
}

/// Whether it names one only to follow a leader that has moved.
pub(super) fn only_hints_at_leaders(api: ApiKey) -> bool {
    (api.api()).is_ok_and(|api| api.response.root.field("nodeEndpoints").is_some())
}

/// The newest version with a schema, if the exchange's is newer still.
pub(super) fn outgrown_version(exchange: Exchange) -> Option<i16> {
    newest_version(exchange.api_key).filter(|newest| exchange.api_version > *newest)
}

fn newest_version(api: ApiKey) -> Option<i16> {
    Some(api.api().ok()?.response.versions.max())
}

/// One address in a response.
pub(super) struct Advertised {
    pub node: NodeId,
    pub address: Address,
    host_bytes: Range<usize>,
    is_compact: bool,
    port_bytes: Range<usize>,
}

/// Reads a response for its addresses. Those before a decoding error are found all the same.
#[derive(Default)]
pub(super) struct Finder<'a> {
    /// Stops growing once it has passed `MAX_MENTIONS`.
    pub found: Vec<Advertised>,
    field: Option<(&'static Field, Form)>,
    node: NodeId,
    host: Option<(&'a [u8], Range<usize>, bool)>,
    open_tags: Vec<Tag>,
    /// The tagged fields that hold an address, by where they start.
    enclosing_tags: BTreeMap<usize, Tag>,
}

impl<'a> Finder<'a> {
    pub fn read(&mut self, frame: &'a [u8], api: ApiKey, version: i16) -> Result<()> {
        visit::response(frame, api, version, &LIMITS, self).map(drop)
    }

    /// The frame with `host` for every host, and with `ports` in the order of `found`.
    pub fn rewrite(&self, frame: &[u8], host: &str, ports: &[u16]) -> Vec<u8> {
        let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
        for (found, &port) in self.found.iter().zip(ports) {
            let mut string = Vec::new();
            match found.is_compact {
                true => put_unsigned_varint(&mut string, host.len() as u32 + 1),
                false => string.extend((host.len() as i16).to_be_bytes()),
            }
            string.extend(host.as_bytes());
            edits.push((found.host_bytes.clone(), string));
            // A port is an int32 or a uint16.
            let number = &u32::from(port).to_be_bytes()[4 - found.port_bytes.len()..];
            edits.push((found.port_bytes.clone(), number.to_vec()));
        }
        // An inner tag starts later, and the length of its size counts towards the outer one's.
        for tag in self.enclosing_tags.values().rev() {
            let value = value_of(tag);
            let inside = (edits.iter()).filter(|(old, _)| value.contains(&old.start));
            let size = inside.fold(tag.size, |size, (old, new)| {
                (size.wrapping_add(new.len() as u32)).wrapping_sub(old.len() as u32)
            });
            let mut varint = Vec::new();
            put_unsigned_varint(&mut varint, size);
            edits.push((tag.size_bytes.clone(), varint));
        }
        edits.sort_by_key(|(old, _)| old.start);

        let (mut rewritten, mut copied) = (Vec::with_capacity(frame.len()), 0);
        for (old, new) in edits {
            rewritten.extend_from_slice(&frame[copied..old.start]);
            rewritten.extend(new);
            copied = old.end;
        }
        rewritten.extend_from_slice(&frame[copied..]);
        let size = rewritten.len() as u32 - 4;
        rewritten[..4].copy_from_slice(&size.to_be_bytes());
        rewritten
    }

    /// An answer that names no broker, such as FindCoordinator's refusal, has no host and port -1.
    fn port(&mut self, port: i32, port_bytes: Range<usize>) -> Option<()> {
        if self.found.len() > MAX_MENTIONS {
            return None;
        }
        let (host, host_bytes, is_compact) = self.host.take().filter(|it| !it.0.is_empty())?;
        let port = u16::try_from(port).ok().filter(|port| *port > 0)?;
        for tag in &self.open_tags {
            if value_of(tag).contains(&host_bytes.start) {
                (self.enclosing_tags).insert(tag.size_bytes.start, tag.clone());
            }
        }
        self.found.push(Advertised {
            node: self.node,
            address: (String::from_utf8_lossy(host).into_owned(), port),
            host_bytes,
            is_compact,
            port_bytes,
        });
        Some(())
    }
}

fn value_of(tag: &Tag) -> Range<usize> {
    tag.size_bytes.end..tag.size_bytes.end.saturating_add(tag.size as usize)
}

impl<'a> Visitor<'a> for Finder<'a> {
    fn enter_field(&mut self, field: &'static Field, form: Form, _: usize) {
        self.field = Some((field, form));
    }

    fn tag(&mut self, tag: &Tag) {
        let start = tag.tag_bytes.start;
        let is_over = |open: &mut Tag| !value_of(open).contains(&start);
        while self.open_tags.pop_if(is_over).is_some() {}
        self.open_tags.extend(tag.field.map(|_| tag.clone()));
    }

    fn scalar(&mut self, value: Scalar<'a>, bytes: Range<usize>) {
        let Some((field, form)) = self.field else {
            return;
        };
        match (value, field.name) {
            (Scalar::Int(node), "nodeId" | "brokerId" | "leaderId") => self.node = node,
            (Scalar::String(host), "host") => self.host = Some((host, bytes, form.compact)),
            (Scalar::Int(port), "port") => drop(self.port(port, bytes)),
            _ => {}
        }
    }
}

/// An ApiVersions response that offers no version in which addresses could not be found.
/// `None` if this one offers none already.
pub(super) fn without_unknown_versions(frame: &[u8], version: i16) -> Option<Vec<u8>> {
    #[derive(Default)]
    struct Offers {
        field: &'static str,
        newest: Option<i16>,
        too_new: Vec<(Range<usize>, i16)>,
    }

    impl Visitor<'_> for Offers {
        fn enter_field(&mut self, field: &'static Field, _: Form, _: usize) {
            self.field = field.name;
        }

        fn scalar(&mut self, value: Scalar<'_>, bytes: Range<usize>) {
            match (value, self.field) {
                (Scalar::Int(key), "apiKey") => {
                    let api = ApiKey(key as i16);
                    let must_be_read = api == ApiKey::API_VERSIONS || carries_addresses(api);
                    self.newest = newest_version(api).filter(|_| must_be_read);
                }
                (Scalar::Int(offered), "maxVersion") => {
                    let newest = self.newest.take().filter(|&it| offered > it.into());
                    self.too_new.extend(newest.map(|newest| (bytes, newest)));
                }
                _ => {}
            }
        }
    }

    let mut offers = Offers::default();
    // What comes before a decoding error is what a client may act on.
    let _ = visit::response(frame, ApiKey::API_VERSIONS, version, &LIMITS, &mut offers);
    let mut lowered = (!offers.too_new.is_empty()).then(|| frame.to_vec())?;
    for (bytes, newest) in offers.too_new {
        lowered[bytes].copy_from_slice(&newest.to_be_bytes());
    }
    Some(lowered)
}

/// What a broker answers to an ApiVersions request that is too new for it, if this one is for us.
pub(super) fn api_versions_refusal(exchange: Exchange) -> Option<Vec<u8>> {
    if exchange.api_key != ApiKey::API_VERSIONS {
        return None;
    }
    let body = ApiVersionsResponse {
        error_code: ErrorCode::UNSUPPORTED_VERSION,
        api_keys: vec![ApiVersion {
            api_key: ApiKey::API_VERSIONS.0,
            max_version: outgrown_version(exchange)?,
            ..ApiVersion::default()
        }],
        ..ApiVersionsResponse::default()
    };
    let response = Response::new(0, exchange.correlation_id, body);
    response.encode().ok()
}

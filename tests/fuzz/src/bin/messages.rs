//! Input: a kind (0 request, 1 response, 2 body), a version, a name ended by a newline, the bytes.
#![no_main]

use kafka_xray_codec::{
    Bytes, Message, RequestHeader, Value,
    messages::*,
    schema::{self, Api},
    stream::{Conversation, Direction},
    visit,
    wire::Reader,
};
use kafka_xray_fuzz::limits;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [kind, version, rest @ ..] = data else {
        return;
    };
    let mut parts = rest.splitn(2, |&byte| byte == b'\n');
    let name = parts.next().and_then(|name| str::from_utf8(name).ok());
    let (Some(schema), Some(bytes)) = (name.and_then(schema::Message::from_name), parts.next())
    else {
        return;
    };
    let version = i16::from(*version);
    match kind {
        0 => request(bytes),
        1 => response(bytes, schema, version),
        _ => body(bytes, schema, version),
    }
});

fn request(bytes: &[u8]) {
    if visit::request(bytes, &limits(), &mut ()).is_ok() {
        RequestHeader::peek(bytes).expect("a whole request has a header");
    }
    let mut conversation = Conversation::with_limits(&limits());
    for direction in [Direction::Request, Direction::Response] {
        for chunk in bytes.chunks(7) {
            conversation.push(direction, chunk);
            while let Ok(Some(_)) = conversation.next_frame(direction) {}
        }
    }
}

fn response(bytes: &[u8], schema: &schema::Message, version: i16) {
    if let Some(api) = Api::all().iter().find(|it| it.response.name == schema.name) {
        let _ = visit::response(bytes, api.key, version, &limits(), &mut ());
    }
}

fn body(bytes: &[u8], schema: &schema::Message, version: i16) {
    let _ = Value::read(&mut Reader::new(bytes), schema, version, &limits());
    // Between them, these have tagged fields, nullable structs, uuids and records.
    let round_trip = match schema.name {
        "ApiVersionsResponse" => round_trip::<ApiVersionsResponse>,
        "ConsumerGroupHeartbeatResponse" => round_trip::<ConsumerGroupHeartbeatResponse>,
        "FetchResponse" => round_trip::<FetchResponse>,
        "ProduceRequest" => round_trip::<ProduceRequest>,
        "TransactionLogValue" => round_trip::<TransactionLogValue>,
        _ => return,
    };
    round_trip(bytes, version);
}

/// The typed struct and the visitor agree, and encoding loses nothing that decoding kept.
fn round_trip<M: Message>(bytes: &[u8], version: i16) {
    let decoded = M::decode(&Bytes::copy_from_slice(bytes), version);
    let visited = visit::body(bytes, M::SCHEMA, version, &Default::default(), &mut ());
    assert_eq!(decoded.as_ref().err(), visited.as_ref().err());
    // Like Kafka, the codec reads repeated or unordered unknown tags, but does not write them.
    let Ok(encoded) = decoded.and_then(|message| message.encode(version)) else {
        return;
    };
    let again = M::decode(&encoded.clone().into(), version).expect("what was encoded decodes");
    assert_eq!(again.encode(version), Ok(encoded));
}

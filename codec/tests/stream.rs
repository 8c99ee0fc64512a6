//! Splitting a connection into frames, and pairing them.
#![allow(clippy::unwrap_used)]

use kafka_xray_codec::stream::Direction::{self, Request, Response};
use kafka_xray_codec::stream::{Conversation, FrameKind};
use kafka_xray_codec::{ErrorKind, Limits};

fn framed(parts: &[&[u8]]) -> Vec<u8> {
    let payload = parts.concat();
    [&(payload.len() as u32).to_be_bytes()[..], &payload].concat()
}

/// With a null client id.
fn request(key: u8, version: u8, correlation_id: u8, body: &[u8]) -> Vec<u8> {
    framed(&[
        &[0, key, 0, version, 0, 0, 0, correlation_id, 0xff, 0xff],
        body,
    ])
}

fn response(correlation_id: u8) -> Vec<u8> {
    framed(&[&[0, 0, 0, correlation_id], b"any body"])
}

/// Pushes a byte at a time, and names each frame.
fn names(conversation: &mut Conversation, direction: Direction, frames: &[Vec<u8>]) -> Vec<String> {
    let (mut names, mut seen) = (Vec::new(), Vec::new());
    for byte in frames.concat() {
        conversation.push(direction, &[byte]);
        while let Some(frame) = conversation.next_frame(direction).unwrap() {
            seen.push(frame.bytes.to_vec());
            names.push(match frame.kind {
                FrameKind::Message(each) => format!("{} v{}", each.api_key, each.api_version),
                other => format!("{other:?}"),
            });
        }
    }
    assert_eq!(seen, frames);
    names
}

#[test]
fn pairs_by_correlation_id_and_then_by_order() {
    let mut conversation = Conversation::new();
    let requests = [
        request(18, 0, 1, b""),
        request(3, 4, 1, b""),
        request(26, 5, 0, b""),
        request(12, 1, 9, b""),
    ];
    names(&mut conversation, Request, &requests);
    let paired = names(
        &mut conversation,
        Response,
        &[response(1), response(1), response(1), response(9)],
    );
    assert_eq!(
        paired,
        ["ApiVersions v0", "Metadata v4", "Unpaired", "Heartbeat v1"]
    );
    assert_eq!(
        conversation
            .unanswered()
            .iter()
            .map(|each| each.correlation_id)
            .collect::<Vec<_>>(),
        [0]
    );
}

#[test]
fn produce_with_acks_0_awaits_nothing() {
    let mut conversation = Conversation::new();
    // Before acks: nothing in version 2, a transactional id from 3, and a header's tags from 9.
    for (version, before) in [(2, &[][..]), (3, &[0, 1, b't']), (9, &[0, 0])] {
        let produce =
            |acks: [u8; 2], id| request(0, version, id, &[before, &acks, &[0; 4]].concat());
        names(
            &mut conversation,
            Request,
            &[produce([0, 0], 0), produce([0xff, 0xff], version)],
        );
    }
    assert_eq!(
        conversation
            .unanswered()
            .iter()
            .map(|each| each.correlation_id)
            .collect::<Vec<_>>(),
        [2, 3, 9]
    );
}

#[test]
fn raw_tokens_follow_only_version_0_of_the_handshake() {
    let mut conversation = Conversation::new();
    let handshake = request(17, 0, 1, b"\0\x05PLAIN");
    let requests = [
        handshake,
        framed(&[b"\0user\0password"]),
        framed(&[]),
        request(3, 1, 2, b""),
    ];
    let expected = [
        "SaslHandshake v0",
        "SaslToken",
        "SaslToken",
        "Metadata v1",
        "Unpaired",
    ];
    assert_eq!(names(&mut conversation, Request, &requests), expected[..4]);
    let responses = [
        response(1),
        framed(&[b"r=nonce,s=salt"]),
        framed(&[]),
        response(2),
        response(3),
    ];
    assert_eq!(names(&mut conversation, Response, &responses), expected);

    let requests = [request(17, 1, 1, b"\0\x05PLAIN"), framed(&[])];
    assert_eq!(
        names(&mut Conversation::new(), Request, &requests),
        ["SaslHandshake v1", "Unpaired"]
    );
    assert_eq!(
        names(
            &mut Conversation::new(),
            Request,
            &[framed(&[b"\x60 Kerberos ticket"])]
        ),
        ["SaslToken"]
    );
}

#[test]
fn a_bad_size_names_its_cause_and_place() {
    let cases: [(&[u8], _); 4] = [
        (b"\x16\x03\x01\x02\x00", ErrorKind::NotKafka),
        (b"GET / HTTP/1.1", ErrorKind::NotKafka),
        (b"\xff\xff\xff\xfe", ErrorKind::Malformed),
        (b"\x7f\0\0\0", ErrorKind::LimitExceeded),
    ];
    for (bytes, kind) in cases {
        let mut conversation = Conversation::new();
        names(&mut conversation, Request, &[request(18, 0, 1, b"")]);
        conversation.push(Request, bytes);
        let error = conversation.next_frame(Request).unwrap_err();
        assert_eq!((error.kind(), error.offset()), (kind, Some(14)));
    }
}

#[test]
fn requests_in_flight_are_bounded() {
    let mut limits = Limits::DEFAULT;
    limits.max_elements = 1;
    let mut conversation = Conversation::with_limits(&limits);
    names(&mut conversation, Request, &[request(18, 0, 1, b"")]);
    conversation.push(Request, &request(18, 0, 2, b""));
    assert_eq!(
        conversation.next_frame(Request).unwrap_err().kind(),
        ErrorKind::LimitExceeded
    );
}

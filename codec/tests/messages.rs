//! Frames against bytes written out by hand from Kafka's specifications.
#![allow(clippy::unwrap_used)]

use kafka_xray_codec::{
    AnyRequest, AnyResponse, ApiKey, Bytes, ErrorCode, ErrorKind, Limits, Message, Request,
    RequestHeader, Response, TaggedField, messages::*,
};

fn hex(fields: &[&str]) -> Bytes {
    let digits = fields.concat();
    (0..digits.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap())
        .collect()
}

fn frame(fields: &[&str]) -> Bytes {
    hex(&[
        &format!("{:08x}", fields.concat().len() / 2),
        &fields.concat(),
    ])
}

fn init_producer_id_v4() -> Bytes {
    frame(&[
        "0016",                       // InitProducerId
        "0004",                       // version
        "1027c4d1",                   // correlation id
        "000464656d6f",               // client id, with an int16 length
        "00",                         // header tags
        "0d636166652d626561642d3432", // transactional id, compact
        "0000ea60",                   // timeout
        "48fbac252265b1f5",           // producer id
        "00c8",                       // epoch
        "00",                         // body tags
    ])
}

#[test]
fn a_flexible_request_goes_both_ways() {
    let body = InitProducerIdRequest {
        transactional_id: Some("cafe-bead-42".into()),
        transaction_timeout_ms: 60_000,
        producer_id: 0x48fb_ac25_2265_b1f5,
        producer_epoch: 200,
        ..Default::default()
    };
    let request = Request::new(4, 0x1027_c4d1, body).with_client_id("demo");
    assert_eq!(request.encode().unwrap(), init_producer_id_v4());
    assert_eq!(Request::decode(&init_producer_id_v4()).unwrap(), request);
}

#[test]
fn every_cut_is_truncated_and_names_its_field() {
    let whole = init_producer_id_v4();
    let cut = |length| Request::<AnyRequest>::decode(&whole.slice(..length)).unwrap_err();
    for length in 0..whole.len() {
        assert_eq!(cut(length).kind(), ErrorKind::Truncated, "at {length}");
    }
    assert_eq!(
        (cut(40).offset(), cut(40).path()),
        (Some(36), Some("producerId"))
    );
}

#[test]
fn controlled_shutdown_v0_has_no_client_id() {
    let bytes = frame(&["0007", "0000", "00000009", "00000003"]);
    let request = Request::<ControlledShutdownRequest>::decode(&bytes).unwrap();
    assert_eq!(request.body.broker_id, 3);
    assert_eq!(request.with_client_id("dropped").encode().unwrap(), bytes);
    assert_eq!(RequestHeader::peek(&bytes).unwrap().correlation_id, 9);
}

#[test]
fn a_flexible_api_versions_response_has_a_plain_header() {
    let bytes = frame(&["00000001", "0000", "01", "00000000", "00"]);
    assert_eq!(
        Response::new(3, 1, ApiVersionsResponse::default())
            .encode()
            .unwrap(),
        bytes
    );
}

#[test]
fn a_refused_api_versions_request_is_answered_in_version_0() {
    let bytes = frame(&["00000001", "0023", "00000001", "0012", "0000", "0004"]);
    for asked in [1, 3, 99] {
        let response = Response::<ApiVersionsResponse>::decode(&bytes, asked).unwrap();
        assert_eq!(
            (response.api_version, response.body.error_code),
            (0, ErrorCode::UNSUPPORTED_VERSION)
        );
        assert_eq!(response.encode().unwrap(), bytes);
    }
}

#[test]
fn unknown_tags_and_error_codes_survive() {
    let bytes = frame(&[
        "00000001",
        "01",
        "0501aa", // correlation id, and a header tag
        "00000000",
        "7fff",
        "01",
        "01", // throttle, an unknown error, two empty arrays
        "02",
        "0000",
        "ac0202bbcc", // tags 0 and 300
    ]);
    let response = Response::decode_any(&bytes, ApiKey::LIST_TRANSACTIONS, 0).unwrap();
    assert_eq!(response.encode().unwrap(), bytes);
    let AnyResponse::ListTransactions(body) = response.body else {
        panic!("another API")
    };
    assert_eq!(body.error_code, ErrorCode(0x7fff));
    assert_eq!(
        body.unknown_tagged_fields[1],
        TaggedField {
            tag: 300,
            data: hex(&["bbcc"])
        }
    );
}

#[test]
fn known_and_unknown_tags_are_written_in_order() {
    let mut body = ApiVersionsResponse {
        zk_migration_ready: true,
        finalized_features_epoch: 2,
        ..Default::default()
    };
    body.unknown_tagged_fields.push(TaggedField {
        tag: 9,
        data: Bytes::new(),
    });
    let bytes = hex(&[
        "0000",
        "01",
        "00000000",
        "03",
        "01080000000000000002",
        "030101",
        "0900",
    ]);
    assert_eq!(body.encode(3).unwrap(), bytes);
    assert_eq!(ApiVersionsResponse::decode(&bytes, 3).unwrap(), body);

    body.unknown_tagged_fields[0].tag = 3;
    assert_eq!(body.encode(3).unwrap_err().kind(), ErrorKind::InvalidValue);
}

#[test]
fn the_last_of_a_repeated_tag_replaces_the_first() {
    let mut bytes = FetchRequest::default().encode(15).unwrap();
    let tags = hex(&[
        "02",
        "010f00000001000000000000000101", // ReplicaState, with one tag
        "0700",
        "010d00000002000000000000000200", // and again, with none
    ]);
    bytes.splice(bytes.len() - 1.., tags);
    let state = FetchRequest::decode(&bytes.into(), 15)
        .unwrap()
        .replica_state;
    assert_eq!((state.replica_id, state.unknown_tagged_fields), (2, vec![]));
}

#[test]
fn a_cut_array_of_numbers_names_its_element() {
    let bytes = hex(&["01", "04", "0000000000000001", "00000000"]);
    let error = ListTransactionsRequest::decode(&bytes, 0).unwrap_err();
    assert_eq!(
        (error.kind(), error.path(), error.offset()),
        (ErrorKind::Truncated, Some("producerIdFilters[1]"), Some(10))
    );
}

#[test]
fn a_known_tag_outside_its_versions_is_malformed() {
    // ReplicaState is tag 1 from Fetch v15.
    let mut bytes = FetchRequest::default().encode(12).unwrap();
    bytes.splice(bytes.len() - 1.., [1, 1, 0]);
    let error = FetchRequest::decode(&bytes.into(), 12).unwrap_err();
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Malformed, Some("replicaState"))
    );
}

#[test]
fn a_version_refuses_what_it_cannot_carry() {
    for pattern in ["a.*", ""] {
        let body = ListTransactionsRequest {
            transactional_id_pattern: Some(pattern.into()),
            ..Default::default()
        };
        let mut out = vec![1];
        assert!(body.encode_into(&mut out, 1).is_err());
        let error = Request::new(1, 0, body).encode_into(&mut out).unwrap_err();
        assert_eq!(
            (error.kind(), error.path()),
            (
                ErrorKind::UnsupportedVersion,
                Some("transactionalIdPattern")
            )
        );
        assert_eq!(out, [1]);
    }
    let all_topics = MetadataRequest {
        topics: None,
        ..Default::default()
    };
    assert_eq!(
        all_topics.encode(0).unwrap_err().kind(),
        ErrorKind::UnsupportedVersion
    );
    assert_eq!(all_topics.encode(1).unwrap(), [0xff; 4]);
}

#[test]
fn a_string_must_fit_an_int16() {
    let named = |length| HeartbeatRequest {
        group_id: "g".repeat(length).into(),
        ..Default::default()
    };
    assert!(named(32_767).encode(4).is_ok());
    assert_eq!(
        named(32_768).encode(4).unwrap_err().kind(),
        ErrorKind::InvalidValue
    );
}

#[test]
fn counts_are_checked_before_anything_is_allocated() {
    let error = MetadataRequest::decode(&hex(&["7fffffff"]), 1).unwrap_err();
    assert_eq!(
        (error.kind(), error.offset(), error.path()),
        (ErrorKind::Truncated, Some(0), Some("topics"))
    );

    let body = ListTransactionsRequest {
        producer_id_filters: vec![1; 3],
        ..Default::default()
    };
    let bytes = Request::new(0, 0, body).encode().unwrap().into();
    let mut limits = Limits::DEFAULT;
    limits.max_elements = 2;
    let error = Request::<AnyRequest>::decode_with_limits(&bytes, &limits).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn what_is_not_one_known_frame_is_named() {
    let kind = |bytes: Bytes| Request::<AnyRequest>::decode(&bytes).unwrap_err().kind();
    assert_eq!(kind(hex(&["1603010200010001fc0303"])), ErrorKind::NotKafka);
    assert_eq!(
        kind(Bytes::from_static(b"GET / HTTP/1.1\r\n")),
        ErrorKind::NotKafka
    );
    assert_eq!(kind(hex(&["ffffffff"])), ErrorKind::Malformed);
    assert_eq!(kind(hex(&["7fffffff"])), ErrorKind::LimitExceeded);
    assert_eq!(
        kind(frame(&["0fff", "0000", "00000000", "ffff"])),
        ErrorKind::UnknownApi
    );
    assert_eq!(
        kind(frame(&["0016", "0063", "00000000", "ffff"])),
        ErrorKind::UnsupportedVersion
    );
    assert_eq!(
        kind(frame(&["0012", "0000", "00000000", "ffff", "00"])),
        ErrorKind::Malformed
    );
    assert_eq!(
        kind([init_producer_id_v4(), hex(&["00"])].concat().into()),
        ErrorKind::Malformed
    );
}

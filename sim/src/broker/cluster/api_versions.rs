use std::ops::RangeInclusive;

use kafka_xray_codec::messages::api_versions_response::{
    ApiVersion, FinalizedFeatureKey, SupportedFeatureKey,
};
use kafka_xray_codec::messages::{ApiVersionsRequest, ApiVersionsResponse};
use kafka_xray_codec::{ApiKey, ErrorCode};

use crate::broker::{Broker, Config, node::Call};

const TRANSACTION_VERSION: &str = "transaction.version";

/// Each range stops before the version that names topics by id.
const SERVED: [(ApiKey, i16, i16); 21] = [
    (ApiKey::PRODUCE, 3, 12),
    (ApiKey::FETCH, 4, 12),
    (ApiKey::LIST_OFFSETS, 1, 7),
    (ApiKey::METADATA, 0, 12),
    (ApiKey::OFFSET_COMMIT, 2, 9),
    (ApiKey::OFFSET_FETCH, 1, 9),
    (ApiKey::FIND_COORDINATOR, 0, 6),
    (ApiKey::JOIN_GROUP, 0, 9),
    (ApiKey::HEARTBEAT, 0, 4),
    (ApiKey::LEAVE_GROUP, 0, 5),
    (ApiKey::SYNC_GROUP, 0, 5),
    (ApiKey::API_VERSIONS, 0, 4),
    (ApiKey::INIT_PRODUCER_ID, 0, 5),
    (ApiKey::ADD_PARTITIONS_TO_TXN, 0, 5),
    (ApiKey::ADD_OFFSETS_TO_TXN, 0, 4),
    (ApiKey::END_TXN, 0, 5),
    (ApiKey::WRITE_TXN_MARKERS, 1, 2),
    (ApiKey::TXN_OFFSET_COMMIT, 0, 5),
    (ApiKey::DESCRIBE_PRODUCERS, 0, 0),
    (ApiKey::DESCRIBE_TRANSACTIONS, 0, 0),
    (ApiKey::LIST_TRANSACTIONS, 0, 2),
];

/// Empty for an API that is not served.
pub(in crate::broker) fn served_versions(api: ApiKey, config: &Config) -> RangeInclusive<i16> {
    let row = SERVED.iter().find(|(key, ..)| *key == api);
    let (min, max) = row.map_or((0, -1), |&(_, min, max)| (min, max));
    let caps = config.max_versions.iter().filter(|(key, _)| *key == api);
    min..=caps.fold(max, |max, (_, cap)| max.min(*cap))
}

pub(in crate::broker) fn version_between_brokers(api: ApiKey, config: &Config) -> i16 {
    *served_versions(api, config).end()
}

pub(in crate::broker) fn api_versions(
    broker: &mut Broker,
    _: &Call,
    _: ApiVersionsRequest,
) -> ApiVersionsResponse {
    let config = &broker.node.config;
    let level = i16::from(config.transaction_version);
    let finalized = FinalizedFeatureKey {
        name: TRANSACTION_VERSION.into(),
        max_version_level: level,
        min_version_level: level,
        ..Default::default()
    };
    ApiVersionsResponse {
        api_keys: SERVED
            .iter()
            .filter_map(|row| advertised(row.0, config))
            .collect(),
        supported_features: vec![SupportedFeatureKey {
            name: TRANSACTION_VERSION.into(),
            max_version: 2,
            ..Default::default()
        }],
        finalized_features_epoch: 1,
        // A feature at level 0 is left out.
        finalized_features: (level > 0).then_some(finalized).into_iter().collect(),
        ..Default::default()
    }
}

/// Tells a client which versions of ApiVersions to try instead.
pub(in crate::broker) fn api_versions_too_new(config: &Config) -> ApiVersionsResponse {
    ApiVersionsResponse {
        error_code: ErrorCode::UNSUPPORTED_VERSION,
        api_keys: advertised(ApiKey::API_VERSIONS, config)
            .into_iter()
            .collect(),
        ..Default::default()
    }
}

fn advertised(api: ApiKey, config: &Config) -> Option<ApiVersion> {
    let versions = served_versions(api, config);
    (!versions.is_empty()).then(|| ApiVersion {
        api_key: api.0,
        min_version: *versions.start(),
        max_version: *versions.end(),
        ..Default::default()
    })
}

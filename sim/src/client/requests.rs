//! What all clients do on the wire: agree versions, find leaders and coordinators, and ask.

use super::{
    Failure,
    connections::{InFlight, Lost, Route},
    host::{Host, Output},
};
use crate::{
    broker::{Millis, NodeId, TopicPartition},
    scenario::plan::Library,
};
use kafka_xray_codec::{
    ApiKey, ApiRequest, Bytes, Error, ErrorCode, Request, Response, Str, Uuid,
    messages::{ApiVersionsRequest, FindCoordinatorRequest, MetadataRequest},
    semantics::summary,
};
use std::{collections::BTreeMap, rc::Rc};

/// The default of `request.timeout.ms`.
pub(super) const REQUEST_TIMEOUT_MS: u32 = 30_000;
/// The default of `default.api.timeout.ms`: how long a consumer or admin call keeps retrying.
pub(super) const API_TIMEOUT_MS: u32 = 60_000;

/// The newest version that each client sends: Java under transaction version 2, Java below it,
/// kafka-python, KafkaJS. Only ConsumerGroupHeartbeat names topics by id.
const VERSIONS: [(ApiKey, [i16; 4]); 18] = [
    (ApiKey::API_VERSIONS, [4, 4, 4, 2]),
    (ApiKey::METADATA, [12, 12, 8, 6]),
    (ApiKey::FIND_COORDINATOR, [3, 3, 2, 2]),
    (ApiKey::INIT_PRODUCER_ID, [5, 5, 4, 1]),
    (ApiKey::ADD_PARTITIONS_TO_TXN, [3, 3, 3, 1]),
    (ApiKey::ADD_OFFSETS_TO_TXN, [4, 4, 3, 1]),
    (ApiKey::TXN_OFFSET_COMMIT, [5, 4, 3, 1]),
    (ApiKey::END_TXN, [5, 4, 3, 1]),
    (ApiKey::PRODUCE, [12, 11, 9, 7]),
    (ApiKey::FETCH, [12, 12, 11, 11]),
    (ApiKey::JOIN_GROUP, [9, 9, 5, 5]),
    (ApiKey::SYNC_GROUP, [5, 5, 3, 3]),
    (ApiKey::HEARTBEAT, [4, 4, 3, 3]),
    (ApiKey::LEAVE_GROUP, [5, 5, 3, 3]),
    (ApiKey::CONSUMER_GROUP_HEARTBEAT, [1, 1, 0, 0]),
    (ApiKey::OFFSET_COMMIT, [9, 9, 7, 5]),
    (ApiKey::OFFSET_FETCH, [7, 7, 5, 4]),
    (ApiKey::LIST_TRANSACTIONS, [2, 2, 0, 0]),
];

/// FindCoordinator's key type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Coordinator {
    Group = 0,
    Transaction = 1,
}

pub(super) struct Metadata {
    pub brokers: Vec<NodeId>,
    pub leaders: BTreeMap<TopicPartition, NodeId>,
    pub topic_ids: Vec<(Str, Uuid)>,
}

/// What a client has learnt from the brokers.
#[derive(Default)]
pub(super) struct Knowledge {
    max_versions: BTreeMap<NodeId, BTreeMap<i16, i16>>,
    transaction_version: i16,
    metadata: Option<Rc<Metadata>>,
    coordinators: BTreeMap<Coordinator, NodeId>,
    /// Moves on whenever a broker does not answer.
    bootstrap_turn: usize,
}

impl From<Error> for Lost {
    fn from(error: Error) -> Self {
        Self::Unusable(error.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error.kind().code(), error.to_string())
    }
}

/// A duration or size as Kafka's int32.
pub(super) fn int32(value: u32) -> i32 {
    value.try_into().unwrap_or(i32::MAX)
}

/// The first code that is an error, or `NONE`.
pub(crate) fn first_error(codes: impl IntoIterator<Item = ErrorCode>) -> ErrorCode {
    summary::cause(codes).unwrap_or(ErrorCode::NONE)
}

impl Host {
    /// Only the Java client has the second protocol, and uses it if the cluster has it too.
    pub fn uses_transaction_v2(&self) -> bool {
        self.settings.library == Library::Java && self.state().knowledge.transaction_version >= 2
    }

    fn own_version(&self, api: ApiKey) -> i16 {
        let column = match self.settings.library {
            Library::Java => usize::from(!self.uses_transaction_v2()),
            Library::KafkaPython => 2,
            Library::Kafkajs => 3,
        };
        let row = VERSIONS.iter().find(|row| row.0 == api);
        row.map_or(0, |row| row.1[column])
    }

    /// Sends a request in the newest version that both sides have, and waits for its response.
    pub async fn ask<R: ApiRequest>(
        &self,
        route: impl Into<Route>,
        timeout_ms: u32,
        body: R,
    ) -> Result<R::Response, Lost> {
        let route = route.into();
        let theirs = self.broker_version(route, timeout_ms, R::API_KEY).await?;
        let version = self.own_version(R::API_KEY).min(theirs);
        self.exchange(route, timeout_ms, version, body).await
    }

    async fn exchange<R: ApiRequest>(
        &self,
        route: Route,
        timeout_ms: u32,
        api_version: i16,
        body: R,
    ) -> Result<R::Response, Lost> {
        let correlation_id = self.state().connections.next_correlation_id();
        let request = Request::new(api_version, correlation_id, body);
        let frame = request
            .with_client_id(self.settings.client_id.clone())
            .encode()?
            .into();
        let in_flight = InFlight {
            correlation_id,
            api: R::API_KEY,
            deadline: self.now() + Millis::from(timeout_ms),
        };
        let frame = self.round_trip(route, in_flight, frame).await?;
        Ok(Response::<R::Response>::decode(&frame, api_version)?.body)
    }

    async fn round_trip(
        &self,
        route: Route,
        in_flight: InFlight,
        frame: Bytes,
    ) -> Result<Bytes, Lost> {
        let correlation_id = in_flight.correlation_id;
        let connection = self.state().connections.send(route, in_flight);
        let broker = route.broker;
        self.state().outputs.push(Output::Send {
            connection,
            broker,
            frame,
        });

        let answer = self
            .until(|| self.state().connections.take_answer(correlation_id))
            .await;
        answer.inspect_err(|_| self.avoid(broker))
    }

    /// Asks each broker once; real clients ask again on every new connection.
    async fn broker_version(
        &self,
        route: Route,
        timeout_ms: u32,
        api: ApiKey,
    ) -> Result<i16, Lost> {
        if !self
            .state()
            .knowledge
            .max_versions
            .contains_key(&route.broker)
        {
            self.learn_versions(route, timeout_ms)
                .await
                .map_err(|lost| match lost {
                    Lost::TimedOut => Lost::Disconnected,
                    other => other,
                })?;
        }
        let state = self.state();
        let versions = state.knowledge.max_versions.get(&route.broker);
        let version = versions.and_then(|versions| versions.get(&api.0));
        version
            .copied()
            .ok_or_else(|| Lost::Unusable(ErrorCode::UNSUPPORTED_VERSION.into()))
    }

    async fn learn_versions(&self, route: Route, timeout_ms: u32) -> Result<(), Lost> {
        let request = ApiVersionsRequest {
            client_software_name: "kafka-xray-sim".into(),
            client_software_version: "1".into(),
            ..Default::default()
        };
        let version = self.own_version(ApiKey::API_VERSIONS);
        let response = self.exchange(route, timeout_ms, version, request).await?;
        let knowledge = &mut self.state().knowledge;
        let versions = response
            .api_keys
            .iter()
            .map(|api| (api.api_key, api.max_version));
        knowledge
            .max_versions
            .insert(route.broker, versions.collect());
        let mut features = response.finalized_features.iter();
        let feature = features.find(|feature| feature.name == "transaction.version");
        knowledge.transaction_version = feature.map_or(0, |feature| feature.max_version_level);
        Ok(())
    }

    /// The broker for requests that any can answer.
    pub fn any_broker(&self) -> NodeId {
        let brokers = &self.settings.bootstrap;
        brokers[self.state().knowledge.bootstrap_turn % brokers.len()]
    }

    fn avoid(&self, broker: NodeId) {
        let is_current = self.any_broker() == broker;
        self.state().knowledge.bootstrap_turn += usize::from(is_current);
    }

    /// Fetched once, as leaders never move.
    pub async fn metadata(&self, timeout_ms: u32) -> Result<Rc<Metadata>, Lost> {
        if let Some(metadata) = &self.state().knowledge.metadata {
            return Ok(metadata.clone());
        }
        let request = MetadataRequest {
            topics: None,
            allow_auto_topic_creation: false,
            ..Default::default()
        };
        let response = self.ask(self.any_broker(), timeout_ms, request).await?;
        let (mut leaders, mut topic_ids) = (BTreeMap::new(), Vec::new());
        for topic in response.topics {
            let name = topic.name.unwrap_or_default();
            leaders.extend(topic.partitions.iter().map(|partition| {
                (
                    TopicPartition::named(&name, partition.partition_index),
                    partition.leader_id,
                )
            }));
            topic_ids.push((name, topic.topic_id));
        }
        let brokers = response
            .brokers
            .iter()
            .map(|broker| broker.node_id)
            .collect();
        let metadata = Rc::new(Metadata {
            brokers,
            leaders,
            topic_ids,
        });
        self.state().knowledge.metadata = Some(metadata.clone());
        Ok(metadata)
    }

    /// Like [`ask`](Self::ask), but finds the coordinator first, and again after a failure.
    pub async fn ask_coordinator<R: ApiRequest>(
        &self,
        (kind, key): (Coordinator, &str),
        timeout_ms: u32,
        body: R,
    ) -> Result<R::Response, Lost> {
        let route = Route {
            broker: self
                .find_coordinator(kind, key, timeout_ms.min(REQUEST_TIMEOUT_MS))
                .await?,
            is_for_group: kind == Coordinator::Group,
        };
        let response = self.ask(route, timeout_ms, body).await;
        response.inspect_err(|_| self.forget_coordinator(kind))
    }

    pub fn forget_coordinator(&self, kind: Coordinator) {
        self.state().knowledge.coordinators.remove(&kind);
    }

    async fn find_coordinator(
        &self,
        kind: Coordinator,
        key: &str,
        timeout_ms: u32,
    ) -> Result<NodeId, Lost> {
        if let Some(&broker) = self.state().knowledge.coordinators.get(&kind) {
            return Ok(broker);
        }
        let request = FindCoordinatorRequest {
            key: key.into(),
            key_type: kind as i8,
            ..Default::default()
        };
        let response = self.ask(self.any_broker(), timeout_ms, request).await?;
        match response.error_code {
            ErrorCode::NONE => {
                self.state()
                    .knowledge
                    .coordinators
                    .insert(kind, response.node_id);
                Ok(response.node_id)
            }
            code if code.is_retriable() => Err(Lost::Disconnected),
            code => Err(Lost::Unusable(code.into())),
        }
    }
}

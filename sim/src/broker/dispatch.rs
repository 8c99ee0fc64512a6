//! Decodes a request and passes it to its API's handler.

use kafka_xray_codec::{
    ApiKey, ApiRequest, Bytes, Error, ErrorKind, Request, RequestHeader, Result,
};

use super::node::Call;
use super::{Broker, ConnectionId, cluster, groups, partitions, transactions};

pub(super) fn serve(broker: &mut Broker, connection: ConnectionId, frame: &Bytes) {
    if let Err(error) = (Incoming {
        broker,
        connection,
        frame,
    })
    .route()
    {
        broker.node.close(connection, error.to_string());
    }
}

struct Incoming<'a> {
    broker: &'a mut Broker,
    connection: ConnectionId,
    frame: &'a Bytes,
}

impl Incoming<'_> {
    fn route(self) -> Result<()> {
        let header = RequestHeader::peek(self.frame)?;
        let served = cluster::served_versions(ApiKey(header.api_key), &self.broker.node.config);
        if !served.contains(&header.api_version) {
            return self.refuse(&header);
        }
        match ApiKey(header.api_key) {
            ApiKey::API_VERSIONS => self.answer(cluster::api_versions),
            ApiKey::METADATA => self.answer(cluster::metadata),
            ApiKey::FIND_COORDINATOR => self.answer(cluster::find_coordinator),

            ApiKey::PRODUCE => self.begin(partitions::produce),
            ApiKey::FETCH => self.begin(partitions::fetch),
            ApiKey::LIST_OFFSETS => self.answer(partitions::list_offsets),
            ApiKey::DESCRIBE_PRODUCERS => self.answer(partitions::describe_producers),
            ApiKey::WRITE_TXN_MARKERS => self.answer(partitions::write_txn_markers),

            ApiKey::INIT_PRODUCER_ID => self.answer(transactions::init_producer_id),
            ApiKey::ADD_PARTITIONS_TO_TXN => self.answer(transactions::add_partitions_to_txn),
            ApiKey::ADD_OFFSETS_TO_TXN => self.answer(transactions::add_offsets_to_txn),
            ApiKey::END_TXN => self.begin(transactions::end_txn),
            ApiKey::DESCRIBE_TRANSACTIONS => self.answer(transactions::describe_transactions),
            ApiKey::LIST_TRANSACTIONS => self.answer(transactions::list_transactions),

            ApiKey::JOIN_GROUP => self.begin(groups::join_group),
            ApiKey::SYNC_GROUP => self.begin(groups::sync_group),
            ApiKey::HEARTBEAT => self.answer(groups::heartbeat),
            ApiKey::LEAVE_GROUP => self.answer(groups::leave_group),
            ApiKey::OFFSET_COMMIT => self.answer(groups::offset_commit),
            ApiKey::TXN_OFFSET_COMMIT => self.begin(groups::txn_offset_commit),
            ApiKey::OFFSET_FETCH => self.answer(groups::offset_fetch),
            _ => self.refuse(&header),
        }
    }

    /// For a handler that answers at once.
    fn answer<B: ApiRequest>(self, handle: fn(&mut Broker, &Call, B) -> B::Response) -> Result<()> {
        self.begin(|broker, call, request| {
            let response = handle(broker, &call, request);
            broker.node.respond(&call, response);
        })
    }

    /// For a handler that sends its own answer, perhaps later.
    fn begin<B: ApiRequest>(self, handle: impl FnOnce(&mut Broker, Call, B)) -> Result<()> {
        let request = Request::<B>::decode(self.frame)?;
        let call = Call {
            connection: self.connection,
            version: request.api_version,
            correlation_id: request.correlation_id,
            client_id: request.client_id.unwrap_or_default(),
        };
        handle(self.broker, call, request.body);
        Ok(())
    }

    /// An unknown version costs the connection, except that ApiVersions is answered in version 0.
    fn refuse(self, header: &RequestHeader) -> Result<()> {
        let (api, version) = (ApiKey(header.api_key), header.api_version);
        if api != ApiKey::API_VERSIONS {
            let message = format!("this broker does not serve {api} v{version}");
            return Err(Error::new(ErrorKind::UnsupportedVersion, message));
        }
        let call = Call {
            connection: self.connection,
            version: 0,
            correlation_id: header.correlation_id,
            client_id: Default::default(),
        };
        let node = &mut self.broker.node;
        node.respond(&call, cluster::api_versions_too_new(&node.config));
        Ok(())
    }
}

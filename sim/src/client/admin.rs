//! The Java admin client's `listTransactions`.

use super::{
    Call, Failure,
    connections::Lost,
    host::Host,
    requests::{API_TIMEOUT_MS, REQUEST_TIMEOUT_MS},
};
use crate::scenario::step::Listing;
use kafka_xray_codec::{ErrorCode, messages::ListTransactionsRequest};

pub(super) async fn run(host: Host) {
    loop {
        let result = match host.next_call().await {
            Call::ListTransactions(listing) => {
                let listed = host
                    .within(API_TIMEOUT_MS, list(&host, &request(listing)))
                    .await;
                listed.unwrap_or(Err(Failure::timeout(
                    "default.api.timeout.ms",
                    API_TIMEOUT_MS,
                )))
            }
            _ => Err(Failure::illegal("an admin client cannot do this")),
        };
        host.finish_call(result.map(Some));
    }
}

fn request(listing: Listing) -> ListTransactionsRequest {
    ListTransactionsRequest {
        state_filters: listing.states.into_iter().map(Into::into).collect(),
        producer_id_filters: listing.producer_ids,
        duration_filter: listing.min_duration_ms.map_or(-1, i64::from),
        // The admin client leaves an empty pattern out, so older brokers are still served.
        transactional_id_pattern: listing
            .pattern
            .filter(|text| !text.is_empty())
            .map(Into::into),
        ..Default::default()
    }
}

async fn list(host: &Host, request: &ListTransactionsRequest) -> Result<Vec<String>, Failure> {
    let mut failures = 0;
    loop {
        match ask_every_broker(host, request).await {
            Ok(ids) => return Ok(ids),
            Err(Lost::Unusable(failure)) => return Err(failure),
            Err(_) => host.back_off(&mut failures).await,
        }
    }
}

/// Each broker knows only the transactional ids that it coordinates.
async fn ask_every_broker(
    host: &Host,
    request: &ListTransactionsRequest,
) -> Result<Vec<String>, Lost> {
    let mut ids = Vec::new();
    for &broker in &host.metadata(REQUEST_TIMEOUT_MS).await?.brokers {
        let response = host
            .ask(broker, REQUEST_TIMEOUT_MS, request.clone())
            .await?;
        if response.error_code != ErrorCode::NONE {
            return Err(Lost::Unusable(response.error_code.into()));
        }
        let states = response.transaction_states.iter();
        ids.extend(states.map(|state| state.transactional_id.to_string()));
    }
    ids.sort();
    Ok(ids)
}

use kafka_xray_codec::messages::describe_transactions_response::{TopicData, TransactionState};
use kafka_xray_codec::messages::{DescribeTransactionsRequest, DescribeTransactionsResponse};
use kafka_xray_codec::{ErrorCode, Str};

use super::TransactionCoordinator;
use crate::broker::{
    node::{Call, Node, distinct},
    topic_partition::indexes_by_topic,
};

pub(in crate::broker) fn describe_transactions(
    transactions: &mut TransactionCoordinator,
    _: &mut Node,
    _: &Call,
    request: DescribeTransactionsRequest,
) -> DescribeTransactionsResponse {
    let states = distinct(request.transactional_ids, Clone::clone).map(|transactional_id| {
        let failure = |error_code| TransactionState {
            error_code,
            ..Default::default()
        };
        let state = describe(transactions, &transactional_id).unwrap_or_else(failure);
        TransactionState {
            transactional_id,
            ..state
        }
    });
    DescribeTransactionsResponse {
        transaction_states: states.collect(),
        ..Default::default()
    }
}

fn describe(
    transactions: &TransactionCoordinator,
    id: &Str,
) -> Result<TransactionState, ErrorCode> {
    let transaction = transactions.find(id)?;
    let transaction = transaction.ok_or(ErrorCode::TRANSACTIONAL_ID_NOT_FOUND)?;
    Ok(TransactionState {
        transaction_state: transaction.state.name().into(),
        transaction_timeout_ms: transaction.timeout_ms,
        transaction_start_time_ms: transaction.started_at,
        producer_id: transaction.producer_id,
        producer_epoch: transaction.epoch,
        topics: indexes_by_topic(&transaction.partitions, |topic, partitions| TopicData {
            topic,
            partitions,
            ..Default::default()
        }),
        ..Default::default()
    })
}

//! A producer's requests to coordinators, and which of their errors it survives.

use super::{Done, Identity, Producer, ProducerState::*};
use crate::{
    broker::{TopicPartition, by_topic},
    client::{
        Failure, GroupOffsets,
        connections::Lost,
        requests::{Coordinator, first_error, int32},
    },
};
use kafka_xray_codec::{
    ApiRequest, ErrorCode, Str,
    messages::{
        AddOffsetsToTxnRequest, AddPartitionsToTxnRequest, EndTxnRequest, InitProducerIdRequest,
        TxnOffsetCommitRequest,
        add_partitions_to_txn_request::AddPartitionsToTxnTopic,
        txn_offset_commit_request::{TxnOffsetCommitRequestPartition, TxnOffsetCommitRequestTopic},
    },
};

#[derive(Clone)]
pub(super) enum Errand {
    Init,
    AddPartition(TopicPartition),
    AddOffsets(GroupOffsets),
    CommitOffsets(GroupOffsets),
    End { committed: bool },
}

impl Errand {
    /// An abort must wait for these, or the coordinator might not know what it is to abort.
    pub fn joins_transaction(&self) -> bool {
        matches!(self, Self::AddPartition(_) | Self::AddOffsets(_))
    }

    fn is_abortable(&self, code: ErrorCode) -> bool {
        match (self, code) {
            (Self::Init | Self::End { committed: false }, _) => false,
            (_, ErrorCode::TRANSACTION_ABORTABLE | ErrorCode::UNKNOWN_PRODUCER_ID) => true,
            (Self::CommitOffsets(_), _) => matches!(
                code,
                ErrorCode::UNKNOWN_MEMBER_ID
                    | ErrorCode::ILLEGAL_GENERATION
                    | ErrorCode::FENCED_INSTANCE_ID
                    | ErrorCode::GROUP_ID_NOT_FOUND
            ),
            _ => false,
        }
    }
}

/// The broker's verdict, or why there is none.
type Attempt = Result<ErrorCode, Lost>;

impl Producer {
    /// May be dropped at any point: an errand stays queued until it has its answer.
    pub(super) async fn run_errands(&mut self) -> Done {
        while let Some(errand) = self.errands.front().cloned() {
            let verdict = self.retry(&errand).await;
            self.errands.pop_front();
            match verdict {
                Ok(ErrorCode::NONE) => {}
                Ok(code) if errand.is_abortable(code) && self.state == Aborting => {}
                Ok(code) if errand.is_abortable(code) => {
                    return Err(self.fail(AbortableError, code.into()));
                }
                // From a coordinator, an old epoch can only mean a newer producer.
                Ok(ErrorCode::INVALID_PRODUCER_EPOCH) => {
                    return Err(self.fail(FatalError, ErrorCode::PRODUCER_FENCED.into()));
                }
                Ok(code) => return Err(self.fail(FatalError, code.into())),
                Err(failure) => return Err(self.fail(FatalError, failure)),
            }
        }
        Ok(())
    }

    async fn retry(&mut self, errand: &Errand) -> Result<ErrorCode, Failure> {
        let mut failures = 0;
        loop {
            match self.attempt(errand).await {
                Ok(code) if !code.is_retriable() => return Ok(code),
                Err(Lost::Unusable(failure)) => return Err(failure),
                Err(Lost::TimedOut) if !self.config.retry_on_timeout => {
                    let timeout = self.config.request_timeout_ms;
                    return Err(Failure::timeout("request.timeout.ms", timeout));
                }
                _ => self.host.back_off(&mut failures).await,
            }
        }
    }

    async fn attempt(&mut self, errand: &Errand) -> Attempt {
        match errand {
            Errand::Init => self.init_producer_id().await,
            Errand::AddPartition(partition) => self.add_partition(partition).await,
            Errand::AddOffsets(offsets) => self.add_offsets(offsets).await,
            Errand::CommitOffsets(offsets) => self.commit_offsets(offsets).await,
            Errand::End { committed } => self.end_transaction(*committed).await,
        }
    }

    fn transactional_id(&self) -> Str {
        self.config
            .transactional_id
            .as_deref()
            .unwrap_or_default()
            .into()
    }

    /// Without a transactional id there is no coordinator, and any broker will do.
    async fn ask<R: ApiRequest>(&self, request: R) -> Result<R::Response, Lost> {
        let (host, timeout) = (&self.host, self.config.request_timeout_ms);
        match &self.config.transactional_id {
            Some(id) => {
                host.ask_coordinator((Coordinator::Transaction, id), timeout, request)
                    .await
            }
            None => host.ask(host.any_broker(), timeout, request).await,
        }
    }

    async fn init_producer_id(&mut self) -> Attempt {
        let timeout = if self.is_transactional() {
            self.config.transaction_timeout_ms
        } else {
            u32::MAX
        };
        let request = InitProducerIdRequest {
            transactional_id: self.config.transactional_id.as_deref().map(Into::into),
            transaction_timeout_ms: int32(timeout),
            producer_id: self.identity.producer_id,
            producer_epoch: self.identity.epoch,
            ..Default::default()
        };
        let response = self.ask(request).await?;
        if response.error_code == ErrorCode::NONE {
            self.assume(Identity {
                producer_id: response.producer_id,
                epoch: response.producer_epoch,
            });
            self.forget_transaction();
            self.enter(Ready);
        }
        Ok(response.error_code)
    }

    async fn add_partition(&mut self, partition: &TopicPartition) -> Attempt {
        let request = AddPartitionsToTxnRequest {
            v3_and_below_transactional_id: self.transactional_id(),
            v3_and_below_producer_id: self.identity.producer_id,
            v3_and_below_producer_epoch: self.identity.epoch,
            v3_and_below_topics: vec![AddPartitionsToTxnTopic {
                name: partition.topic.as_str().into(),
                partitions: vec![partition.partition],
                ..Default::default()
            }],
            ..Default::default()
        };
        let topics = self.ask(request).await?.results_by_topic_v3_and_below;
        let results = topics.iter().flat_map(|topic| &topic.results_by_partition);
        let code = first_error(results.map(|result| result.partition_error_code));
        if code == ErrorCode::NONE {
            self.partitions.insert(partition.clone());
            self.has_started = true;
        }
        Ok(code)
    }

    async fn add_offsets(&mut self, offsets: &GroupOffsets) -> Attempt {
        let request = AddOffsetsToTxnRequest {
            transactional_id: self.transactional_id(),
            producer_id: self.identity.producer_id,
            producer_epoch: self.identity.epoch,
            group_id: offsets.group_id.as_deref().unwrap_or_default().into(),
            ..Default::default()
        };
        let code = self.ask(request).await?.error_code;
        self.has_started |= code == ErrorCode::NONE;
        Ok(code)
    }

    async fn commit_offsets(&self, offsets: &GroupOffsets) -> Attempt {
        let group_id = offsets.group_id.as_deref().unwrap_or_default();
        let partitions = offsets
            .offsets
            .iter()
            .map(|(partition, &committed_offset)| {
                let entry = TxnOffsetCommitRequestPartition {
                    partition_index: partition.partition,
                    committed_offset,
                    ..Default::default()
                };
                (partition, entry)
            });
        let topics = by_topic(partitions, |name, partitions| TxnOffsetCommitRequestTopic {
            name,
            partitions,
            ..Default::default()
        });
        let request = TxnOffsetCommitRequest {
            transactional_id: self.transactional_id(),
            group_id: group_id.into(),
            producer_id: self.identity.producer_id,
            producer_epoch: self.identity.epoch,
            generation_id_or_member_epoch: offsets.generation,
            member_id: offsets.member_id.as_str().into(),
            topics,
            ..Default::default()
        };
        let (group, timeout) = (
            (Coordinator::Group, group_id),
            self.config.request_timeout_ms,
        );
        let response = self.host.ask_coordinator(group, timeout, request).await?;
        let results = response.topics.iter().flat_map(|topic| &topic.partitions);
        Ok(first_error(results.map(|result| result.error_code)))
    }

    async fn end_transaction(&mut self, committed: bool) -> Attempt {
        if self.has_started {
            let request = EndTxnRequest {
                transactional_id: self.transactional_id(),
                producer_id: self.identity.producer_id,
                producer_epoch: self.identity.epoch,
                committed,
                ..Default::default()
            };
            let response = self.ask(request).await?;
            if response.error_code != ErrorCode::NONE {
                return Ok(response.error_code);
            }
            // Only transaction version 2 answers with an identity for the next transaction.
            if response.producer_id >= 0 {
                self.assume(Identity {
                    producer_id: response.producer_id,
                    epoch: response.producer_epoch,
                });
            }
        }
        if self.needs_new_epoch {
            self.request_identity(Initializing);
        } else {
            self.enter(Ready);
        }
        self.forget_transaction();
        Ok(ErrorCode::NONE)
    }

    fn forget_transaction(&mut self) {
        self.partitions.clear();
        self.has_started = false;
        self.needs_new_epoch = false;
    }
}

//! A producer's transaction manager, as the application sees it.

mod coordinator;
mod send;
mod state;

pub(crate) use state::ProducerState;
pub use state::{java_producer_machine, kafka_python_producer_machine};

use super::{Call, Failure, GroupOffsets, host::Host};
use crate::{
    broker::TopicPartition,
    report::EventKind,
    scenario::plan::{Library, ProducerConfig},
};
use coordinator::Errand;
use state::ProducerState::*;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

type Done = Result<(), Failure>;

#[derive(Clone, Copy, PartialEq)]
struct Identity {
    producer_id: i64,
    epoch: i16,
}

const NO_IDENTITY: Identity = Identity {
    producer_id: -1,
    epoch: -1,
};

struct Producer {
    host: Host,
    config: ProducerConfig,
    state: ProducerState,
    identity: Identity,
    next_sequences: BTreeMap<TopicPartition, i32>,
    /// Those that the coordinator has added to the open transaction.
    partitions: BTreeSet<TopicPartition>,
    /// The coordinator may know of the open transaction. If not, it ends without EndTxn.
    has_started: bool,
    /// A batch failed and left a gap in the sequence, so the abort is followed by a new epoch.
    needs_new_epoch: bool,
    /// Requests for coordinators, sent one at a time. They outlive a call that times out.
    errands: VecDeque<Errand>,
    /// The call that timed out. It may have taken effect, so it can only be repeated.
    timed_out_call: Option<&'static str>,
    /// What led to an error state.
    error: Option<Failure>,
}

pub(super) async fn run(host: Host, config: ProducerConfig) {
    let mut producer = Producer::new(host.clone(), config);
    loop {
        while !producer.errands.is_empty() && !host.has_call() {
            // A failure here leaves an error state, which the next call reports.
            host.in_background(producer.config.max_block_ms, producer.run_errands())
                .await;
        }
        let call = host.next_call().await;
        let result = producer.handle(call).await;
        host.finish_call(result.map(|()| None));
    }
}

impl Producer {
    fn new(host: Host, config: ProducerConfig) -> Self {
        Self {
            host,
            config,
            state: Uninitialized,
            identity: NO_IDENTITY,
            next_sequences: BTreeMap::new(),
            partitions: BTreeSet::new(),
            has_started: false,
            needs_new_epoch: false,
            errands: VecDeque::new(),
            timed_out_call: None,
            error: None,
        }
    }

    async fn handle(&mut self, call: Call) -> Done {
        match call {
            Call::InitTransactions(id) => {
                if id.is_some() {
                    self.replace(id);
                }
                self.init_transactions().await
            }
            Call::Begin => self.begin(),
            Call::Send(partition, records) => self.send(&partition, &records).await,
            Call::SendOffsets(offsets) => self.send_offsets(offsets).await,
            Call::Commit => self.blocking("commitTransaction", Self::start_commit).await,
            Call::Abort => self.blocking("abortTransaction", Self::start_abort).await,
            _ => Err(Failure::illegal("a producer cannot do this")),
        }
    }

    /// Abandons this producer, open transaction and all, for one with another transactional id.
    fn replace(&mut self, transactional_id: Option<String>) {
        let config = ProducerConfig {
            transactional_id,
            idempotence: true,
            ..self.config.clone()
        };
        *self = Self::new(self.host.clone(), config);
    }

    /// Runs a call that waits for the coordinator, or resumes it if it timed out before.
    async fn blocking(&mut self, call: &'static str, start: fn(&mut Self) -> Done) -> Done {
        self.expect_transactional()?;
        if self.timed_out_call != Some(call) {
            self.expect_no_timed_out_call()?;
            start(self)?;
        }
        self.timed_out_call = Some(call);
        let result = self.run_errands_in_time().await?;
        self.timed_out_call = None;
        result.and_then(|()| self.expect_no_error())
    }

    async fn run_errands_in_time(&mut self) -> Result<Done, Failure> {
        let (host, limit) = (self.host.clone(), self.config.max_block_ms);
        let result = host.within(limit, self.run_errands()).await;
        result.ok_or_else(|| Failure::timeout("max.block.ms", limit))
    }

    async fn init_transactions(&mut self) -> Done {
        const CALL: &str = "initTransactions";
        let has_succeeded = self.identity != NO_IDENTITY && self.timed_out_call != Some(CALL);
        // kafka-python gives its first success again, where Java refuses a second call.
        if self.config.client == Library::KafkaPython && has_succeeded {
            return self.expect_transactional();
        }
        self.blocking(CALL, Self::start_init).await
    }

    fn start_init(&mut self) -> Done {
        self.expect(Uninitialized)?;
        self.request_identity(Initializing);
        Ok(())
    }

    fn begin(&mut self) -> Done {
        self.expect_transactional()?;
        self.expect_no_timed_out_call()?;
        self.expect(Ready)?;
        self.enter(InTransaction);
        Ok(())
    }

    async fn send_offsets(&mut self, offsets: GroupOffsets) -> Done {
        self.expect_transactional()?;
        self.expect(InTransaction)?;
        if offsets.group_id.is_none() {
            return Err(Failure::illegal("the consumer has no groupId"));
        }
        if offsets.offsets.is_empty() {
            return Ok(());
        }
        if self.host.uses_transaction_v2() {
            self.has_started = true;
        } else {
            self.errands.push_back(Errand::AddOffsets(offsets.clone()));
        }
        self.errands.push_back(Errand::CommitOffsets(offsets));
        self.run_errands_in_time().await?
    }

    fn start_commit(&mut self) -> Done {
        self.expect(InTransaction)?;
        self.enter(Committing);
        self.errands.push_back(Errand::End { committed: true });
        Ok(())
    }

    fn start_abort(&mut self) -> Done {
        if self.state != AbortableError {
            self.expect(InTransaction)?;
        }
        self.error = None;
        self.enter(Aborting);
        self.errands.push_back(Errand::End { committed: false });
        Ok(())
    }

    fn request_identity(&mut self, state: ProducerState) {
        self.enter(state);
        self.errands.push_back(Errand::Init);
    }

    fn is_transactional(&self) -> bool {
        self.config.transactional_id.is_some()
    }

    fn expect_transactional(&self) -> Done {
        if self.is_transactional() {
            return Ok(());
        }
        Err(Failure::illegal("the producer has no transactional id"))
    }

    fn expect_no_timed_out_call(&self) -> Done {
        match self.timed_out_call {
            Some(call) => Err(Failure::illegal(format!(
                "{call} timed out and must be repeated"
            ))),
            None => Ok(()),
        }
    }

    fn expect_no_error(&self) -> Done {
        match &self.error {
            Some(error) => Err(Failure::new(
                &error.name,
                format!("still in {}", self.state.name()),
            )),
            None => Ok(()),
        }
    }

    fn expect(&self, state: ProducerState) -> Done {
        self.expect_no_error()?;
        if self.state == state {
            return Ok(());
        }
        let (actual, needed) = (self.state.name(), state.name());
        Err(Failure::illegal(format!(
            "the producer is {actual}, not {needed}"
        )))
    }

    fn fail(&mut self, state: ProducerState, failure: Failure) -> Failure {
        self.errands
            .retain(|errand| state != FatalError && errand.joins_transaction());
        self.error = Some(failure.clone());
        self.enter(state);
        failure
    }

    /// Sequences start again from 0 under each new id or epoch.
    fn assume(&mut self, identity: Identity) {
        self.identity = identity;
        self.next_sequences.clear();
    }

    fn enter(&mut self, state: ProducerState) {
        let previous = std::mem::replace(&mut self.state, state).name();
        let Identity { producer_id, epoch } = self.identity;
        let state = state.name();
        let summary = match self.identity {
            NO_IDENTITY => state.into(),
            _ => format!("{state}, producer {producer_id}, epoch {epoch}"),
        };
        self.host.emit(
            EventKind::Producer {
                state,
                previous,
                producer_id,
                epoch,
            },
            summary,
        );
    }
}

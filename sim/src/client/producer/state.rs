//! The states of a producer's transaction manager.

use kafka_xray_codec::transaction::StateMachine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProducerState {
    Uninitialized,
    Initializing,
    Ready,
    InTransaction,
    Committing,
    Aborting,
    AbortableError,
    FatalError,
    BumpingEpoch,
}

use ProducerState::*;

impl ProducerState {
    pub fn name(self) -> &'static str {
        match self {
            Uninitialized => "UNINITIALIZED",
            Initializing => "INITIALIZING",
            Ready => "READY",
            InTransaction => "IN_TRANSACTION",
            Committing => "COMMITTING_TRANSACTION",
            Aborting => "ABORTING_TRANSACTION",
            AbortableError => "ABORTABLE_ERROR",
            FatalError => "FATAL_ERROR",
            BumpingEpoch => "BUMPING_PRODUCER_EPOCH",
        }
    }
}

type Row = (ProducerState, ProducerState, &'static str);

const STATES: [(ProducerState, &str); 8] = [
    (Uninitialized, "It has no producer id."),
    (Initializing, "It has asked for a producer id and an epoch."),
    (Ready, "It has an id, and no transaction is open."),
    (InTransaction, "What it sends belongs to a transaction."),
    (Committing, "It is asking the coordinator to commit."),
    (Aborting, "It is asking the coordinator to abort."),
    (
        AbortableError,
        "The transaction cannot commit; the application must abort it.",
    ),
    (FatalError, "Every call fails. Only a new producer helps."),
];

const TRANSITIONS: [Row; 15] = [
    (Uninitialized, Initializing, "InitProducerId"),
    (Initializing, Ready, "id granted"),
    (Ready, InTransaction, "begin"),
    (InTransaction, Committing, "commit"),
    (InTransaction, Aborting, "abort"),
    (Committing, Ready, "EndTxn answered"),
    (Aborting, Ready, "EndTxn answered"),
    (InTransaction, AbortableError, "a send failed"),
    (Committing, AbortableError, "commit refused"),
    (AbortableError, Aborting, "abort"),
    (Initializing, FatalError, "fatal error"),
    (InTransaction, FatalError, "fenced"),
    (Committing, FatalError, "fenced"),
    (Aborting, FatalError, "fenced"),
    (AbortableError, FatalError, "fenced"),
];

fn machine(
    name: &'static str,
    states: &[(ProducerState, &'static str)],
    rows: &[Row],
) -> StateMachine {
    let states = STATES
        .iter()
        .chain(states)
        .map(|&(state, text)| (state.name(), text));
    let rows = TRANSITIONS.iter().chain(rows);
    let rows = rows.map(|&(from, to, label)| (from.name(), to.name(), label));
    StateMachine::new(name, &states.collect::<Vec<_>>(), &rows.collect::<Vec<_>>())
}

/// The states and transitions of the simulated Java producer.
pub fn java_producer_machine() -> StateMachine {
    machine(
        "Java producer",
        &[],
        &[(Aborting, Initializing, "needs a new epoch")],
    )
}

/// The states and transitions of the simulated kafka-python producer.
pub fn kafka_python_producer_machine() -> StateMachine {
    machine(
        "kafka-python producer",
        &[(
            BumpingEpoch,
            "A broker refused its sequence or epoch, so it asks for a new one.",
        )],
        &[
            (Ready, Uninitialized, "a batch expired"),
            (Ready, BumpingEpoch, "sequence refused"),
            (InTransaction, BumpingEpoch, "sequence or epoch refused"),
            (BumpingEpoch, Ready, "epoch granted"),
            (BumpingEpoch, FatalError, "fatal error"),
        ],
    )
}

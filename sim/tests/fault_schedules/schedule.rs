//! Makes a scenario from a seed: a few transactions, and faults that land among them.

use fastrand::Rng;
use serde_json::{Value, json};

pub const PARTITIONS: u32 = 2;
const TRANSACTIONS: usize = 4;
const BROKERS: u32 = 2;
const FAULTY_APIS: [&str; 7] = [
    "Produce",
    "Produce",
    "EndTxn",
    "EndTxn",
    "AddPartitionsToTxn",
    "WriteTxnMarkers",
    "InitProducerId",
];
/// Long enough for every delayed frame to land, and every abandoned transaction to time out.
const SETTLE_MS: u32 = 300_000;

/// One transaction of the script. The numbers are positions among the steps that have an actor.
pub struct Transaction {
    pub values: Vec<String>,
    pub begin: usize,
    pub commit: Option<usize>,
    pub abort: usize,
}

pub struct Schedule {
    pub scenario: Value,
    pub transactions: Vec<Transaction>,
}

struct Script {
    random: Rng,
    steps: Vec<Value>,
    calls: usize,
}

impl Script {
    fn call(&mut self, step: Value) -> usize {
        self.steps.push(step);
        self.calls += 1;
        self.calls - 1
    }

    /// Pauses give delayed frames time to land inside a later transaction.
    fn maybe_pause(&mut self) {
        if self.random.bool() {
            self.steps
                .push(json!({ "do": "wait", "ms": self.random.u32(..3_000) }));
        }
    }

    fn transaction(&mut self, number: usize, actor: &str) -> Transaction {
        // Fails harmlessly unless the producer is new or has been restarted.
        self.call(json!({ "actor": actor, "do": "initTransactions" }));
        let begin = self.call(json!({ "actor": actor, "do": "begin" }));
        let values: Vec<_> = (0..self.random.u32(2..=3))
            .map(|n| format!("t{number}-r{n}"))
            .collect();
        for value in &values {
            let partition = self.random.u32(..PARTITIONS);
            self.call(json!({ "actor": actor, "do": "send", "topic": "t", "partition": partition, "value": value }));
            self.maybe_pause();
        }
        let commits = self.random.u32(..10) < 7;
        let commit = commits.then(|| self.call(json!({ "actor": actor, "do": "commit" })));
        // Likewise harmless after a commit that succeeded.
        let abort = self.call(json!({ "actor": actor, "do": "abort" }));
        self.maybe_pause();
        Transaction {
            values,
            begin,
            commit,
            abort,
        }
    }
}

fn producer(random: &mut Rng, name: &str, transactional_id: &str) -> Value {
    json!({
        "name": name,
        "type": "producer",
        "transactionalId": transactional_id,
        "transactionTimeoutMs": random.choice([2_000, 30_000, 30_000]),
        "requestTimeoutMs": 1_000,
        "deliveryTimeoutMs": random.choice([1_000, 5_000]),
        "maxBlockMs": random.choice([3_000, 60_000]),
    })
}

fn network_fault(random: &mut Rng) -> Value {
    let message = json!({
        "api": random.choice(FAULTY_APIS),
        "direction": random.choice(["request", "request", "response"]),
        "nth": random.u32(1..=4),
    });
    match random.choice(["delay", "delay", "drop", "disconnect"]) {
        Some("delay") => {
            json!({ "action": "delay", "ms": random.u32(500..6_000), "message": message })
        }
        action => json!({ "action": action, "message": message }),
    }
}

fn node_fault(random: &mut Rng) -> Value {
    let (at, actor) = (
        random.u32(..12_000),
        random.choice(["a", "b", "broker-1", "broker-2"]),
    );
    if random.bool() {
        json!({ "atMs": at, "actor": actor, "do": "restart" })
    } else {
        json!({ "atMs": at, "actor": actor, "do": "freeze", "ms": random.u32(500..15_000) })
    }
}

pub fn generate(seed: u32, transaction_version: u8, verification: bool) -> Schedule {
    let mut random = Rng::with_seed(seed.into());
    let mut script = Script {
        random: random.fork(),
        steps: Vec::new(),
        calls: 0,
    };
    let transactions = (0..TRANSACTIONS)
        .map(|number| script.transaction(number, if random.u32(..4) == 0 { "b" } else { "a" }))
        .collect();
    script.steps.push(json!({ "do": "wait", "ms": SETTLE_MS }));
    script.call(json!({ "actor": "reader", "do": "read" }));

    // Sharing an id makes each producer the other's zombie.
    let second_id = if random.bool() { "a" } else { "b" };
    let scenario = json!({
        "formatVersion": 1,
        "seed": seed,
        "network": { "latencyMs": 2, "jitterMs": 10 },
        "cluster": { "brokers": BROKERS, "transactionVersion": transaction_version, "verification": verification },
        "topics": [{ "name": "t", "partitions": PARTITIONS }],
        "actors": [
            producer(&mut random, "a", "a"),
            producer(&mut random, "b", second_id),
            { "name": "reader", "type": "consumer", "topics": ["t"], "isolation": "read_committed" },
        ],
        "steps": script.steps,
        "faults": (0..random.u32(1..=4)).map(|_| network_fault(&mut random)).collect::<Value>(),
        "moves": (0..random.u32(..3)).map(|_| node_fault(&mut random)).collect::<Value>(),
    });
    Schedule {
        scenario,
        transactions,
    }
}

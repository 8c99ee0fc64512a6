// Behaviour of the simulated clients and network that no lesson shows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runScenario, stateAt } from 'kafka-xray/sim';

const producer = (settings) => ({ name: 'p', type: 'producer', transactionalId: 'id', ...settings });
const consumer = (name, settings) => ({
  name,
  type: 'consumer',
  topics: ['t'],
  isolation: 'read_committed',
  ...settings,
});
const calls = (actor, ...names) =>
  names.map((name) => ({ actor, do: name, ...(name === 'send' && { topic: 't' }) }));
const wait = (ms) => ({ do: 'wait', ms });

function play(scenario) {
  const run = runScenario({
    formatVersion: 1,
    cluster: { brokers: 2 },
    topics: [{ name: 't' }],
    ...scenario,
  });
  const ofKind = (wanted) => run.events.filter(({ kind }) => kind === wanted);
  return {
    ...stateAt(run, run.events.length),
    ofKind,
    errors: ofKind('result')
      .filter(({ call }) => call !== 'wait')
      .map(({ error }) => error),
    states: ofKind('producer').map(({ state }) => state),
  };
}

test('after a timeout abort, a commit fails as each transaction version has it', () => {
  for (const [transactionVersion, error] of [
    [1, 'PRODUCER_FENCED'],
    [2, 'INVALID_TXN_STATE'],
  ]) {
    const { errors } = play({
      cluster: { transactionVersion },
      actors: [producer()],
      steps: [...calls('p', 'initTransactions', 'begin', 'send'), wait(80_000), ...calls('p', 'commit')],
    });
    assert.deepEqual(errors, [null, null, null, error]);
  }
});

test('a request that outlasts its call is left to finish, not sent again and again', () => {
  const { errors, states, ofKind } = play({
    actors: [producer({ maxBlockMs: 3 })],
    steps: [...calls('p', 'initTransactions'), wait(1000), ...calls('p', 'initTransactions', 'begin')],
  });
  assert.deepEqual(errors, ['TIMEOUT', null, null]);
  assert.deepEqual(states, ['INITIALIZING', 'READY', 'IN_TRANSACTION']);
  assert.equal(ofKind('transaction').length, 1);
});

test('a commit that timed out can be repeated, but not aborted', () => {
  const { errors, logs } = play({
    actors: [producer({ maxBlockMs: 5000 })],
    steps: [
      ...calls('p', 'initTransactions', 'begin', 'send'),
      { actor: 'broker-1', do: 'freeze', ms: 7000 },
      ...calls('p', 'commit', 'abort', 'commit'),
    ],
  });
  assert.deepEqual(errors.slice(3), ['TIMEOUT', 'ILLEGAL_STATE', null]);
  assert.equal(logs[0].batches[0].status, 'committed');
});

test('after a batch expires, Java raises its own epoch and kafka-python gets a new id', () => {
  for (const [client, producerId, epoch] of [
    ['java', 0n, 1],
    ['kafka-python', 1n, 0],
  ]) {
    const { logs, errors } = play({
      actors: [producer({ client, transactionalId: null, deliveryTimeoutMs: 30_000 })],
      steps: calls('p', 'send', 'send', 'send').flatMap((step) => [step, wait(1000)]),
      faults: [{ action: 'drop', message: { api: 'Produce', nth: 2 } }],
    });
    assert.deepEqual(errors, [null, 'TIMEOUT', null]);
    const last = logs[0].batches.at(-1);
    assert.deepEqual([last.producerId, last.epoch, last.baseSequence], [producerId, epoch, 0]);
  }
});

test('the timeout rule of kafka-python covers every transactional request', () => {
  for (const api of ['FindCoordinator', 'InitProducerId', 'AddPartitionsToTxn', 'EndTxn']) {
    for (const retryOnTimeout of [false, true]) {
      const { states } = play({
        actors: [producer({ client: 'kafka-python', retryOnTimeout })],
        steps: calls('p', 'initTransactions', 'begin', 'send', 'commit'),
        faults: [{ action: 'drop', message: { api, from: 'p' } }],
      });
      assert.equal(states.at(-1), retryOnTimeout ? 'READY' : 'FATAL_ERROR', api);
    }
  }
});

test('kafka-python keeps to the old protocol on a version 2 cluster', () => {
  const { ofKind, producers } = play({
    actors: [producer({ client: 'kafka-python' })],
    steps: calls('p', 'initTransactions', 'begin', 'send', 'commit'),
  });
  const sent = ofKind('message').filter(({ actor }) => actor === 'p');
  assert.equal(sent.find(({ api }) => api === 'EndTxn').apiVersion, 3);
  assert.ok(sent.some(({ api }) => api === 'AddPartitionsToTxn'));
  assert.equal(producers[0].epoch, 0);
});

test('an exhausted epoch gives the producer a new id', () => {
  const { producers, errors } = play({
    actors: [producer()],
    steps: [
      ...calls('p', 'initTransactions'),
      { actor: 'broker-1', do: 'setEpoch', transactionalId: 'id', epoch: 32_765 },
      ...calls('p', 'restart', 'initTransactions', 'begin', 'send', 'commit', 'begin', 'send'),
    ],
  });
  assert.deepEqual(new Set(errors), new Set([null]));
  assert.deepEqual([producers[0].producerId, producers[0].epoch], [1n, 0]);
});

test('a coordinator that restarts finishes the commit that it had prepared', () => {
  const { logs } = play({
    actors: [producer()],
    steps: [...calls('p', 'initTransactions', 'begin', 'send', 'commit'), ...calls('broker-1', 'restart')],
    faults: [{ action: 'drop', message: { api: 'WriteTxnMarkers' } }],
  });
  assert.deepEqual(
    logs[0].batches.map(({ status }) => status),
    ['committed', 'marker'],
  );
  assert.ok(logs[0].batches[1].time < 1000);
});

test('an evicted consumer cannot commit its offsets through a transaction', () => {
  const { errors, states, offsets } = play({
    actors: [producer(), consumer('c', { groupId: 'g', autoCommit: false, sessionTimeoutMs: 10_000 })],
    steps: [
      ...calls('p', 'initTransactions', 'begin', 'send', 'commit'),
      ...calls('c', 'read', 'freeze'),
      wait(20_000),
      ...calls('p', 'begin'),
      { actor: 'p', do: 'sendOffsets', consumer: 'c' },
      ...calls('p', 'abort'),
    ],
  });
  assert.deepEqual(errors.slice(-2), ['UNKNOWN_MEMBER_ID', null]);
  assert.deepEqual(states.slice(-3), ['ABORTABLE_ERROR', 'ABORTING_TRANSACTION', 'READY']);
  assert.deepEqual(offsets, []);
});

for (const client of ['java', 'kafkajs']) {
  test(`two ${client} members share the partitions, and one takes over when the other dies`, () => {
    const sendToBoth = [0, 1].map((partition) => ({ actor: 'p', do: 'send', topic: 't', partition }));
    const { consumers, groups } = play({
      topics: [{ name: 't', partitions: 2 }],
      actors: [
        producer({ transactionalId: null }),
        ...['a', 'b'].map((name) => consumer(name, { client, groupId: 'g' })),
      ],
      steps: [
        ...[...calls('a', 'start'), wait(10_000), ...calls('b', 'start'), wait(20_000), ...sendToBoth],
        ...[wait(10_000), ...calls('b', 'crash'), ...sendToBoth, wait(70_000)],
      ],
    });
    const [a, b] = consumers.map(({ seen }) => seen.map(({ value }) => value));
    assert.equal(b.length, 1);
    assert.deepEqual([...a, ...b].sort(), ['record-1', 'record-2', 'record-3', 'record-4']);
    assert.deepEqual([groups[0].state, groups[0].members.length], ['Stable', 1]);
  });
}

test('the filters of a listing combine', () => {
  const list = (filters) => ({ actor: 'admin', do: 'listTransactions', ...filters });
  const { ofKind } = play({
    actors: [producer(), producer({ name: 'q', transactionalId: 'idle' }), { name: 'admin', type: 'admin' }],
    steps: [
      ...[...calls('p', 'initTransactions', 'begin', 'send'), ...calls('q', 'initTransactions')],
      ...[
        {},
        { states: ['Ongoing'] },
        { producerIds: [1] },
        { states: ['Ongoing'], minDurationMs: 5000 },
      ].map(list),
    ],
  });
  assert.deepEqual(
    ofKind('result')
      .slice(-4)
      .map(({ listed }) => listed),
    [['id', 'idle'], ['id'], ['idle'], []],
  );
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { transactionStateMachine } from 'kafka-xray';

/** Kafka 4.4's TransactionState, in order of stored id, with the states that may come before each. */
const IDLE = ['Empty', 'CompleteCommit', 'CompleteAbort'];
const ENTERED_FROM = {
  Empty: IDLE,
  Ongoing: ['Ongoing', ...IDLE],
  PrepareCommit: ['Ongoing'],
  PrepareAbort: ['Ongoing', 'PrepareEpochFence', ...IDLE],
  CompleteCommit: ['PrepareCommit'],
  CompleteAbort: ['PrepareAbort'],
  Dead: IDLE,
  PrepareEpochFence: ['Ongoing'],
};

const sources = (machine, state) =>
  machine.transitions
    .filter(({ to }) => to === state)
    .map(({ from }) => from)
    .sort();

test("the coordinator's machine has Kafka's states and moves", () => {
  const machine = transactionStateMachine();
  assert.deepEqual(
    machine.states.map(({ name }) => name),
    Object.keys(ENTERED_FROM),
  );
  for (const [state, previous] of Object.entries(ENTERED_FROM)) {
    assert.deepEqual(sources(machine, state), previous.toSorted());
  }
});

test('before version 2, only an open transaction can be aborted', () => {
  for (const version of [0, 1]) {
    assert.deepEqual(sources(transactionStateMachine(version), 'PrepareAbort'), [
      'Ongoing',
      'PrepareEpochFence',
    ]);
  }
});

test('an unknown transaction version is refused', () => {
  for (const version of [3, -1, 1.5, '2', null]) {
    assert.throws(() => transactionStateMachine(version), {
      code: 'INVALID_VALUE',
      path: 'transactionVersion',
    });
  }
});

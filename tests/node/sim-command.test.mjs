import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { lessonNames } from 'kafka-xray/sim';
import { cli } from './support/command.mjs';

const FILE = fileURLToPath(new URL('../fixtures/scenarios/staggered-commit.v1.json', import.meta.url));

function lines(args, input) {
  const { status, stdout, stderr } = cli([...args, '--json'], input);
  assert.equal(status, 0, stderr);
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

const outcomeOf = (args, input) => lines(['sim', ...args], input)[0].outcome;

test('--set reads each value by the type of its parameter', () => {
  assert.deepEqual(outcomeOf(['ghost-messages', '--set', 'committed=3', '--set=aborted=0']), {
    readCommitted: 3,
    readUncommitted: 3,
    highWatermark: 4,
    lastStableOffset: 4,
  });
  assert.equal(outcomeOf(['init-timeout', '--set', 'retryOnTimeout=true']).producerState, 'READY');
  const listed = (ids, pattern) =>
    outcomeOf(['list-transactions', '--set', `ids=${ids}`, '--set', `pattern=${pattern}`]).transactionalIds;
  assert.deepEqual(listed('12,123,a=b', '123'), ['123']);
  assert.deepEqual(listed('["a,b","c"]', 'null'), ['a,b', 'c']);
});

test('a scenario comes from a file or standard input, however it was saved', () => {
  const text = `\ufeff${readFileSync(FILE, 'utf8').replaceAll('\n', '\r\n')}`;
  assert.deepEqual(outcomeOf([FILE]), { seen: ['debit'] });
  assert.deepEqual(outcomeOf(['-', '--set', 'delayMs=0'], text), { seen: ['debit', 'credit'] });
  assert.deepEqual(outcomeOf([], Buffer.from(text, 'utf16le')), { seen: ['debit'] });
});

test('a boolean may be written as in Python', () => {
  assert.equal(outcomeOf(['lost-ack', '--set', 'idempotence=False']).copies, 2);
});

test('the text tells the story, and escapes what a file says', () => {
  const { stdout } = cli(['sim', 'lost-ack']);
  assert.match(stdout, /broker-1 -> till: Produce OK, offset 0 \[drop\]\n +# The acknowledgement is lost\./);
  assert.match(stdout, /Turn idempotence off +--set idempotence=false/);
  const coloured = cli(['sim', '-'], readFileSync(FILE, 'utf8').replaceAll('auditor', '\\u001b[31m'));
  assert.ok(coloured.stdout.includes('\\x1b[31m') && !coloured.stdout.includes('\x1b'));
  assert.deepEqual(
    lines(['sim', '--list']).map(({ name }) => name),
    lessonNames(),
  );
});

test('wrong usage exits with 2, and a bad file with 1', () => {
  for (const [args, input, code, message] of [
    [['ghosts'], '', 2, /ghost-messages/],
    [[], '', 2, /ghost-messages/],
    [['ghost-messages', '--set', 'commited=1'], '', 2, /commited.*aborted, committed/],
    [['ghost-messages', '--set', 'committed=many'], '', 2, /committed: .*whole number/],
    [['ghost-messages', '--set', 'committed'], '', 2, /key=value/],
    [['ghost-messages', 'committed=1'], '', 2, /put --set before it/],
    [['ghost-messages', '--export', FILE], '', 1, /cannot write .*not a directory/],
    [['missing.json'], '', 1, /no such file/],
    [['-'], '{"formatVersion": 1, "stepz": []}', 1, /stepz/],
    [['-'], 'null', 1, /expected an object/],
  ]) {
    const { status, stdout, stderr } = cli(['sim', ...args], input);
    assert.deepEqual([status, stdout], [code, ''], stderr);
    assert.match(stderr, message);
  }
});

test('the other commands read what --export writes', (t) => {
  const directory = mkdtempSync(join(tmpdir(), 'sim-export-'));
  t.after(() => rmSync(directory, { recursive: true }));
  const outcome = outcomeOf(['hanging-transaction', '--export', directory]);

  const [summary] = lines(['log', 'summary', join(directory, 'orders-0')]);
  assert.deepEqual(
    { highWatermark: summary.highWatermark, lastStableOffset: summary.lastStableOffset },
    outcome,
  );
  const frames = lines(['capture', join(directory, 'run.pcap')]);
  assert.equal(frames.find(({ api }) => api === 'EndTxn').body.committed, false);
  assert.deepEqual(outcomeOf([join(directory, 'scenario.json')]), outcome);

  const again = cli(['sim', 'ghost-messages', '--export', directory]);
  assert.equal(again.status, 1);
  assert.match(again.stderr, /orders-0 exists/);
});

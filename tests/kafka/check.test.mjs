// The checker finds each exercise's flaw and passes its mended form, and Kafka agrees with one of its findings.
//
// By default, a few programs get only the run that shows their flaw. THOROUGH=1 adds all the others, and Kafka Streams.
// With it, CHECK_RUNS=all gives each program every run, and CHECK_ROUNDS=10 repeats each check.
import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { startProxy } from 'kafka-xray/broker';
import { pipFolder } from '../../pkg-scripts/pip.mjs';
import { exercise, onlyFlags, verdictOf } from '../node/support/check.mjs';
import { run, scratchDirectory, sharedCluster, waitFor } from './harness/index.mjs';
import { programArguments } from './harness/java.mjs';
import { spawnOwned } from './harness/processes.mjs';

const { THOROUGH, CHECK_RUNS, CHECK_ROUNDS = 1 } = process.env;

/** Each flaw, a run that must show it, and the like of that run for the mended form. */
const EXERCISES = {
  '1-shipping': ['duplicate', 'kill-after:Produce:1', 'lose-response:EndTxn:1'],
  '2-billing': ['lost', 'kill-before:Produce:1', 'kill-before:Produce:1'],
  '3-alerts': ['duplicate', 'kill-after:EndTxn:1', 'kill-after:EndTxn:1'],
  '4-ledger': ['duplicate', 'kill-after:EndTxn:1', 'kill-before:EndTxn:2'],
  '5-receipts': ['duplicate', 'freeze:Fetch:1', 'freeze:Fetch:1'],
};

const QUICK = {
  KafkaJS: ['2-billing', '5-receipts'],
  librdkafka: ['1-shipping', '3-alerts'],
  Java: ['5-receipts'],
};

const java = async (...args) => [['java', ...(await programArguments(...args))]];
const CLIENTS = {
  KafkaJS: (name) => [[process.execPath, exercise(`javascript/${name}.js`)]],
  librdkafka: (name) => [
    ['python3', '-B', exercise(`python/${name}.py`)],
    { PYTHONPATH: pipFolder('confluent-kafka', '2.16.2') },
  ],
  Java: (name) => java('CheckedWorker', [name, name.startsWith('3') ? 'consumer' : 'classic']),
};

async function expect(kind, telling, [command, env]) {
  // A check of the ledger waits its whole patience for the last offset, which never comes.
  const flags = CHECK_RUNS === 'all' ? ['--budget', '3600'] : ['--patience', '20', ...onlyFlags(telling)];
  for (let round = 0; round < Number(CHECK_ROUNDS); round++) {
    const { code, holds, kinds, anomalies, limits, runs, untried } = await verdictOf(flags, command, env);
    if (THOROUGH)
      console.log(
        command
          .slice(-2)
          .map((word) => basename(word))
          .join(' '),
        { runs, untried, kinds },
      );
    const expected = kind ? [1, false, [kind]] : [0, true, []];
    assert.deepEqual([code, holds, kinds], expected, JSON.stringify({ anomalies, limits }));
    if (kind) assert.ok(anomalies.some(({ run }) => run === telling));
  }
}

describe('the exercises', { concurrency: 5 }, () => {
  test('a failing run gives the same output on Kafka, through the proxy', reproduceOnKafka);
  for (const [client, programOf] of Object.entries(CLIENTS)) {
    for (const [name, [kind, telling, mended]] of Object.entries(EXERCISES)) {
      if (!THOROUGH && !QUICK[client].includes(name)) continue;
      test(`${client} ${name} is caught: ${kind}`, async () => expect(kind, telling, await programOf(name)));
      test(`${client} ${name}-mended holds`, async () =>
        expect(undefined, mended, await programOf(`${name}-mended`)));
    }
  }
  if (!THOROUGH) return;
  const streams = (guarantee) =>
    java('CheckedStreams', [guarantee, scratchDirectory()], { kafka: '4.4-streams' });
  test('Streams with at_least_once counts an order twice', async () =>
    expect('unexpected', 'kill-before:OffsetCommit:1', await streams('at_least_once')));
  test('Streams with exactly_once_v2 holds', async () =>
    expect(undefined, 'freeze:TxnOffsetCommit:1', await streams('exactly_once_v2')));
});

/** The cluster is shared, so this test's topics, group and transactional id must be its own. */
function renamedExercises() {
  const folder = scratchDirectory();
  for (const name of ['package.json', 'clients.js', '3-alerts.js']) {
    const source = readFileSync(exercise(`javascript/${name}`), 'utf8');
    writeFileSync(join(folder, name), source.replace(/'(orders|results|exercise|alerts)'/g, "'check-$1'"));
  }
  symlinkSync(exercise('../node_modules'), join(folder, 'node_modules'));
  return folder;
}

async function reproduceOnKafka(t) {
  const { anomalies } = await verdictOf(onlyFlags('kill-after:EndTxn:1'), ...CLIENTS.KafkaJS('3-alerts'));
  const [, api, nth] = anomalies[0].run.split(':');

  const cluster = await sharedCluster();
  const folder = renamedExercises();
  for (const topic of ['check-orders', 'check-results']) await cluster.createTopic(topic);
  const kcat = async (args, input) =>
    (await run('kcat', ['-b', cluster.bootstrap, ...args], { input })).stdout;
  await kcat(['-P', '-t', 'check-orders', '-K:'], 'key-1:value-1\nkey-2:value-2\nkey-3:value-3\n');
  const proxy = await startProxy({ bootstrapServers: cluster.bootstrap });
  t.after(() => proxy.close());
  let instance;
  const start = () => {
    instance = spawnOwned(process.execPath, [join(folder, '3-alerts.js')], {
      env: { ...process.env, KAFKA_BOOTSTRAP_SERVERS: proxy.bootstrap },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    // KafkaJS may give up on coordinators that are still starting.
    instance.once('exit', (_, signal) => signal || start());
  };
  const kill = () => instance.kill('SIGKILL') && instance.exited;
  t.after(kill);

  const fault = proxy.inject({ action: 'drop', message: { api, direction: 'response', nth: Number(nth) } });
  start();
  await waitFor('the step', () => fault.hits > 0);
  await kill();
  start();
  const read = ['-C', '-t', 'check-results', '-e', '-X', 'isolation.level=read_committed', '-f', '%k=%s\n'];
  const output = await waitFor(
    'the last alert',
    async () => {
      const lines = (await kcat(read)).trim().split('\n');
      return lines.includes('key-3=alert value-3') && lines;
    },
    { intervalMs: 1000 },
  );
  assert.deepEqual(output, ['key-1=alert value-1', 'key-1=alert value-1', 'key-3=alert value-3']);
  assert.deepEqual(anomalies[0].records, [
    { topic: 'results', key: 'key-1', value: 'alert value-1', expected: 1, found: 2 },
  ]);
}

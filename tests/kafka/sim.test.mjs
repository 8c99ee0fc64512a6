import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { exportLogs, lessonNames, runLesson, runScenario, stateAt } from 'kafka-xray/sim';
import { seeded } from '../node/support/batch-bytes.mjs';
import {
  runTool,
  scratchDirectory,
  startCluster,
  startConsumer,
  startJava,
  waitFor,
} from './harness/index.mjs';

const DUMP_LOG = 'org.apache.kafka.tools.DumpLogSegments';
const SCRIPTS = 12;
const CALLS = 24;

function exportLessons(wanted) {
  const directory = scratchDirectory();
  return lessonNames().flatMap((name) => {
    const run = runLesson(name);
    const files = exportLogs(run.scenario, { internalTopics: true }).filter(({ path }) => wanted.test(path));
    return files.map(({ path, bytes }) => {
      const file = join(directory, name, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, bytes);
      return { run, path, file };
    });
  });
}

/** What Kafka's tool prints for each file. */
async function dump(files, flag) {
  const { stdout, stderr } = await runTool(DUMP_LOG, [
    flag,
    '--files',
    files.map(({ file }) => file).join(','),
  ]);
  assert.doesNotMatch(stdout + stderr, /isvalid: false|invalid bytes|Exception|Error at offset/i);
  const texts = stdout.split(/^Dumping .*\n/m).slice(1);
  assert.equal(texts.length, files.length);
  return texts;
}

const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

test("DumpLogSegments reads every lesson's partitions", async () => {
  const files = exportLessons(/^[a-z]/);
  for (const [index, text] of (await dump(files, '--print-data-log')).entries()) {
    const { run, path } = files[index];
    const { batches } = stateAt(run, run.events.length).logs.find(({ topic }) =>
      path.startsWith(`${topic}-`),
    );
    const markers = batches.filter(({ type }) => type !== 'data');
    if (path.endsWith('.txnindex')) {
      const aborts = markers.filter(({ type }) => type === 'abort');
      assert.deepEqual(
        matches(text, /lastOffset: (\d+)/g),
        aborts.map(({ baseOffset }) => `${baseOffset}`),
      );
      continue;
    }
    assert.equal(matches(text, /(isvalid: true)/g).length, batches.length);
    assert.deepEqual(
      matches(text, /payload: (.*)/g),
      batches.flatMap(({ records }) => records.map(({ value }) => value)),
    );
    assert.deepEqual(
      matches(text, /endTxnMarker: (\w+)/g),
      markers.map(({ type }) => type.toUpperCase()),
    );
  }
});

test("DumpLogSegments decodes the coordinators' logs", async () => {
  const transactions = await dump(exportLessons(/^__transaction_state.*log$/), '--transaction-log-decoder');
  const statuses = matches(transactions[0], /"transactionStatus":"(\w+)"/g);
  assert.deepEqual(
    statuses.join(' '),
    'Empty Ongoing PrepareCommit CompleteCommit Ongoing PrepareAbort CompleteAbort',
  );
  const offsets = await dump(exportLessons(/^__consumer_offsets.*log$/), '--offsets-decoder');
  assert.match(offsets[lessonNames().indexOf('ghost-messages')], /"offset":62/);
});

/** The calls that an application might make next, mostly legal, with an illegal one now and then. */
const NEXT_CALLS = {
  UNINITIALIZED: ['initTransactions', 'initTransactions', 'initTransactions', 'begin', 'commit'],
  READY: ['begin', 'begin', 'begin', 'begin', 'begin', 'abort', 'initTransactions'],
  IN_TRANSACTION: ['send', 'send', 'send', 'commit', 'commit', 'abort', 'begin', 'restart'],
  ABORTABLE_ERROR: ['abort', 'abort', 'commit', 'send'],
  FATAL_ERROR: ['restart', 'restart', 'begin', 'abort'],
};

/** Grows a script for three producers, two of them rivals, and notes how each call ends in the simulator. */
function simulate(seed, transactionVersion) {
  const draw = seeded(seed);
  const topic = `script-${seed}`;
  const ids = { a: `${topic}-x`, b: `${topic}-x`, c: `${topic}-y` };
  const scenario = {
    formatVersion: 1,
    cluster: { transactionVersion },
    topics: [{ name: topic }],
    actors: [
      ...Object.entries(ids).map(([name, transactionalId]) => ({ name, type: 'producer', transactionalId })),
      ...['read_committed', 'read_uncommitted'].map((name) => ({
        name,
        type: 'consumer',
        topics: [topic],
        isolation: name,
      })),
    ],
    steps: [],
  };
  const states = { a: 'UNINITIALIZED', b: 'UNINITIALIZED', c: 'UNINITIALIZED' };
  const calls = [];
  for (let number = 0; number < CALLS; number++) {
    const actor = 'aaabbc'[draw(6)];
    const choices = NEXT_CALLS[states[actor]];
    const call = choices[draw(choices.length)];
    scenario.steps.push(
      { actor, do: call, ...(call === 'send' && { topic, value: `v${number}` }) },
      { do: 'wait', ms: 50 },
    );
    const run = runScenario(scenario);
    const { producers, logs } = stateAt(run, run.events.length);
    const { state = 'UNINITIALIZED', epoch = -1 } = producers.find((each) => each.actor === actor) ?? {};
    const { error } =
      call === 'restart'
        ? {}
        : run.events.findLast((event) => event.actor === actor && event.kind === 'result');
    states[actor] = state;
    calls.push({
      line: `${actor}${seed} ${ids[actor]} ${call} ${topic} v${number}`,
      answer: `${error ?? 'NONE'} ${state} ${epoch}`,
      end: logs[0].highWatermark,
    });
  }
  scenario.steps.push({ actor: 'read_committed', do: 'read' }, { actor: 'read_uncommitted', do: 'read' });
  const run = runScenario(scenario);
  return { topic, calls, ...stateAt(run, run.events.length) };
}

function readTo(reader, topic, isolation, end) {
  return waitFor(`${topic} to end at ${end} under ${isolation}`, async () => {
    const { records, endOffset } = await reader.read(topic, { isolation });
    return BigInt(endOffset) === end && records;
  });
}

async function compareCalls(producers, reader, { topic, calls }) {
  for (const [index, { line, answer, end }] of calls.entries()) {
    assert.equal(answer, await producers.ask(line), line);
    // A marker is written after its call returns, and would race with the next call's record.
    const wroteMarker = !line.includes(' send ') && end > (calls[index - 1]?.end ?? 0n);
    if (wroteMarker) await readTo(reader, topic, 'read_uncommitted', end);
  }
}

async function compareLogs(reader, { topic, logs: [log], consumers }) {
  const text = ({ offset, value }) => `${offset} ${value}`;
  for (const { name: isolation, seen } of consumers) {
    const end = isolation === 'read_committed' ? log.lastStableOffset : log.highWatermark;
    assert.deepEqual(seen.map(text), (await readTo(reader, topic, isolation, end)).map(text));
  }
}

for (const transactionVersion of [1, 2]) {
  test(`simulated and real Java producers agree under transaction version ${transactionVersion}`, async (t) => {
    const cluster = await startCluster({ transactionVersion });
    t.after(() => cluster.stop());
    const [producers, reader] = await Promise.all([
      startJava('ScriptedProducers', [cluster.bootstrap]),
      startConsumer(cluster),
    ]);
    t.after(() => Promise.all([producers.stop(), reader.stop()]));

    const scripts = Array.from({ length: SCRIPTS }, (_, index) =>
      simulate(index + 100 * transactionVersion, transactionVersion),
    );
    for (const script of scripts) {
      await cluster.createTopic(script.topic);
      await compareCalls(producers, reader, script);
      await compareLogs(reader, script);
    }
    const answers = scripts.flatMap(({ calls }) => calls.map(({ answer }) => answer)).join();
    for (const error of ['ILLEGAL_STATE', 'PRODUCER_FENCED']) assert.ok(answers.includes(error), error);
  });
}

// Kafka's own tool reads the logs that the simulator exports.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { exportLogs, lessonNames, runLesson, stateAt } from 'kafka-xray/sim';
import { runTool, scratchDirectory } from './harness/index.mjs';

const DUMP_LOG = 'org.apache.kafka.tools.DumpLogSegments';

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

// `kafka-xray transactions list` against kafka-transactions.sh, whole process, on two real brokers.
// Java runs with the harness's quick-start flags, which favour it.
import assert from 'node:assert/strict';
import { runTool, startCluster } from '../kafka/harness/index.mjs';
import { initProducer, openSession } from '../kafka/oracle/transaction.mjs';
import { transactionsCommand } from '../node/support/mock-cluster.mjs';
import { heading, ratio, table } from './support/report.mjs';

const ROUNDS = 7;
const SIZES = [10, 2000];

const TOOLS = {
  ours: (args) => transactionsCommand(...args),
  java: (args) => runTool('org.apache.kafka.tools.TransactionsCommand', args),
};

async function addIds(sessions, from, to) {
  const coordinatorKeys = Array.from({ length: to - from }, (_, index) => `payments-${from + index}`);
  const { coordinators } = await sessions[0].call('FindCoordinator', 6, { keyType: 1, coordinatorKeys });
  await Promise.all(coordinators.map(({ key, nodeId }) => initProducer(sessions[nodeId - 1], key)));
}

/** The median milliseconds of each tool, run in turn. Both must print the same rows. */
async function measure(args, rowCount) {
  const times = { ours: [], java: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const rows = {};
    for (const [name, run] of Object.entries(TOOLS)) {
      const start = performance.now();
      const { stdout } = await run(args);
      times[name].push(performance.now() - start);
      rows[name] = stdout.split('\n').filter(Boolean).sort();
    }
    assert.deepEqual(rows.ours, rows.java);
    assert.equal(rows.ours.length, rowCount + 1);
  }
  return Object.values(times).map((samples) => samples.toSorted((a, b) => a - b)[ROUNDS >> 1]);
}

const cluster = await startCluster({ brokers: 2 });
const sessions = await Promise.all(cluster.brokers.map((broker) => openSession(broker)));
try {
  heading('transactions list, whole process');
  const row = table('Transactional ids', 'kafka-xray', 'Java', 'Sooner by');
  for (const [index, size] of SIZES.entries()) {
    await addIds(sessions, SIZES[index - 1] ?? 0, size);
    const [ours, java] = await measure(['--bootstrap-server', cluster.bootstrap, 'list'], size);
    row(String(size), `${Math.round(ours)} ms`, `${Math.round(java)} ms`, ratio(java, ours));
  }
} finally {
  for (const session of sessions) session.close();
  await cluster.stop();
}

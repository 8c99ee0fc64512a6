// `kafka-xray transactions list` against kafka-transactions.sh, whole process, on two real brokers.
// Java runs twice: with that script's heap and collector, and tuned to start quickly.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { kafkaJars, run, runTool, startCluster } from '../kafka/harness/index.mjs';
import { initProducer, openSession } from '../kafka/oracle/transaction.mjs';
import { transactionsCommand } from '../node/support/mock-cluster.mjs';
import { heading, ratio, table } from './support/report.mjs';

const ROUNDS = 5;
const SIZES = [10, 2000];

const JAVA_TOOL = 'org.apache.kafka.tools.TransactionsCommand';
const SCRIPT_FLAGS = ['-Xmx256M', '-server', '-XX:+UseG1GC', '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'];
const classPath = join(await kafkaJars(), '*');

const TOOLS = {
  ours: (args) => transactionsCommand(...args),
  java: (args) => run('java', [...SCRIPT_FLAGS, '-cp', classPath, JAVA_TOOL, ...args]),
  tuned: (args) => runTool(JAVA_TOOL, args),
};

const milliseconds = (time) => `${Math.round(time)} ms`;

async function addIds(sessions, from, to) {
  const coordinatorKeys = Array.from({ length: to - from }, (_, index) => `payments-${from + index}`);
  const { coordinators } = await sessions[0].call('FindCoordinator', 6, { keyType: 1, coordinatorKeys });
  await Promise.all(coordinators.map(({ key, nodeId }) => initProducer(sessions[nodeId - 1], key)));
}

/** The median milliseconds of each tool, run in turn. All must print the same rows. */
async function measure(args, rowCount) {
  const times = { ours: [], java: [], tuned: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const rows = {};
    for (const [name, tool] of Object.entries(TOOLS)) {
      const start = performance.now();
      const { stdout } = await tool(args);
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
  const row = table('Transactional ids', 'kafka-xray', 'Java', 'Sooner by', 'Tuned Java', 'Sooner by');
  for (const [index, size] of SIZES.entries()) {
    await addIds(sessions, SIZES[index - 1] ?? 0, size);
    const [ours, ...peers] = await measure(['--bootstrap-server', cluster.bootstrap, 'list'], size);
    row(
      String(size),
      milliseconds(ours),
      ...peers.flatMap((peer) => [milliseconds(peer), ratio(peer, ours)]),
    );
  }
} finally {
  for (const session of sessions) session.close();
  await cluster.stop();
}

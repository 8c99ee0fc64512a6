// `kafka-xray broker` beside Kafka 4.4: time to a first answer, memory, and Kafka's own performance tools.
// RECORDS sets the size of a throughput run, and ROUNDS their number. KFAKE may name a third broker:
// a program that serves on the port in its one argument, and creates topics on request.
import assert from 'node:assert/strict';
import { encodeRequest } from 'kafka-xray';
import { startBroker } from 'kafka-xray/broker';
import { connect, freePort, run, runTool, startCluster, waitFor } from '../kafka/harness/index.mjs';
import { spawnOwned } from '../kafka/harness/processes.mjs';
import { createTopic } from '../kafka/harness/topics.mjs';
import { MAIN } from '../node/support/command.mjs';
import { FULL_SIZE, FULL_SPEED, median, produceRate } from './support/kafka-tools.mjs';
import { heading, table } from './support/report.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const RECORDS = Number(process.env.RECORDS ?? 3_000_000);
const RECORD_BYTES = 100;

const FIRST_REQUEST = encodeRequest({
  api: 'Metadata',
  apiVersion: 4,
  correlationId: 1,
  clientId: 'bench',
  body: { topics: [] },
});

async function program(command, argsFor) {
  const port = await freePort();
  const child = spawnOwned(command, argsFor(String(port)), { stdio: 'ignore' });
  return { host: '127.0.0.1', port, pid: child.pid, stop: () => child.kill('SIGKILL') && child.exited };
}

async function kafka(javaOptions, config) {
  process.env._JAVA_OPTIONS = javaOptions;
  const { brokers, stop } = await startCluster({ config });
  process.env._JAVA_OPTIONS = FULL_SPEED;
  const [{ host, port, pid }] = brokers;
  return { host, port, pid, stop };
}

const BROKERS = {
  'kafka-xray': () => program(process.execPath, (port) => [MAIN, 'broker', '--port', port]),
  Kafka: () => kafka(FULL_SPEED, FULL_SIZE),
  'Tuned Kafka': () => kafka('', {}),
  ...(process.env.KFAKE && { kfake: () => program(process.env.KFAKE, (port) => [port]) }),
};

async function firstAnswer(endpoint) {
  const socket = await waitFor('the port', () => connect(endpoint).catch(() => {}), { intervalMs: 2 });
  await socket.request(FIRST_REQUEST);
  socket.close();
}

async function startUp(start) {
  const began = performance.now();
  const broker = await start();
  await firstAnswer(broker);
  const startMs = performance.now() - began;
  const { stdout } = await run('ps', ['-o', 'rss=', '-p', String(broker.pid)]);
  await broker.stop();
  return { startMs, residentMiB: Number(stdout) / 1024 };
}

async function furtherStartMs() {
  const times = [];
  for (let round = 0; round < 12; round++) {
    const began = performance.now();
    const broker = await startBroker();
    const [host, port] = broker.bootstrap.split(':');
    await firstAnswer({ host, port });
    times.push(performance.now() - began);
    await broker.close();
  }
  return median(times.slice(1));
}

/** Records a second, from each tool's own report. A first run, which is not counted, warms the broker up. */
async function throughput(start) {
  const broker = await start();
  await firstAnswer(broker);
  const server = ['--bootstrap-server', `${broker.host}:${broker.port}`];
  let rates;
  for (const topic of ['warm-up', 'measured']) {
    await createTopic([broker], topic);
    const common = [...server, '--topic', topic, '--num-records', RECORDS];
    const produce = await produceRate([...server, '--topic', topic], RECORDS, RECORD_BYTES);
    const consumed = await runTool('org.apache.kafka.tools.ConsumerPerformance', [
      ...common,
      '--group',
      topic,
      '--timeout',
      120_000,
    ]);
    const [names, values] = consumed.stdout
      .trim()
      .split('\n')
      .slice(-2)
      .map((line) => line.split(', '));
    const reported = (name) => Number(values[names.indexOf(name)]);
    assert.equal(reported('data.consumed.in.nMsg'), RECORDS);
    // Without the time to join the group.
    rates = { produce, consume: reported('fetch.nMsg.sec') };
  }
  await broker.stop();
  return rates;
}

process.env._JAVA_OPTIONS = FULL_SPEED;
const samples = Object.fromEntries(Object.keys(BROKERS).map((name) => [name, []]));
for (const measure of [startUp, throughput]) {
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, start] of Object.entries(BROKERS))
      if (measure === startUp || name !== 'Tuned Kafka')
        samples[name][round] = { ...samples[name][round], ...(await measure(start)) };
}

heading(`One broker; ${RECORDS} records of ${RECORD_BYTES} bytes in one partition`);
const row = table('Measure', ...Object.keys(BROKERS), 'Ours / Kafka');
const medians = (key) => Object.values(samples).map((rounds) => median(rounds.map((round) => round[key])));
function report(label, values) {
  const cells = Object.keys(BROKERS).map((_, index) => values[index]?.toFixed(values[index] < 100 ? 1 : 0));
  row(label, ...cells, (values[0] / values[1]).toPrecision(2));
}
report('First answer, whole process (ms)', medians('startMs'));
report('Resident memory by then (MiB)', medians('residentMiB'));
report('A further startBroker(), to its answer (ms)', [await furtherStartMs(), medians('startMs')[1]]);
report('kafka-producer-perf-test (records/s)', medians('produce'));
report('kafka-consumer-perf-test (records/s)', medians('consume'));

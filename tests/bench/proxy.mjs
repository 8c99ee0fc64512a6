// Kafka's producer performance tool, straight to Kafka 4.4 and through `kafka-xray proxy`.
// RECORDS and RECORD_BYTES set the size of a run, and ROUNDS their number.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchDirectory, startCluster } from '../kafka/harness/index.mjs';
import { spawnOwned } from '../kafka/harness/processes.mjs';
import { MAIN } from '../node/support/command.mjs';
import { FULL_SIZE, FULL_SPEED, median, produceRate } from './support/kafka-tools.mjs';
import { heading, isWanted, table } from './support/report.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const RECORDS = Number(process.env.RECORDS ?? 3_000_000);
const RECORD_BYTES = Number(process.env.RECORD_BYTES ?? 100);

const directory = scratchDirectory();
const store = (name) => fileURLToPath(new URL(`../fixtures/admin/${name}`, import.meta.url));
const properties = join(directory, 'tls.properties');
writeFileSync(
  properties,
  `security.protocol=SSL\nssl.truststore.type=PEM\nssl.truststore.location=${store('ca.crt')}\n`,
);

/** Each with the listener that it leads to. The proxy's output is read, and thrown away. */
const CASES = [
  ['Narrating', 'PLAINTEXT', []],
  ['With --json', 'PLAINTEXT', ['--json']],
  ['With --record', 'PLAINTEXT', ['--record', join(directory, 'proxy.pcap')]],
  ['To a TLS listener', 'TLS', []],
].filter(([name]) => isWanted(name));

process.env._JAVA_OPTIONS = FULL_SPEED;
const cluster = await startCluster({
  listeners: { TLS: 'SSL' },
  config: { ...FULL_SIZE, 'ssl.keystore.type': 'PEM', 'ssl.keystore.location': store('broker.pem') },
});
const [{ host, ports }] = cluster.brokers;
await cluster.createTopic('measured');

const flagsFor = (listener) => [
  ...['--bootstrap-server', `${host}:${ports[listener]}`],
  ...(listener === 'TLS' ? ['--command-config', properties] : []),
];
const rateAt = (flags) => produceRate([...flags, '--topic', 'measured'], RECORDS, RECORD_BYTES);

async function rateThroughProxy(flags) {
  const proxy = spawnOwned(process.execPath, [MAIN, 'proxy', ...flags], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const firstOutput = await new Promise((resolve) => proxy.stdout.once('data', resolve).resume());
  const rate = await rateAt(['--bootstrap-server', /127\.0\.0\.1:\d+/.exec(firstOutput)[0]]);
  proxy.kill('SIGINT');
  assert.equal(await proxy.exited, 0);
  return rate;
}

const listeners = [...new Set(CASES.map(([, listener]) => listener))];
const rates = Object.fromEntries([...listeners, ...CASES.map(([name]) => name)].map((name) => [name, []]));
// These runs warm the broker up.
for (const listener of listeners) await rateAt(flagsFor(listener));
for (let round = 0; round < ROUNDS; round++) {
  for (const listener of listeners) rates[listener].push(await rateAt(flagsFor(listener)));
  for (const [name, listener, flags] of CASES)
    rates[name].push(await rateThroughProxy([...flagsFor(listener), ...flags]));
}
await cluster.stop();

heading(`kafka-producer-perf-test; ${RECORDS} records of ${RECORD_BYTES} bytes, in records a second`);
const row = table('Proxy', 'Direct', 'Proxied', 'Share kept');
for (const [name, listener] of CASES) {
  const [direct, proxied] = [median(rates[listener]), median(rates[name])];
  row(name, direct.toFixed(0), proxied.toFixed(0), (proxied / direct).toFixed(2));
}

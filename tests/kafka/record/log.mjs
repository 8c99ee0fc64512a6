// Remakes tests/fixtures/log/recorded, which the page also shows: node tests/kafka/record/log.mjs
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { waitFor } from '../harness/index.mjs';
import { startWorkload, writeBehindCoordinator } from '../log/workload.mjs';

const TARGET = fileURLToPath(new URL('../../fixtures/log/recorded', import.meta.url));

let serial = 1000;
const events = (count, type) =>
  Array.from({ length: count }, () => ({
    key: `order-${++serial}`,
    value: JSON.stringify({ type, cents: 250 + ((serial * 7919) % 9000) }),
    headers: [{ key: 'schema', value: 'v2' }],
  }));

/** One transaction is left open, and holds up everything after it. */
async function stuck(workload, { checkout, refunds, audit, billing }) {
  const topic = 'orders';
  await workload.cluster.createTopic(topic, { config: { 'internal.segment.bytes': 1900 } });
  await checkout.begin();
  await checkout.send(topic, events(4, 'placed'));
  await refunds.begin();
  await refunds.send(topic, events(3, 'refunded'));
  await checkout.send(topic, events(3, 'placed'));
  await checkout.commit();
  await audit.send(topic, events(3, 'viewed'));
  await refunds.send(topic, events(2, 'refunded'));
  await refunds.abort();
  await checkout.begin();
  await checkout.send(topic, events(4, 'placed'));
  await checkout.commit();
  await waitFor('the markers', async () => (await workload.step('openTransactions', { topic })).length === 0);
  await billing.begin();
  await billing.send(topic, events(3, 'invoiced'));
  await pause(3000);
  await checkout.begin();
  await checkout.send(topic, events(5, 'placed'));
  await audit.send(topic, events(2, 'viewed'));
  await checkout.commit();
  await refunds.begin();
  await refunds.send(topic, events(3, 'refunded'));
  await refunds.commit();
  await audit.send(topic, events(3, 'viewed'));
}

async function hanging(workload, { checkout }) {
  const topic = 'shipments';
  await workload.cluster.createTopic(topic);
  for (const isLast of [false, true]) {
    await checkout.begin();
    await checkout.send(topic, events(5, 'shipped'));
    await checkout.commit();
    if (!isLast)
      await writeBehindCoordinator(workload.cluster, {
        transactionalId: 'warehouse',
        topic,
        records: events(2, 'packed'),
      });
  }
}

async function compacted(workload, { checkout, refunds }) {
  const topic = 'balances';
  const config = {
    'internal.segment.bytes': 1024,
    'cleanup.policy': 'compact',
    'min.cleanable.dirty.ratio': 0,
  };
  await workload.cluster.createTopic(topic, { config });
  for (let round = 0; round < 7; round++) {
    const producer = round % 3 === 1 ? refunds : checkout;
    await producer.begin();
    await producer.send(
      topic,
      events(5, 'balance').map((it, index) => ({ ...it, key: `account-${round + index * 2}` })),
    );
    await (producer === refunds ? producer.abort() : producer.commit());
  }
  await waitFor('compaction', async () => (await workload.read(topic)).records.length < 28);
}

async function save(workload, topic, flag) {
  const { copy, committed, uncommitted, open } = await workload.observe(topic);
  const directory = join(TARGET, `${topic}-0`);
  cpSync(copy, directory, { recursive: true, filter: (path) => !path.endsWith('.deleted') });
  const files = readdirSync(directory).filter((name) => /^\d/.test(name));
  const { stdout } = await workload.dump('--files', files.map((name) => join(directory, name)).join(), flag);
  writeFileSync(`${directory}.dump.txt`, stdout.replaceAll(`${TARGET}/`, ''));
  return {
    highWatermark: uncommitted.endOffset,
    lastStableOffset: committed.endOffset,
    readCommitted: committed.records.map(({ offset }) => offset),
    readUncommitted: uncommitted.records.map(({ offset }) => offset),
    openTransactions: open,
  };
}

const workload = await startWorkload(2);
try {
  const transactional = (name, compression) =>
    workload.producer(name, { 'transactional.id': name, 'compression.type': compression });
  const producers = {
    checkout: await transactional('checkout', 'none'),
    refunds: await transactional('refunds', 'zstd'),
    billing: await transactional('billing', 'none'),
    audit: await workload.producer('audit', { 'compression.type': 'gzip' }),
  };
  await stuck(workload, producers);
  await hanging(workload, producers);
  await compacted(workload, producers);
  await workload.step('consume', {
    topic: 'orders',
    offset: 22,
    config: { 'group.id': 'fulfilment', 'enable.auto.commit': false },
  });
  rmSync(TARGET, { recursive: true, force: true });
  mkdirSync(TARGET, { recursive: true });
  const flags = { __transaction_state: '--transaction-log-decoder', __consumer_offsets: '--offsets-decoder' };
  for (const topic of ['orders', 'shipments', 'balances', ...Object.keys(flags)]) {
    const expected = await save(workload, topic, flags[topic] ?? '--print-data-log');
    writeFileSync(join(TARGET, `${topic}-0.expected.json`), `${JSON.stringify(expected)}\n`);
  }
} finally {
  await workload.stop();
}

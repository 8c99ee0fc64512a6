// Requests to a broker of the case's own. A closed connection counts as LIMIT.
import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { CodecError } from 'kafka-xray';
import { startBroker } from 'kafka-xray/broker';
import { waitFor } from '../../kafka/harness/wait.mjs';
import { addressOf, clientOf, errorName, frameOf } from '../support/broker.mjs';
import { bytes, int32, MIB, many, request } from './bytes.mjs';
import { LIMIT, SLOW } from './endings.mjs';

const REFUSED = 'POLICY_VIOLATION';

function check(code) {
  if (code !== 0) throw new CodecError(errorName(code), 'the broker refused');
}

/** However `use` ends, the broker must then answer another client. */
const withBroker = (use, options) => async () => {
  const notices = [];
  const broker = await startBroker({ topics: { orders: 1 }, onNotice: (it) => notices.push(it), ...options });
  try {
    await use(await clientOf(broker), broker, notices);
  } catch (error) {
    throw error.name === 'CodecError' || notices.length === 0 ? error : new CodecError(LIMIT, notices[0]);
  } finally {
    const other = await clientOf(broker);
    const body = { clientSoftwareName: 'a', clientSoftwareVersion: '1' };
    check((await other.call('ApiVersions', 3, body)).errorCode);
    await broker.close();
  }
};

const forever = (step) => async (client, broker) => {
  for (let index = 0; ; index++) await step(client, index, broker);
};

async function createTopic(client, name, numPartitions) {
  const { topics } = await client.call('CreateTopics', 7, {
    topics: [{ name, numPartitions, replicationFactor: 1 }],
  });
  check(topics[0].errorCode);
}

const LARGE = { records: [{ value: Buffer.alloc(1_000_000) }] };

export const broker = {
  'a request that declares 2 GiB': [
    LIMIT,
    withBroker((client) => client.request(bytes(int32(2 ** 31 - 1), [0, 3, 0, 1]))),
  ],
  'a request of a million entries': [
    LIMIT,
    withBroker((client) => client.request(request(3, 1, int32(1_000_000), Buffer.alloc(2_000_000)))),
  ],
  'a topic of 2 billion partitions': [REFUSED, withBroker((client) => createTopic(client, 'a', 2 ** 31 - 1))],
  'ever more partitions': [
    REFUSED,
    withBroker(forever((client, index) => createTopic(client, `t${index}`, 10_000))),
    SLOW,
  ],
  'ever more records': [
    REFUSED,
    withBroker(forever(async (client) => check((await client.write(LARGE)).errorCode))),
    SLOW,
  ],
  'ever more transactional ids': [
    REFUSED,
    withBroker(
      forever(async (client, index) => {
        const body = { transactionalId: `${index}`.padEnd(30_000), transactionTimeoutMs: 1000 };
        check((await client.call('InitProducerId', 5, body)).errorCode);
      }),
      { maxMemoryMiB: 64 },
    ),
    SLOW,
  ],
  'ever more faults': [
    LIMIT,
    withBroker(forever((_, __, served) => served.inject({ action: 'drop', message: { api: 'EndTxn' } }))),
  ],
  'a jump of more than 366 days': [
    'INVALID_VALUE',
    withBroker((_, served) => served.advance(367 * 86_400_000)),
  ],
  'many clients that do not read': [
    LIMIT,
    withBroker(async (client, served, notices) => {
      for (let count = 0; count < 50; count++) await client.write(LARGE);
      const partitions = [{ partition: 0, partitionMaxBytes: 64 * MIB }];
      const fetch = frameOf('Fetch', 12, { topics: [{ topic: 'orders', partitions }] });
      const sockets = many(100, () => connect(addressOf(served.bootstrap)).on('error', () => {}));
      for (const socket of sockets) socket.pause().unref().write(fetch);
      await waitFor('closed connections', () => notices.length > 0);
      throw new CodecError(LIMIT, notices[0]);
    }),
    SLOW,
  ],
  'a thousand clients, each wrong in its own way': [
    'OK',
    withBroker(async (_, served, notices) => {
      for (let index = 0; index < 1000; index++)
        await assert.rejects(
          (await clientOf(served)).request(request(100 + (index % 100), Math.floor(index / 100))),
        );
      assert.equal(notices.length, 200);
    }),
    SLOW,
  ],
  'one transaction and its partition, described 100,000 times': [
    'OK',
    withBroker(async (client) => {
      await client.begin('t', 'v');
      const transactionalIds = Array(100_000).fill('t');
      const { transactionStates } = await client.call('DescribeTransactions', 0, { transactionalIds });
      assert.equal(transactionStates.length, 1);
      const asked = Array(50_000).fill({ name: 'orders', partitionIndexes: [0, 0] });
      const { topics } = await client.call('DescribeProducers', 0, { topics: asked });
      assert.equal(topics.flatMap(({ partitions }) => partitions).length, 1);
    }),
  ],
  'a fetch that names one full partition 100,000 times': [
    'OK',
    withBroker(async (client) => {
      await client.write(LARGE);
      const partitions = Array(100_000).fill({ partition: 0, fetchOffset: 0n, partitionMaxBytes: 64 * MIB });
      await client.call('Fetch', 12, { maxBytes: 2 ** 31 - 1, topics: [{ topic: 'orders', partitions }] });
    }),
    SLOW,
  ],
};

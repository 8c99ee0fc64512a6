import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { encodeResponse } from 'kafka-xray';
import { createAdmin } from 'kafka-xray/admin';
import { ERROR, HANG_UP, inTurn, mockCluster, SILENCE, sampleData } from './support/mock-cluster.mjs';

// The client's timeouts count ticks, so a stall of any length costs one. The brokers share this event
// loop and move on with every tick, so only a broker that is meant to be silent can miss a deadline.
const TICK_MS = 10;
globalThis.setTimeout = (expire, ms) => {
  let left = ms;
  const timer = setInterval(() => {
    left -= TICK_MS;
    if (left > 0) return;
    clearInterval(timer);
    expire();
  }, TICK_MS);
  return timer;
};

/** For tests that run into the deadline: ten times the ticks that their healthy broker needs. */
const SHORT = { timeoutMs: 3000 };
const ids = ({ transactions }) => transactions.map(({ transactionalId }) => transactionalId);
const verdicts = ({ partitions }) => partitions.map(({ openTransactions }) => openTransactions[0]?.verdict);
const HANGING = { topic: 'orders', partition: 1, startOffset: 12 };

describe('listing', { concurrency: true }, () => {
  test('asks every broker and sends each filter', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    const filters = {
      transactionalIdPattern: 'b.*',
      durationFilterMs: 5,
      states: ['Ongoing'],
      producerIds: [7],
    };
    assert.deepEqual(await cluster.admin().listTransactions(filters), {
      transactions: [{ transactionalId: 'billing', coordinator: 1, producerId: 7n, state: 'Ongoing' }],
      failures: [],
    });
    const body = {
      stateFilters: ['Ongoing'],
      producerIdFilters: [7n],
      durationFilter: 5n,
      transactionalIdPattern: 'b.*',
    };
    assert.deepEqual(
      cluster.received('ListTransactions').map((request) => request.body),
      [body, body],
    );
  });

  test('agrees a version with each broker, and never drops a filter', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).maxVersions = { ListTransactions: 0 };
    const admin = cluster.admin();
    const unsupported = { code: 'UNSUPPORTED_VERSION', message: /broker 2 .* up to v0/ };
    await assert.rejects(admin.listTransactions({ transactionalIdPattern: 'b.*' }), unsupported);
    await assert.rejects(admin.listTransactions({ durationFilterMs: 0 }), unsupported);
    assert.deepEqual(
      ids(await admin.listTransactions({ durationFilterMs: -5, transactionalIdPattern: '' })),
      ['billing', 'shipping'],
    );
    const toOld = cluster.received('ListTransactions').filter(({ broker }) => broker === 2);
    assert.deepEqual(
      toOld.map(({ apiVersion }) => apiVersion),
      [0],
    );
  });

  test('falls back to ApiVersions v0, and names an API that a broker lacks', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    const tooNew = { errorCode: ERROR.UNSUPPORTED_VERSION, apiKeys: [{ apiKey: 18, maxVersion: 2 }] };
    cluster.broker(1).maxVersions = { ListTransactions: -1, Metadata: 7 };
    cluster.broker(1).on.ApiVersions = (_, { api, apiVersion, correlationId }) =>
      apiVersion > 2 ? encodeResponse({ api, apiVersion: 0, correlationId, body: tooNew }) : undefined;
    await assert.rejects(cluster.admin().listTransactions(), /broker 1 .* does not support ListTransactions/);
  });

  test('a timeout is a disconnect: it reconnects and retries, as for a loading coordinator', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).on.ListTransactions = inTurn(SILENCE, HANG_UP, {
      errorCode: ERROR.COORDINATOR_LOAD_IN_PROGRESS,
    });
    const retried = [];
    const admin = cluster.admin({ requestTimeoutMs: 1000, onRetry: (error) => retried.push(error.message) });
    assert.deepEqual(ids(await admin.listTransactions()), ['billing', 'shipping']);
    assert.ok(cluster.broker(2).connections >= 3);
    assert.match(retried.join('\n'), /did not answer ListTransactions within 1000 ms/);
  });

  test('a frozen bootstrap server does not hold up the next', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).isFrozen = true;
    const admin = cluster.admin({
      bootstrapServers: [cluster.broker(2).address, cluster.broker(1).address],
      requestTimeoutMs: 600_000,
      timeoutMs: 60_000,
    });
    assert.equal((await admin.describeTransaction('billing')).state, 'Ongoing');
  });

  test('is partial if a broker stays silent', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).isFrozen = true;
    const list = await cluster.admin(SHORT).listTransactions();
    assert.deepEqual(ids(list), ['billing']);
    assert.match(list.failures.join(), /^AdminError: broker 2 \(127.0.0.1:\d+\) did not answer/);
  });

  test('is partial if a dead coordinator has left the metadata', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).isListed = false;
    cluster.topics.__transaction_state[1] = { leader: -1, replicas: [2] };
    const list = await cluster.admin(SHORT).listTransactions();
    assert.deepEqual(ids(list), ['billing']);
    assert.match(list.failures.join(), /broker 2 is down/);
  });

  test('asks again the broker that takes over from a dead one', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).on.ListTransactions = () => HANG_UP;
    const failOver = () => {
      cluster.broker(2).isListed = false;
      cluster.topics.__transaction_state[1].leader = 1;
      cluster.transactions[1].coordinator = 1;
    };
    const list = await cluster.admin({ onRetry: failOver }).listTransactions();
    assert.deepEqual([ids(list), list.failures], [['billing', 'shipping'], []]);
  });
});

describe('one transaction', { concurrency: true }, () => {
  test('follows a coordinator that has moved, with either form of FindCoordinator', async (t) => {
    for (const FindCoordinator of [3, 6]) {
      const cluster = await mockCluster(t, sampleData());
      cluster.broker(1).maxVersions = { FindCoordinator };
      cluster.broker(1).on.DescribeTransactions = () => {
        cluster.transactions[0].coordinator = 2;
        return { transactionStates: [{ transactionalId: 'billing', errorCode: ERROR.NOT_COORDINATOR }] };
      };
      const { coordinator, partitions } = await cluster.admin().describeTransaction('billing');
      assert.deepEqual([coordinator, partitions], [2, [{ topic: 'orders', partition: 2 }]]);
    }
  });

  test('gives the last real cause at the deadline', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    const loading = {
      transactionStates: [{ transactionalId: 'billing', errorCode: ERROR.COORDINATOR_LOAD_IN_PROGRESS }],
    };
    cluster.broker(1).on.DescribeTransactions = inTurn(loading, SILENCE);
    await assert.rejects(cluster.admin(SHORT).describeTransaction('billing'), {
      code: 'COORDINATOR_LOAD_IN_PROGRESS',
      message: /gave up after 3000 ms/,
    });
  });

  test('terminating waits for the abort, and never creates a misspelt id', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(1).on.InitProducerId = inTurn({ errorCode: ERROR.CONCURRENT_TRANSACTIONS });
    const admin = cluster.admin();
    await assert.rejects(admin.forceTerminateTransaction('biling'), { code: 'TRANSACTIONAL_ID_NOT_FOUND' });
    await admin.forceTerminateTransaction('billing', { dryRun: true });
    assert.equal(cluster.received('InitProducerId').length, 0);
    await admin.forceTerminateTransaction('billing');
    assert.equal(cluster.received('InitProducerId').length, 2);
  });

  test("an abort whose answer was lost is not repeated on the producer's next transaction", async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).on.WriteTxnMarkers = () => {
      cluster.topics.orders[1].producers[0].currentTxnStartOffset = 31;
      return HANG_UP;
    };
    assert.equal((await cluster.admin().abortTransaction(HANGING)).coordinatorEpoch, 0);
    assert.equal(cluster.received('WriteTxnMarkers').length, 1);
  });

  test('a dry run of abort gives the verdict and writes nothing', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    const admin = cluster.admin();
    const dryRun = { dryRun: true };
    assert.equal((await admin.abortTransaction(HANGING, dryRun)).verdict, 'hanging');
    assert.equal(
      (await admin.abortTransaction({ ...HANGING, partition: 2, startOffset: 4 }, dryRun)).verdict,
      'open',
    );
    await admin.abortTransaction(
      { topic: 'orders', partition: 1, producerId: 7, producerEpoch: 0, coordinatorEpoch: 0 },
      dryRun,
    );
    await assert.rejects(admin.abortTransaction({ ...HANGING, startOffset: 13 }), /open ones start at 12/);
    await assert.rejects(admin.abortTransaction(HANGING, { dryrun: true }), { code: 'INVALID_VALUE' });
    assert.equal(cluster.received('WriteTxnMarkers').length, 0);
  });
});

describe('diagnosis', { concurrency: true }, () => {
  test('tells hanging from open and ending', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    const diagnose = async () => verdicts(await cluster.admin().diagnose({ topic: 'orders' }));
    assert.deepEqual(await diagnose(), [undefined, 'hanging', 'open']);
    cluster.transactions[0].transactionState = 'PrepareCommit';
    assert.deepEqual(await diagnose(), [undefined, 'hanging', 'ending']);
    cluster.transactions.length = 0;
    assert.deepEqual(await diagnose(), [undefined, 'hanging', 'hanging']);
  });

  test('a transaction that ends while its coordinator is asked is not called hanging', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.broker(2).on.DescribeTransactions = () => {
      cluster.topics.orders[1].producers[0].currentTxnStartOffset = -1;
    };
    assert.deepEqual(verdicts(await cluster.admin().diagnose({ topic: 'orders', partition: 1 })), [
      undefined,
    ]);
  });

  test('a silent coordinator leaves only its own transactions unknown', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.topics.orders[1].leader = 1;
    cluster.broker(2).isFrozen = true;
    const admin = cluster.admin(SHORT);
    const [diagnosis, search, own] = await Promise.all([
      admin.diagnose({ topic: 'orders' }),
      admin.findHanging({ topic: 'orders' }),
      admin.diagnose({ topic: 'orders', partition: 2 }),
    ]);
    assert.deepEqual(verdicts(diagnosis), [undefined, 'unknown', 'open']);
    assert.deepEqual(search.transactions, []);
    for (const { failures } of [diagnosis, search]) assert.match(failures.join(), /broker 2/);
    assert.deepEqual(own.failures, []);
  });

  test('follows a leader that has moved, and names a partition that has none', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.topics.orders[0] = { leader: -1, replicas: [3] };
    cluster.broker(2).on.ListOffsets = () => {
      cluster.topics.orders[1].leader = 1;
    };
    const { partitions, failures } = await cluster.admin(SHORT).diagnose({ topic: 'orders' });
    const outline = partitions.map((p) => [p.partition, p.leader, p.lastStableOffset, p.highWatermark]);
    assert.deepEqual(outline, [
      [1, 1, 12n, 30n],
      [2, 1, 4n, 9n],
    ]);
    assert.match(failures.join(), /orders-0 has no leader; its replicas are on broker 3/);
  });

  test('findHanging keeps to its broker and its age, across thousands of partitions', async (t) => {
    const cluster = await mockCluster(t, sampleData());
    cluster.topics.wide = Array.from({ length: 2000 }, () => ({ leader: 2 }));
    const admin = cluster.admin();
    const found = async (search) =>
      (await admin.findHanging(search)).transactions.map((open) => open.startOffset);
    assert.deepEqual(await found({ brokerId: 2 }), [12n]);
    assert.deepEqual(await found({ brokerId: 1 }), []);
    assert.deepEqual(await found({ topic: 'orders', maxTransactionTimeoutMs: 3_600_000 }), []);
    await assert.rejects(found({ brokerId: 9 }), /no live broker 9/);
    await assert.rejects(found({ topic: 'order' }), /the topic "order" does not exist/);
    await assert.rejects(found({ topic: 'orders', partition: 3 }), /has no partition 3/);
    assert.ok(cluster.received('Metadata').every(({ body }) => !body.allowAutoTopicCreation));
  });
});

test('an answer of many network reads arrives whole', async (t) => {
  const transactions = Array.from({ length: 30_000 }, (_, index) => ({
    coordinator: 1,
    transactionalId: `id-${100_000 + index}`,
    producerId: BigInt(index),
  }));
  const cluster = await mockCluster(t, { transactions });
  assert.deepEqual(ids(await cluster.admin().listTransactions()), ids({ transactions }));
});

describe('misuse', () => {
  test('what is not a Kafka response fails at once', async (t) => {
    const cluster = await mockCluster(t);
    const answers = [
      [Buffer.from('HTTP/1.1 400 Bad Request\r\n'), /answered with HTTP/],
      [Buffer.from('15030300020250', 'hex'), /expects TLS/],
      [Buffer.from('00000003010203', 'hex'), /bad ApiVersions v3 response/],
      [
        encodeResponse({ api: 'ApiVersions', apiVersion: 3, correlationId: 99, body: {} }),
        /correlation id is 99/,
      ],
    ];
    for (const [answer, message] of answers) {
      cluster.broker(1).on.ApiVersions = () => answer;
      await assert.rejects(cluster.admin().listTransactions(), { message, retriable: false });
    }
  });

  test('options are checked, and there is no default server', () => {
    assert.throws(() => createAdmin({}), /no bootstrap server/);
    assert.throws(() => createAdmin({ bootstrapServers: '127.0.0.1' }), /is not HOST:PORT/);
    assert.throws(() => createAdmin({ bootstrapServers: '127.0.0.1:1', ssl: true }), /no key "ssl"/);
    assert.throws(() => createAdmin({ bootstrapServers: '127.0.0.1:1', timeoutMs: '5' }), /timeoutMs/);
  });

  test('closing fails what is in progress, and whatever follows', async (t) => {
    const cluster = await mockCluster(t);
    const admin = cluster.admin();
    cluster.broker(1).on.Metadata = () => {
      admin.close();
      return SILENCE;
    };
    await assert.rejects(admin.listTransactions(), { code: 'CLOSED' });
    await assert.rejects(admin.describeTransaction('billing'), { code: 'CLOSED' });
  });
});

// A transactional producer made of nothing but our encoder and a socket.
import assert from 'node:assert/strict';
import { decodeResponse, encodeBatch, encodeRequest } from 'kafka-xray';
import { connect, waitFor } from '../harness/index.mjs';

// COORDINATOR_LOAD_IN_PROGRESS, COORDINATOR_NOT_AVAILABLE, NOT_COORDINATOR, CONCURRENT_TRANSACTIONS
const NOT_YET = [14, 15, 16, 51];

function firstErrorCode(value) {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return 0;
  return value.errorCode || Object.values(value).map(firstErrorCode).find(Boolean) || 0;
}

/** One connection. `frames` lists each exchange that succeeded. */
export async function openSession(broker, clientId = 'kafka-xray') {
  const socket = await connect(broker);
  const frames = [];
  let correlationId = 0;

  async function attempt(api, apiVersion, body) {
    const header = { api, apiVersion, correlationId: ++correlationId };
    const request = { time: Date.now(), direction: 'request', ...header };
    const sent = encodeRequest({ ...header, clientId, body });
    const received = await socket.request(sent);
    const response = decodeResponse(received, { api, apiVersion });
    assert.equal(response.correlationId, header.correlationId);
    const errorCode = firstErrorCode(response.body);
    if (NOT_YET.includes(errorCode)) return undefined;
    assert.equal(errorCode, 0, `${api} v${apiVersion} was refused`);
    frames.push(
      { ...request, bytes: sent },
      { ...request, time: Date.now(), direction: 'response', bytes: received },
    );
    return response.body;
  }
  const call = (api, ...rest) => waitFor(`${api} to succeed`, () => attempt(api, ...rest));
  return { call, frames, close: socket.close };
}

/** Transaction version 2 adds partitions implicitly and bumps the epoch at every end. */
const PROTOCOLS = {
  1: { produce: 11, endTxn: 4, addsPartitions: true },
  2: { produce: 12, endTxn: 5, addsPartitions: false },
};

/** Gets a producer id. `coordinator` is a session with the id's coordinator. */
export async function initProducer(coordinator, transactionalId, { protocol = 2, timeoutMs = 60_000 } = {}) {
  const versions = PROTOCOLS[protocol];
  let { producerId, producerEpoch } = await coordinator.call('InitProducerId', 5, {
    transactionalId,
    transactionTimeoutMs: timeoutMs,
  });
  const sequences = new Map();

  /** Writes without telling the coordinator, as a delayed request would. */
  async function produce(leader, topic, records, { partition = 0, compression = 'none' } = {}) {
    const baseSequence = sequences.get(`${topic}-${partition}`) ?? 0;
    sequences.set(`${topic}-${partition}`, baseSequence + records.length);
    const batch = encodeBatch({
      records,
      compression,
      producerId,
      producerEpoch,
      baseSequence,
      isTransactional: true,
    });
    const { responses } = await leader.call('Produce', versions.produce, {
      transactionalId,
      acks: -1,
      timeoutMs: 30_000,
      topicData: [{ name: topic, partitionData: [{ index: partition, records: batch }] }],
    });
    return responses[0].partitionResponses[0].baseOffset;
  }

  async function send(leader, topic, records, options = {}) {
    if (versions.addsPartitions) {
      await coordinator.call('AddPartitionsToTxn', 3, {
        v3AndBelowTransactionalId: transactionalId,
        v3AndBelowProducerId: producerId,
        v3AndBelowProducerEpoch: producerEpoch,
        v3AndBelowTopics: [{ name: topic, partitions: [options.partition ?? 0] }],
      });
    }
    return produce(leader, topic, records, options);
  }

  async function end(committed) {
    const ended = await coordinator.call('EndTxn', versions.endTxn, {
      transactionalId,
      producerId,
      producerEpoch,
      committed,
    });
    if (protocol === 2) {
      ({ producerId, producerEpoch } = ended);
      sequences.clear();
    }
    // EndTxn is answered before the markers are written.
    await waitFor('the markers', async () => {
      const known = coordinator.frames.length;
      const { transactionStates } = await coordinator.call('DescribeTransactions', 0, {
        transactionalIds: [transactionalId],
      });
      coordinator.frames.length = known;
      return transactionStates[0].transactionState.startsWith('Complete');
    });
  }
  return { producerId, produce, send, commit: () => end(true), abort: () => end(false) };
}

export const payments = (first, count) =>
  Array.from({ length: count }, (_, index) => ({
    key: `order-${first + index}`,
    value: JSON.stringify({
      order: first + index,
      cents: 499 + 250 * ((first + index) % 7),
      currency: 'EUR',
    }),
    headers: [{ key: 'source', value: 'checkout' }],
  }));

/** On a cluster of one broker: commits 40 records, aborts 20, lists by pattern, and fetches. */
export async function commit40Abort20(cluster, { topic, transactionalId, protocol }) {
  await cluster.createTopic(topic);
  const session = await openSession(cluster.brokers[0], 'checkout');
  await session.call('ApiVersions', 4, { clientSoftwareName: 'kafka-xray', clientSoftwareVersion: '0.1.0' });
  await session.call('FindCoordinator', 6, { keyType: 1, coordinatorKeys: [transactionalId] });
  const producer = await initProducer(session, transactionalId, { protocol });

  await producer.send(session, topic, payments(1, 20), { compression: 'gzip' });
  await producer.send(session, topic, payments(21, 20), { compression: 'zstd' });
  await producer.commit();
  await producer.send(session, topic, payments(41, 10), { compression: 'snappy' });
  await producer.send(session, topic, payments(51, 10), { compression: 'lz4' });
  await producer.abort();

  const listed = await session.call('ListTransactions', 2, { transactionalIdPattern: `${topic}-.*` });
  const fetched = await session.call('Fetch', 12, {
    maxBytes: 1 << 20,
    isolationLevel: 1,
    topics: [{ topic, partitions: [{ partition: 0, fetchOffset: 0, partitionMaxBytes: 1 << 20 }] }],
  });
  session.close();
  return {
    producerId: producer.producerId,
    frames: session.frames,
    listed,
    fetched: fetched.responses[0].partitions[0],
  };
}

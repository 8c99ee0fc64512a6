import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster, waitFor } from '../harness/index.mjs';
import { Session } from './session.mjs';

/** One broker, set up as sim/tests/broker_replay sets up the model. */
export async function startOracle(settings) {
  const cluster = await startCluster({
    transactionVersion: settings.transactionVersion,
    config: {
      'transaction.partition.verification.enable': settings.verification,
      'auto.create.topics.enable': false,
      // With one thread, requests from different connections are served in the order sent.
      'num.io.threads': 1,
      'log.index.size.max.bytes': 4096,
    },
  });
  cluster.settings = settings;
  cluster.markerProbe = new MarkerProbe(cluster);
  await cluster.markerProbe.session.open();
  await cluster.markerProbe.prepare();
  return cluster;
}

/**
 * Makes the broker recover from its logs alone, as after a crash. Killing it would do that too,
 * but it could not register again until its old session had timed out.
 */
export async function crashAndRestart(cluster) {
  const [broker] = cluster.brokers;
  await broker.shutDown();
  for (const file of readdirSync(broker.logDirectory, { recursive: true })) {
    if (/\.snapshot$|cleanshutdown$/.test(file)) rmSync(join(broker.logDirectory, file));
  }
  await broker.start();
  await cluster.markerProbe.session.reconnect();
  await cluster.markerProbe.prepare();
}

/** Markers go out in order, so once a later transaction is complete, earlier ones were tried. */
class MarkerProbe {
  #producer;
  #latest = Promise.resolve();

  constructor(cluster) {
    this.session = new Session(cluster, 'probe');
  }

  /** Also waits for both coordinators. */
  async prepare() {
    const transactionalId = 'probe';
    const ready = (api, version, body) =>
      waitFor(`${api} to succeed`, async () => {
        const response = await this.session.peek(api, version, body);
        return response.errorCode === 0 && response;
      });
    for (const keyType of [0, 1]) await ready('FindCoordinator', 3, { key: 'probe', keyType });
    await ready('OffsetFetch', 7, { groupId: 'probe', topics: null });
    // The first new producer id after a start is refused, while the broker fetches a block of them.
    await ready('InitProducerId', 4, { transactionalId: null, transactionTimeoutMs: 900_000 });
    const { producerId, producerEpoch } = await ready('InitProducerId', 4, {
      transactionalId,
      transactionTimeoutMs: 900_000,
    });
    this.#producer = { transactionalId, producerId, producerEpoch };
  }

  flush() {
    this.#latest = this.#latest.then(async () => {
      await this.session.peek('AddOffsetsToTxn', 3, { ...this.#producer, groupId: 'probe' });
      await this.session.peek('EndTxn', 3, this.#producer);
      const isComplete = async () => (await this.session.peek('EndTxn', 3, this.#producer)).errorCode === 0;
      await waitFor('the probe to complete', isComplete, { intervalMs: 2 });
    });
    return this.#latest;
  }
}

// A real KRaft cluster on loopback. Broker 1 is also the only controller.
import { rmSync } from 'node:fs';
import { Broker } from './broker.mjs';
import { freePort, LOOPBACK } from './ports.mjs';
import { scratchDirectory } from './processes.mjs';
import { createTopic } from './topics.mjs';

const CLUSTER_ID = 'a2Fma2EteHJheS10ZXN0cw';

const SMALL_AND_QUICK = {
  'offsets.topic.replication.factor': 1,
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  'share.coordinator.state.topic.num.partitions': 1,
  'share.coordinator.state.topic.replication.factor': 1,
  'share.coordinator.state.topic.min.isr': 1,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 500,
  'group.initial.rebalance.delay.ms': 0,
  'group.min.session.timeout.ms': 100,
  'log.cleaner.dedupe.buffer.size': 4 * 1024 * 1024,
  'num.network.threads': 1,
  'num.io.threads': 2,
  'background.threads': 2,
  'controller.quorum.election.timeout.ms': 200,
  // A starved machine must not look like a dead broker.
  'broker.session.timeout.ms': 120_000,
  'initial.broker.registration.timeout.ms': 300_000,
};

function nodeProperties(broker, brokers, protocols) {
  const endpoints = (names) => names.map((name) => `${name}://${LOOPBACK}:${broker.ports[name]}`);
  const isController = broker === brokers[0];
  const names = Object.keys(protocols);
  const clientNames = names.filter((name) => name !== 'CONTROLLER');
  return {
    'node.id': broker.id,
    'process.roles': isController ? 'broker,controller' : 'broker',
    'controller.quorum.voters': `1@${LOOPBACK}:${brokers[0].ports.CONTROLLER}`,
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    'listener.security.protocol.map': names.map((name) => `${name}:${protocols[name]}`),
    listeners: endpoints(isController ? names : clientNames),
    'advertised.listeners': endpoints(clientNames),
    'log.dirs': broker.logDirectory,
    'offsets.topic.num.partitions': brokers.length,
    'transaction.state.log.num.partitions': brokers.length,
  };
}

/**
 * Starts a cluster and resolves once every broker serves.
 *
 * - `brokers`: how many; their ids start at 1.
 * - `transactionVersion`: the cluster's `transaction.version`, 0 to 2.
 * - `config`: broker properties, or a function from a broker to its properties.
 * - `listeners`: more listeners, as name to security protocol; see `broker.ports`.
 * - `requestLog`: whether `broker.requests()` works.
 * - `formatArguments`: more flags for `kafka-storage.sh format`.
 */
export async function startCluster({
  brokers: count = 1,
  transactionVersion = 2,
  config = {},
  listeners = {},
  requestLog = false,
  formatArguments = [],
} = {}) {
  const directory = scratchDirectory();
  const protocols = { PLAINTEXT: 'PLAINTEXT', CONTROLLER: 'PLAINTEXT', ...listeners };
  const feature = `transaction.version=${transactionVersion}`;
  const options = {
    requestLog,
    formatArguments: ['--cluster-id', CLUSTER_ID, '--feature', feature, ...formatArguments],
  };
  const brokers = [];
  for (let id = 1; id <= count; id++) {
    const ports = {};
    for (const name of Object.keys(protocols)) ports[name] = await freePort();
    brokers.push(new Broker(id, ports, directory, options));
  }
  for (const broker of brokers) {
    broker.configure({
      ...SMALL_AND_QUICK,
      ...nodeProperties(broker, brokers, protocols),
      ...(typeof config === 'function' ? config(broker) : config),
    });
  }

  async function stop() {
    await Promise.all(brokers.map((broker) => broker.kill()));
    rmSync(directory, { recursive: true, force: true });
  }
  try {
    await Promise.all(brokers.map((broker) => broker.start()));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    brokers,
    bootstrap: brokers.map((broker) => broker.address).join(','),
    createTopic: (name, topicOptions) => createTopic(brokers, name, topicOptions),
    stop,
  };
}

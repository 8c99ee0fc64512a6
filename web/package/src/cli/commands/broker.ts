import { prepareExport } from '../../broker/files.js';
import { DEFAULT_MEMORY_MIB, MAX_BROKERS, MAX_INT32, MAX_MEMORY_MIB } from '../../broker/settings.js';
import { brokerOf, startCluster } from '../../broker/start.js';
import type { BrokerOptions } from '../../broker/types.js';
import { CodecError } from '../../runtime/errors.js';
import { announce, readFaults, SERVING_FLAGS, stopSignal } from '../live/serving.js';
import { defineCommand, type FlagValues, integerFlag, UsageError } from '../support/command.js';
import { notice } from '../support/output.js';

const DEFAULT_PORT = 9092;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i;

const FLAGS = {
  port: { value: 'N', help: `The first broker's port; 0 takes free ones (default: ${DEFAULT_PORT})` },
  host: { value: 'H', help: 'Where to listen; there is no authentication (default: 127.0.0.1)' },
  'advertised-host': { value: 'H', help: 'The host that clients are told to connect to' },
  brokers: { value: 'N', help: 'How many brokers, each on the next port (default: 1)' },
  topic: { value: 'NAME[:PARTITIONS]', multiple: true, help: 'Start with this topic' },
  'no-auto-create': { help: 'Do not create a topic because a client asks about it' },
  'transaction-version': { value: 'N', choices: ['0', '1', '2'], help: 'transaction.version (default: 2)' },
  'max-memory': { value: 'MIB', help: `Refuse writes past this many MiB (default: ${DEFAULT_MEMORY_MIB})` },
  ...SERVING_FLAGS,
  export: { value: 'DIR', help: 'On exit, write the partitions as a log directory' },
  json: { help: 'Print the address as a line of JSON' },
} as const;

export const command = defineCommand({
  usage: ['broker [--port N] [--brokers N] [--topic NAME[:PARTITIONS]]... [FLAGS]'],
  description: `Runs a Kafka broker for tests and teaching, until Ctrl+C. It has transactions and groups, and keeps
its records in memory. It has no replication, security or durability.`,
  flags: FLAGS,
  serves: true,
  async run(flags, positionals) {
    if (positionals.length > 0) throw new UsageError(`unexpected argument "${positionals[0]}"`);
    const options = optionsOf(flags);
    const armFaults = await readFaults(flags.faults);
    if (flags.export !== undefined) prepareExport(flags.export);
    const stopped = stopSignal();
    const cluster = await startCluster(options).catch(blameTopicFlag);
    const broker = brokerOf(cluster);
    let page: { address: string; close(): void } | undefined;
    try {
      const stage =
        flags.ui &&
        new (await import('../live/broker-stage.js')).BrokerStage(
          cluster,
          broker,
          options.transactionVersion,
        );
      armFaults(stage || broker);
      if (stage) page = await (await import('../live/channel.js')).serveLivePage(stage);
      await announce(broker.bootstrap, page?.address, flags.json);
      if (!LOOPBACK.test(flags.host ?? 'localhost'))
        notice('There is no authentication: whoever can reach this address can read and write everything.');
      if (!flags.json)
        notice(
          `Clients connect to ${broker.bootstrap}.${page ? ' Open the other address to watch them.' : ''} Press Ctrl+C to stop.`,
        );
      await stopped;
      if (flags.export !== undefined) {
        await broker.exportLogs(flags.export);
        notice(`Wrote the partitions to ${flags.export}`);
      }
    } finally {
      page?.close();
      await broker.close();
    }
    return 0;
  },
});

function optionsOf(flags: FlagValues<typeof FLAGS>): BrokerOptions {
  const brokers = integerFlag('brokers', flags.brokers ?? '1', 1, MAX_BROKERS);
  const topics = new Map<string, number>();
  for (const topic of flags.topic ?? []) {
    const [, name, partitions = '1'] = /^([^:]*)(?::(.*))?$/s.exec(topic) ?? [];
    if (topics.has(name)) throw new UsageError(`--topic ${name} is given twice`);
    topics.set(name, integerFlag(`topic ${name}:PARTITIONS`, partitions, 1, MAX_INT32));
  }
  for (const name of ['host', 'advertised-host', 'record', 'export'] as const)
    if (flags[name] === '') throw new UsageError(`--${name} needs a value: ${FLAGS[name].value}`);
  return {
    topics: Object.fromEntries(topics),
    brokers,
    port: integerFlag('port', flags.port ?? `${DEFAULT_PORT}`, 0, 65536 - brokers),
    host: flags.host,
    advertisedHost: flags['advertised-host'],
    transactionVersion: Number(flags['transaction-version'] ?? 2) as 0 | 1 | 2,
    autoCreateTopics: !flags['no-auto-create'],
    maxMemoryMiB: integerFlag(
      'max-memory',
      flags['max-memory'] ?? `${DEFAULT_MEMORY_MIB}`,
      1,
      MAX_MEMORY_MIB,
    ),
    record: flags.record,
    onNotice: notice,
  };
}

function blameTopicFlag(error: unknown): never {
  const isAboutTopic = error instanceof CodecError && error.path?.startsWith('topics');
  throw isAboutTopic ? new UsageError(error.message.replace(/^topics\.?/, '--topic ')) : error;
}

// What Java's KafkaConsumer receives from a partition.
import { startJava } from './java.mjs';
import { parseJson } from './json.mjs';

const bytes = (base64) => (base64 === null ? null : Buffer.from(base64, 'base64'));

/** Starts one JVM that serves any number of reads. */
export async function startConsumer(cluster) {
  const program = await startJava('ReadPartition', [cluster.bootstrap]);
  return {
    /** Reads from `from` (or the start) to the end offset that this isolation level sees. */
    async read(topic, { isolation = 'read_uncommitted', partition = 0, from = -1 } = {}) {
      const answer = parseJson(await program.ask([topic, partition, isolation, from].join(' ')));
      const records = answer.records.map((record) => ({
        ...record,
        key: bytes(record.key),
        value: bytes(record.value),
        headers: record.headers.map(({ key, value }) => ({ key, value: bytes(value) })),
      }));
      return { records, endOffset: answer.endOffset };
    },
    stop: program.stop,
  };
}

/** One read, in a JVM of its own. */
export async function consume(cluster, topic, options) {
  const consumer = await startConsumer(cluster);
  try {
    return await consumer.read(topic, options);
  } finally {
    await consumer.stop();
  }
}

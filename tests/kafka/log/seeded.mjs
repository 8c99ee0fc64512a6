// Interleaved producers that commit, abort and leave transactions open, the same for a given seed.
const COMPRESSIONS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
const AWKWARD_BYTES = [0x0a, 0x41, 0x80, 0xa0, 0xbf, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0x90, 0xff];

/** Gives whole numbers below its argument. */
function generator(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

function randomRecord(below, timestamp) {
  const bytes = () =>
    Uint8Array.from({ length: below(24) }, () => AWKWARD_BYTES[below(AWKWARD_BYTES.length)]);
  const text = () => `{"amount":${below(1000)},"note":"caf\u00e9 ${'x'.repeat(below(60))}"}`;
  const data = () => [null, bytes(), text(), text(), text()][below(5)];
  const headers = Array.from({ length: below(3) }, () => ({
    key: ['id', 'trace, \u00fc', ''][below(3)],
    value: data(),
  }));
  return { key: `key-${below(12)}`, value: data(), headers, timestamp: timestamp - below(5000) };
}

export async function seededProducers(workload, prefix, seed) {
  const below = generator(seed);
  const producers = [];
  for (const [index, compression] of [...COMPRESSIONS, 'none', 'lz4'].entries()) {
    const isTransactional = index < COMPRESSIONS.length;
    const name = `${prefix}-${index}`;
    const identity = isTransactional
      ? { 'transactional.id': name }
      : { 'enable.idempotence': index % 2 === 0 };
    const producer = await workload.producer(name, { 'compression.type': compression, ...identity });
    producers.push({ ...producer, isTransactional, isOpen: false });
  }
  const end = async (producer) => {
    await (below(5) < 2 ? producer.abort() : producer.commit());
    producer.isOpen = false;
  };
  return {
    /** Each write goes to one of the topics, so transactions span them. */
    async run(topics, steps, timestamp = Date.now()) {
      for (let step = 0; step < steps; step++) {
        const producer = producers[below(producers.length)];
        if (producer.isOpen && below(3) === 0) {
          await end(producer);
          continue;
        }
        if (producer.isTransactional && !producer.isOpen) await producer.begin();
        producer.isOpen = producer.isTransactional;
        const records = Array.from({ length: 1 + below(6) }, () => randomRecord(below, timestamp));
        await producer.send(topics[below(topics.length)], records);
      }
    },
    async endAll() {
      for (const producer of producers) if (producer.isOpen) await end(producer);
    },
  };
}

// Times decodeBatches with no peer. Works in Node and in browsers.
import { race } from './measure.mjs';
import { megabyte, readValues, VALUE_SIZES } from './workload.mjs';

const CASES = {
  'Reading every value': {},
  'To plain objects': { eager: true },
  ...Object.fromEntries(
    ['gzip', 'snappy', 'lz4', 'zstd'].map((compression) => [compression, { compression }]),
  ),
};

export async function timeDecoding({ decodeBatches, encodeBatch }) {
  const sides = {};
  for (const [name, { compression, eager }] of Object.entries(CASES)) {
    for (const [label, valueSize] of Object.entries(VALUE_SIZES)) {
      const batches = megabyte(valueSize).map((records) => ({ records, compression }));
      const input = await new Blob(batches.map((batch) => encodeBatch(batch))).arrayBuffer();
      const run = () => readValues(decodeBatches(input, { eager }).batches);
      if (run() !== readValues(batches)) throw new Error(`${name} decodes to other values`);
      sides[`${name}, ${label}`] = run;
    }
  }
  return race(sides);
}

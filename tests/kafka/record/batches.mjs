// Remakes tests/fixtures/batches: batches that Kafka wrote, with what Kafka reads from them.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { runJava } from '../harness/index.mjs';

const { stdout } = await runJava('RandomBatches', [1, 4, 4]);
writeFileSync(
  new URL('../../fixtures/batches/samples.jsonl.gz', import.meta.url),
  gzipSync(stdout, { level: 9 }),
);

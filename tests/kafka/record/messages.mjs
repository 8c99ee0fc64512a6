// Remakes tests/fixtures/messages: what Kafka's classes write for every message and version.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { runJava } from '../harness/index.mjs';
import { randomMessageLines } from '../oracle/messages.mjs';

const write = (name, content) =>
  writeFileSync(new URL(`../../fixtures/messages/${name}`, import.meta.url), content);

const lines = await randomMessageLines(1, 1);
write('samples.jsonl.gz', gzipSync(`${lines.join('\n')}\n`, { level: 9 }));

// The bytes alone, in a form that a Rust test or a fuzzer reads with no library.
const frames = lines
  .map((line) => JSON.parse(line))
  .filter(({ sample }) => sample === 'random')
  .map(({ kind, name, version, bytes }) => `${kind} ${name} ${version} ${bytes.$hex}\n`);
write('frames.txt', frames.join(''));

write('errors.jsonl', (await runJava('ErrorTable')).stdout);

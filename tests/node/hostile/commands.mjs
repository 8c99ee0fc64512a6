// Seed files, clusters and registries of the case's own, which the command reads under the same caps.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CodecError, encodeBatch } from 'kafka-xray';
import { scratchDirectory } from '../../kafka/harness/processes.mjs';
import { brokerFor, clientOf } from '../support/broker.mjs';
import { MAIN } from '../support/command.mjs';
import { mockCluster } from '../support/mock-cluster.mjs';
import {
  BOMBS,
  batch,
  batchOfZeros,
  bytes,
  EMPTY_RECORD,
  fill,
  int32,
  MIB,
  many,
  repeat,
  segment,
} from './bytes.mjs';
import { LIMIT, SLOW } from './endings.mjs';

const REPORT_USAGE = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** The command's output must match `said`. If it also fails, that counts as LIMIT. */
async function command(t, said, args, input) {
  const node = [...process.execArgv, '--import', REPORT_USAGE, MAIN];
  const child = spawn(process.execPath, [...node, ...args], { stdio: Array(4).fill('pipe') });
  child.stdin.on('error', () => {}).end(input);
  const [[code], stdout, stderr, usage] = await Promise.all([
    once(child, 'exit'),
    ...child.stdio.slice(1).map(text),
  ]);
  assert.ok(said.test(stdout + stderr), stderr || stdout);
  t.usage = JSON.parse(usage);
  if (code !== 0) throw new CodecError(LIMIT, stderr);
}

const CHECK = 'check --input in --output orders --group g --seed - --'.split(' ');
/** The program ends at once, so a seed that is accepted is only written to the input topic. */
const seed = (said, make) => (t) => command(t, said, [...CHECK, 'true'], make());

const ENDLESS_WRITER = `
  const { clientOf } = await import('${new URL('../support/broker.mjs', import.meta.url)}');
  const first = await clientOf({ bootstrap: process.env.KAFKA_BOOTSTRAP_SERVERS });
  const { brokers, topics } = await first.call('Metadata', 9, { topics: [{ name: 'orders' }] });
  const { host, port } = brokers.find(({ nodeId }) => nodeId === topics[0].partitions[0].leaderId);
  const client = await clientOf({ bootstrap: host + ':' + port });
  for (;;) await client.write({ records: Array(1000).fill({ value: 'v' }) });`;

export const checker = {
  'a seed of 17 MiB': [LIMIT, seed(/larger than 16 MiB/, () => fill('x', 17 * MIB))],
  'millions of lines': [LIMIT, seed(/limit is 1000/, () => fill('x\n', 16 * MIB)), SLOW],
  'millions of objects': [LIMIT, seed(/limit is 1000/, () => fill('{}\n', 16 * MIB)), SLOW],
  'JSON nested a million deep': [
    LIMIT,
    seed(/line 1 is not JSON/, () => bytes(repeat('{"a":', MIB), '1', repeat('}', MIB))),
    SLOW,
  ],
  'one record of 16 MiB': [LIMIT, seed(/MESSAGE_TOO_LARGE/, () => fill('x', 16 * MIB)), SLOW],
  'the largest seed, for a program that does nothing': [
    LIMIT,
    seed(/never connected/, () => repeat(`${'x'.repeat(16_776)}\n`, 1000)),
    SLOW,
  ],
  'a program that never stops writing': [
    LIMIT,
    (t) =>
      command(
        t,
        /never stops writing/,
        [...CHECK, process.execPath, '--input-type=module', '-e', ENDLESS_WRITER],
        'x',
      ),
    SLOW,
  ],
};

/** Searches a partition of `end` offsets, whose every fetch gets the same answer. */
const find =
  (said, end, makeAnswer, ...flags) =>
  async (t) => {
    const [{ address, on }] = (await mockCluster(t, { topics: { t: [{ leader: 1, end }] } })).brokers;
    const [answer, start] = [makeAnswer(), { topics: [{ name: 't', partitions: [{ offset: 0 }] }] }];
    on.ListOffsets = ({ topics }) => (topics[0].partitions[0].timestamp === -2n ? start : undefined);
    on.Fetch = () => answer;
    await command(t, said, [
      'find',
      '--bootstrap-server',
      address,
      '--topic',
      't',
      '--text',
      'absent',
      ...flags,
    ]);
  };
const fetched = (records) => ({ responses: [{ topic: 't', partitions: [{ records }] }] });
const emptyRecords = (count) => () => fetched(batch(count, repeat(EMPTY_RECORD, count)));

/** Asks about a group that has committed the start of each partition, where one record of `size` bytes waits. */
const why =
  (said, { partitions = 1, commits = 1, metadata = 0, size = 1, compression, transactions = 0 }) =>
  async (t) => {
    const { broker } = await brokerFor(t, { topics: { orders: partitions } });
    const client = await clientOf(broker);
    const committedMetadata = 'm'.repeat(metadata);
    const offsets = many(partitions, (partitionIndex) => ({ partitionIndex, committedMetadata }));
    const records = encodeBatch({ compression, records: [{ value: Buffer.alloc(size, 'x') }] });
    for (let count = 0; count < commits; count++)
      await client.call('OffsetCommit', 8, {
        groupId: 'g',
        topics: [{ name: 'orders', partitions: offsets }],
      });
    for (let count = 0; count < transactions; count++) await client.begin(`t${count}`, 'v');
    for (let index = 0; index < partitions; index++) {
      const topicData = [{ name: 'orders', partitionData: [{ index, records }] }];
      await client.call('Produce', 12, { acks: -1, topicData });
    }
    await command(t, said, ['why', '--bootstrap-server', broker.bootstrap, '--group', 'g', '--no-watch']);
  };

export const live = {
  'a response that declares 257 MiB': [
    LIMIT,
    find(/at most 256 MiB/, 1, () => bytes(int32(257 * MIB), int32(1))),
  ],
  'a fetched bomb': [
    LIMIT,
    find(/maxBatchBytes/, 1, () => fetched(batch(1, BOMBS.zstd(4096), { compression: 'zstd' }))),
    SLOW,
  ],
  'a fetched record of 250 MiB': ['OK', find(/among 1 record/, 1, () => fetched(batchOfZeros(250))), SLOW],
  'a fetch that expands to gigabytes': [
    'OK',
    find(/among 250 records/, 250, () => fetched(segment(batchOfZeros(16), 250))),
    SLOW,
  ],
  'the most records in a fetched batch': [
    'OK',
    find(/among 1,999,990/, 1_999_990, () =>
      fetched(encodeBatch({ records: Array(1_999_990).fill({ value: 'v' }) })),
    ),
    SLOW,
  ],
  'too many records in a fetched batch': [
    LIMIT,
    find(/maxElements/, 2_000_010, emptyRecords(2_000_010)),
    SLOW,
  ],
  'the same batch for ever': [LIMIT, find(/none reaches that offset/, 2 ** 50, emptyRecords(1))],
  'a group of 10,000 partitions': ['OK', why(/9,997 more/, { partitions: 10_000 }), SLOW],
  'a past of 300,000 offsets': ['OK', why(/last commit/, { partitions: 100, commits: 3000 }), SLOW],
  'a past of 70 MiB': ['OK', why(/no members\.\n/, { partitions: 200, commits: 90, metadata: 4096 }), SLOW],
  'thousands of open transactions': ['OK', why(/0 +5001 +5001/, { transactions: 5000 }), SLOW],
  'next records that expand to gigabytes': [
    'OK',
    why(/247 more/, { partitions: 250, size: 16 * MIB, compression: 'zstd' }),
    SLOW,
  ],
};

/** Searches `count` records that each name a schema id of their own. `answer` is given the request's number. */
const lookUp =
  (said, count, answer, status = 200) =>
  async (t) => {
    let asked = 0;
    const server = createServer((_, response) =>
      response.writeHead(status).end(JSON.stringify(answer(++asked))),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    const records = many(count, (index) => ({ value: bytes([0], int32(index + 1), [2]) }));
    const flags = ['--schema-registry', `http://127.0.0.1:${server.address().port}`];
    await find(said, count, () => fetched(encodeBatch({ records })), ...flags)(t);
  };
const schemaOf = (size) => ({ schema: '"int"'.padEnd(size) });
const chainOf = (size) => (version) => ({
  ...schemaOf(size),
  references: [{ name: `${version}`, subject: 's', version }],
});

const withSchemaFiles = (said, count) => (t) => {
  const folder = scratchDirectory();
  for (let index = 0; index < count; index++)
    writeFileSync(
      join(folder, `${index}.avsc`),
      JSON.stringify({ type: 'record', name: `r${index}`, fields: [] }),
    );
  return find(said, 1, emptyRecords(1), '--schema', folder)(t);
};

export const registry = {
  'the most schema files': ['OK', withSchemaFiles(/among 1 record/, 2000), SLOW],
  'too many schema files': [LIMIT, withSchemaFiles(/more than 2000 files/, 2001), SLOW],
  'an answer of 17 MiB': [LIMIT, lookUp(/larger than 16 MiB/, 1, () => schemaOf(17 * MIB)), SLOW],
  'references without end': ['OK', lookUp(/more than 500 others/, 1, chainOf(0)), SLOW],
  'large references without end': ['OK', lookUp(/schema cannot be used/, 1, chainOf(15 * MIB)), SLOW],
  'ids that it lacks': [
    'OK',
    lookUp(/20,000 could not/, 20_000, (asked) => (asked > 100 ? null : { error_code: 40403 }), 404),
    SLOW,
  ],
  'too many ids': ['OK', lookUp(/10,000 could not/, 20_000, () => schemaOf(0)), SLOW],
};

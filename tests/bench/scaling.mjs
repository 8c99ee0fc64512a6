// Processor time and memory of each entry at a usual size and at ten times it, each in its own process.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import * as xray from 'kafka-xray';
import { summarizeCapture } from 'kafka-xray/capture';
import { openLog } from 'kafka-xray/log';
import { runLesson } from 'kafka-xray/sim';
import { bytes, int32, PCAP_HEADER, packetHeader, repeat, request } from '../node/hostile/bytes.mjs';
import { heading, table } from './support/report.mjs';
import { recordSource } from './support/workload.mjs';

const RECORDS_PER_BATCH = 100;

function segmentOf(count, compression = 'none') {
  const batch = xray.encodeBatch({ records: recordSource(100)(RECORDS_PER_BATCH), compression });
  const all = repeat(batch, count / RECORDS_PER_BATCH);
  for (let at = 0; at < all.length; at += batch.length) {
    all.writeInt32BE((at / batch.length) * RECORDS_PER_BATCH, at + 4);
  }
  return all;
}

/** Repeats its records: a large allocation makes the engine collect garbage, at a cost set by the caller's heap. */
function batchOf(count) {
  const records = recordSource(100)(1000);
  return { records: Array.from({ length: count }, (_, index) => records[index % records.length]) };
}

const metadataRequest = (topics) => request(3, 1, int32(topics), repeat(bytes([0, 8], 'payments'), topics));

function inspect(text) {
  const paste = xray.parsePaste(text);
  return xray.spanTree(paste.bytes, xray.rankReadings(paste)[0]);
}

function dumpText(batches) {
  const line = (_, at) =>
    `baseOffset: ${at} lastOffset: ${at} count: 1 producerId: -1 isTransactional: false position: ${at * 70}\n`;
  return Array.from({ length: batches }, line).join('');
}

function pcap(requests) {
  const frame = metadataRequest(10);
  const packet = (_, index) => {
    frame.writeInt32BE(index, 8);
    return bytes(packetHeader(40_000, index * frame.length, frame.length), frame);
  };
  return Buffer.concat([PCAP_HEADER, ...Array.from({ length: requests }, packet)]);
}

/** For each entry: the usual count, what is counted, how to make the input, and the call. */
const ENTRIES = {
  decodeRequest: [100_000, 'topics', metadataRequest, xray.decodeRequest],
  encodeRequest: [
    100_000,
    'topics',
    (count) => xray.decodeRequest(metadataRequest(count)),
    xray.encodeRequest,
  ],
  decodeBatches: [50_000, 'records', segmentOf, xray.decodeBatches],
  'decodeBatches, zstd, eager': [
    50_000,
    'records',
    (count) => segmentOf(count, 'zstd'),
    (input) => xray.decodeBatches(input, { eager: true }),
  ],
  encodeBatch: [50_000, 'records', batchOf, xray.encodeBatch],
  Conversation: [
    20_000,
    'frames',
    (count) => repeat(metadataRequest(10), count),
    (input) => new xray.Conversation().push('request', input),
  ],
  'a paste of hex': [40_000, 'topics', (count) => metadataRequest(count).toString('hex'), inspect],
  'openLog, a segment': [200_000, 'records', segmentOf, openLog],
  'openLog, dump text': [20_000, 'batches', dumpText, openLog],
  summarizeCapture: [20_000, 'packets', pcap, summarizeCapture],
  runLesson: [
    1000,
    'records',
    (committed) => ({ committed }),
    (params) => runLesson('ghost-messages', params),
  ],
};

/** Prints what one call costs, once a smaller one has loaded and warmed the code. */
async function measure(name, factor) {
  const [usual, , make, call] = ENTRIES[name];
  await call(make(usual / 10));
  const input = make(usual * factor);
  globalThis.gc();
  const [cpu, resident] = [process.cpuUsage(), process.memoryUsage.rss()];
  globalThis.result = await call(input);
  const { user, system } = process.cpuUsage(cpu);
  const mebibytes = (process.memoryUsage.rss() - resident) / 2 ** 20;
  console.log(JSON.stringify({ ms: (user + system) / 1000, mebibytes }));
}

function inOwnProcess(name, factor) {
  const args = ['--expose-gc', fileURLToPath(import.meta.url), name, String(factor)];
  return JSON.parse(execFileSync(process.execPath, args));
}

if (process.argv.length > 2) {
  await measure(process.argv[2], Number(process.argv[3]));
} else {
  heading('Ten times the input');
  const row = table('Entry', 'Usual size', 'Time', 'At 10x', 'Growth', 'Memory', 'At 10x');
  for (const [name, [usual, unit]] of Object.entries(ENTRIES)) {
    const both = [1, 10].map((factor) => inOwnProcess(name, factor));
    row(
      name,
      `${usual.toLocaleString('en')} ${unit}`,
      ...both.map(({ ms }) => `${ms.toFixed(0)} ms`),
      `${(both[1].ms / both[0].ms).toFixed(1)}x`,
      ...both.map(({ mebibytes }) => `${Math.max(mebibytes, 0).toFixed(0)} MiB`),
    );
  }
}

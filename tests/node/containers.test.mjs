// Every function that takes bytes takes them in any container, and gives values that outlast the call.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import * as xray from 'kafka-xray';
import { decodeBody, summarizeCapture, writePcap } from 'kafka-xray/capture';
import { dumpLog, openLog } from 'kafka-xray/log';
import { exportCapture, exportLogs, lesson, runLesson, runScenario } from 'kafka-xray/sim';
import { collect } from './support/capture.mjs';
import { segmentName } from './support/logs.mjs';
import { fixture } from './support/spans.mjs';

const FETCH = { api: 'Fetch', apiVersion: 12 };
const RESPONSE = fixture('transaction/fetch-response-v12.bin');
const SEGMENT = fixture(`transaction/payments-0/${segmentName(0)}`);
const CAPTURE = fixture('capture/clients.pcap.gz');
const HEX = fixture('paste/init-producer-id-v4.xxd-p.txt');
const REQUEST = Buffer.from(String(HEX).replace(/\s/g, ''), 'hex');
const DUMP = fixture('log/recorded/orders-0.dump.txt');
const LARGE = 48 << 20;

/** A buffer that holds `bytes` at an odd offset, between others. */
function surrounded(bytes, Type = ArrayBuffer) {
  const buffer = new Type(bytes.length + 8);
  new Uint8Array(buffer).fill(0xee).set(bytes, 3);
  return [buffer, 3, bytes.length];
}

const CONTAINERS = {
  'a subarray': (bytes) => new Uint8Array(...surrounded(bytes)),
  'a Buffer': (bytes) => Buffer.from(...surrounded(bytes)),
  'a DataView': (bytes) => new DataView(...surrounded(bytes)),
  'an Int8Array': (bytes) => new Int8Array(...surrounded(bytes)),
  'a view of shared memory': (bytes) => new Uint8Array(...surrounded(bytes, SharedArrayBuffer)),
  'an ArrayBuffer': (bytes) => new Uint8Array(bytes).buffer,
  "another realm's array": (bytes) => runInNewContext('new Uint8Array(bytes)', { bytes }),
  "another realm's ArrayBuffer": (bytes) => runInNewContext('new Uint8Array(bytes).buffer', { bytes }),
};

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

async function readLog(input) {
  const [partition] = (await openLog(input)).partitions;
  const overview = await partition.overview();
  const stored = await partition.bytes({ segment: 0, position: 0, size: 61 });
  return [partition.summary, await all(partition.records()), [...partition.transactions()], overview, stored];
}

const opened = (spans) => spans.map((span) => ({ ...span, buffer: null, children: opened(span.children()) }));
const pcapOf = (frame) => writePcap([{ time: 0, client: 'a', server: 'b', direction: 'request', frame }]);

/** Each takes the function that puts bytes in a container. */
const CALLS = {
  decodeRequest: (put) => xray.decodeRequest(put(REQUEST)),
  decodeResponse: (put) => xray.decodeResponse(put(RESPONSE), FETCH),
  decodeMessage: (put) =>
    xray.decodeMessage(put(RESPONSE.subarray(9)), { message: 'FetchResponse', version: 12 }),
  encodeResponse: (put) =>
    xray.encodeResponse({
      ...FETCH,
      unknownTaggedFields: [{ tag: 9, data: put(REQUEST) }],
      body: { responses: [{ partitions: [{ records: put(SEGMENT) }] }] },
    }),
  decodeBatches: (put) => [false, true].map((eager) => xray.decodeBatches(put(SEGMENT), { eager })),
  encodeBatch: (put) =>
    xray.encodeBatch({
      records: [
        { timestamp: 0, key: put(HEX), value: put(REQUEST), headers: [{ key: 'h', value: put(HEX) }] },
      ],
    }),
  committedRecords: (put) => xray.committedRecords({ records: put(SEGMENT) }),
  Conversation: (put) => new xray.Conversation().push('request', put(REQUEST)),
  parsePaste: (put) => [HEX, REQUEST].map((bytes) => xray.parsePaste(put(bytes))),
  spanTree: (put) => opened(xray.spanTree(put(SEGMENT), xray.rankReadings(put(SEGMENT))[0])),
  'openLog of a segment': (put) => readLog(put(SEGMENT)),
  'openLog of files': (put) => readLog([{ name: `t-0/${segmentName(0)}`, data: put(SEGMENT) }]),
  'openLog of pieces': (put) => readLog([put(SEGMENT.subarray(0, 70)), put(SEGMENT.subarray(70))]),
  'openLog of a store': (put) =>
    readLog({ size: SEGMENT.length, read: (at, length) => put(SEGMENT.subarray(at, at + length)) }),
  'openLog of a dump': (put) => readLog(put(DUMP)),
  async dumpLog(put) {
    const pieces = [];
    await dumpLog({ name: segmentName(0), data: put(SEGMENT) }, { write: (text) => pieces.push(text) });
    return pieces;
  },
  async readCapture(put) {
    const read = await collect(put(CAPTURE), { filter: { api: 'Produce' } });
    return [read, read.frames.map(decodeBody)];
  },
  summarizeCapture: (put) => summarizeCapture([put(CAPTURE.subarray(0, 9)), put(CAPTURE.subarray(9))]),
  writePcap: (put) => pcapOf(put(REQUEST)),
};

const plain = (bytes) => new Uint8Array(bytes);

for (const [name, call] of Object.entries(CALLS)) {
  test(`${name} takes bytes in any container`, async () => {
    const expected = xray.toJson(await call(plain));
    for (const [container, put] of Object.entries(CONTAINERS)) {
      assert.ok(xray.toJson(await call(put)) === expected, container);
    }
  });
}

/** Gives each module far more than it has held so far. */
async function growEveryMemory() {
  const batch = xray.encodeBatch({ compression: 'lz4', records: [{ value: new Uint8Array(LARGE) }] });
  await readLog(batch);
  const frame = xray.encodeRequest({
    api: 'Envelope',
    apiVersion: 0,
    body: { requestData: new Uint8Array(LARGE) },
  });
  await collect(pcapOf(frame));
  runScenario({
    formatVersion: 1,
    topics: [{ name: 't' }],
    actors: [{ name: 'p', type: 'producer' }],
    steps: [{ actor: 'p', do: 'send', topic: 't', count: 500, value: 'v'.repeat(32_000) }],
  });
}

test('what any entry returned is unchanged by later calls and by memory growth', async () => {
  const calls = {
    ...CALLS,
    runLesson: () => runLesson('lost-ack'),
    exportLogs: () => exportLogs(lesson('lost-ack')),
    exportCapture: () => exportCapture(lesson('lost-ack')),
  };
  const kept = [];
  // The second result is not read until the end, so its lazy parts are still to come.
  for (const [name, call] of Object.entries(calls))
    kept.push([name, xray.toJson(await call(plain)), await call(plain)]);
  const [partition] = (await openLog(SEGMENT)).partitions;
  const records = await all(partition.records());
  const spans = xray.spanTree(SEGMENT, xray.rankReadings(SEGMENT)[0]);
  const tree = opened(spans);

  await growEveryMemory();
  for (const [name, before, value] of kept) assert.ok(xray.toJson(value) === before, name);
  assert.deepEqual(await all(partition.records()), records);
  assert.deepEqual(opened(spans), tree);
});

// Hostile inputs, by the part that reads them.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as xray from 'kafka-xray';
import { readCommandConfig } from 'kafka-xray/admin';
import { summarizeCapture } from 'kafka-xray/capture';
import { openLog } from 'kafka-xray/log';
import { runScenario } from 'kafka-xray/sim';
import {
  BOMBS,
  batch,
  batchOfZeros,
  bytes,
  EMPTY_RECORD,
  fill,
  int32,
  MIB,
  PCAP_HEADER,
  packetHeader,
  record,
  repeat,
  request,
  segment,
  sized,
  unsignedVarint,
  varint,
} from './bytes.mjs';
import { checker, live, registry } from './commands.mjs';
import { drawings } from './drawings.mjs';
import { LIMIT, SLOW } from './endings.mjs';
import { archives, groups } from './evidence.mjs';
import { proxy } from './proxied.mjs';
import { broker } from './served.mjs';
import { values } from './values.mjs';

const MAX_ELEMENTS = 2_000_000;
const [UNDER, OVER] = [MAX_ELEMENTS - 10, MAX_ELEMENTS + 10];
const CONTROL = 0x20;

const compactArray = (unit, count) => bytes(unsignedVarint(count + 1), repeat(unit, count));
const metadataRequest = (...topics) => request(3, 1, ...topics);
const withTags = (count) => request(18, 3, [0, 1, 1], unsignedVarint(count), repeat([9, 0], count));
const notUtf8 = (length) => Buffer.alloc(length, 0xff);

const longNames = (count) =>
  xray.decodeRequest(metadataRequest(int32(count), repeat(bytes([0x7f, 0xff], notUtf8(32_767)), count)));

/** Of all structs, a Fetch response's partition takes the most memory for its bytes. */
function fetchResponse(partitions) {
  const partition = bytes(Buffer.alloc(30), [1], int32(0), [1, 0]);
  const frame = sized(Buffer.alloc(15), [2, 1], compactArray(partition, partitions), [0, 0]);
  return xray.decodeResponse(frame, { api: 'Fetch', apiVersion: 12 });
}

const messages = {
  'a frame that declares 2 GiB': [LIMIT, () => xray.decodeRequest(bytes(int32(2 ** 31 - 1), [0, 3, 0, 1]))],
  'an array that declares 2 billion elements': [
    'TRUNCATED',
    () => xray.decodeRequest(metadataRequest(int32(2 ** 31 - 1))),
  ],
  'too many array elements': [
    LIMIT,
    () => xray.decodeRequest(metadataRequest(int32(OVER), Buffer.alloc(2 * OVER))),
  ],
  'too many tags': [LIMIT, () => xray.decodeRequest(withTags(OVER))],
  'the most tags': ['OK', () => xray.decodeRequest(withTags(UNDER)), SLOW],
  'the most large structs': ['OK', () => fetchResponse(UNDER)],
  'the most strings that are not UTF-8': ['OK', () => longNames(512)],
  'too many strings that are not UTF-8': [LIMIT, () => longNames(513)],
  'a whole frame of strings that are not UTF-8': [LIMIT, () => longNames(8190), SLOW],
  'a stream of empty frames': [
    LIMIT,
    () => new xray.Conversation().push('response', Buffer.alloc(200 * MIB)),
    SLOW,
  ],
};

const eagerly = (input) => xray.decodeBatches(input, { eager: true });
const records = (count) => batch(count, repeat(EMPTY_RECORD, count));
const headers = (count, header) => batch(1, record([1, 1], varint(count), repeat(header, count)));

const bombs = Object.entries(BOMBS).map(([compression, bomb]) => [
  `a ${compression} bomb`,
  [LIMIT, () => xray.decodeBatches(batch(1, bomb(257), { compression }))],
]);

function headerKeyBombs() {
  const long = headers(1, bytes(varint(32 * MIB), repeat('k', 32 * MIB), [1]));
  return eagerly(repeat(batch(1, gzipSync(long.subarray(61)), { compression: 'gzip' }), 31));
}

const batches = {
  ...Object.fromEntries(bombs),
  'many bombs, each under the limit': [LIMIT, () => xray.decodeBatches(repeat(batchOfZeros(16), 1000)), SLOW],
  'a batch that declares 2 billion records': ['MALFORMED', () => eagerly(batch(2 ** 31 - 1, EMPTY_RECORD))],
  'too many records': [LIMIT, () => eagerly(records(OVER))],
  'too many headers': [LIMIT, () => eagerly(headers(OVER, [0, 0]))],
  'too many batches': [LIMIT, () => eagerly(repeat(batch(0, []), OVER)), SLOW],
  'the most records': ['OK', () => eagerly(records(UNDER))],
  'the most headers': ['OK', () => eagerly(headers(UNDER, [2, 0xff, 0])), SLOW],
  'a gigabyte of header keys': [LIMIT, headerKeyBombs],
};

function inspect(input) {
  const paste = xray.parsePaste(input);
  const [reading] = xray.rankReadings(paste);
  for (const span of xray.spanTree(paste.bytes, reading)) span.children();
}

const paste = (unit, size) => () => xray.parsePaste(fill(unit, size));

const pastes = {
  'too much text': [LIMIT, paste('00', 65 * MIB)],
  'a file of 2 GiB': [LIMIT, () => inspect(Buffer.alloc(2048 * MIB))],
  'too many words': [LIMIT, paste('[0,1]', 63 * MIB)],
  'the most words': ['NOT_KAFKA', paste('[0,1]', 12_500_000), SLOW],
  'too many lists': [LIMIT, paste('[0,0,0,0]', 5 * MIB)],
  'too many runs of hex': [LIMIT, paste('00000000\nx\n', 6 * MIB), SLOW],
  'too many dump rows': [LIMIT, paste('0000 00\n', 13 * MIB), SLOW],
  'lists that open inside comments': ['NOT_KAFKA', paste('[\n//', MIB)],
  'literals followed by an open quote': ['NOT_KAFKA', paste(String.raw`"\0\0"\'`, MIB)],
  'a dump whose * stands for 4 GiB': [
    LIMIT,
    () => inspect(`00000000  ${'00 '.repeat(16)} |................|\n*\nfffffff0\n`),
  ],
  'a dump whose * stands for 255 MiB': [
    'NOT_KAFKA',
    () => inspect(`00000000  ${'00 '.repeat(16)} |................|\n*\n0ff00000\n`),
    SLOW,
  ],
  'a bomb in the inspector': ['OK', () => inspect(batch(1, BOMBS.zstd(4096), { compression: 'zstd' }))],
};

const SEGMENT = 'orders-0/00000000000000000000.log';
const DUMP = 'baseOffset: 0 lastOffset: 0 count: 1 producerId: -1 isTransactional: false position: 0\n';

const dump = (unit) => () => openLog(bytes(DUMP, fill(unit, 250 * MIB)));
const emptyPartition = (_, index) => `Dumping t-${index}/00000000000000000000.log\n`;
const beside = (name, data) =>
  openLog([
    { name: SEGMENT, data: records(1) },
    { name: `orders-0/${name}`, data },
  ]);

const logs = {
  'a bomb in a segment': [
    LIMIT,
    () => openLog(batch(1, BOMBS.zstd(4096), { compression: 'zstd' }), { deep: true }),
  ],
  'a segment of bombs': ['OK', () => openLog(segment(batchOfZeros(250), 1000))],
  'a segment of bombs that claim to be markers': [
    LIMIT,
    () => openLog(segment(batchOfZeros(250, CONTROL), 1000)),
  ],
  'a dump of millions of files': [LIMIT, dump('Dumping \n')],
  'a dump of millions of broken lines': [LIMIT, dump('baseOffset:\n'), SLOW],
  'a dump line of millions of fields': [
    'OK',
    () => openLog(bytes(DUMP, 'baseOffset: ', fill(': ', 250 * MIB))),
    SLOW,
  ],
  'a dump of payloads that never end': [
    'OK',
    () => openLog(bytes(DUMP, fill('| offset: 0 valueSize: 2000000000 payload: x\n| key: \nx\n', 4 * MIB))),
  ],
  'a gzip bomb': [LIMIT, () => openLog(fill(gzipSync(Buffer.alloc(16 * MIB)), 16 * MIB)), SLOW],
  'a dump of many directories': [
    LIMIT,
    () => openLog(DUMP + Array.from({ length: 20_000 }, emptyPartition).join('')),
  ],
  'a checkpoint of millions of epochs': [
    LIMIT,
    () => beside('leader-epoch-checkpoint', bytes('0\n60000000\n', repeat('0 0\n', 60_000_000))),
    SLOW,
  ],
};

const API_VERSIONS = request(18, 0);

/** Each connection starts a frame of 250 MiB, and never quite ends it. */
async function* unfinishedFrames() {
  const zeros = Buffer.alloc(60_000);
  yield PCAP_HEADER;
  for (let port = 1024; port < 1044; port++) {
    const start = bytes(API_VERSIONS, int32(250 * MIB), [0, 0, 0, 3], int32(2), [255, 255]);
    yield bytes(packetHeader(port, 0, start.length), start);
    for (let sent = start.length; sent < 240 * MIB; sent += zeros.length) {
      yield bytes(packetHeader(port, sent, zeros.length), zeros);
    }
  }
}

/** Requests with long client ids, none of which is answered. */
async function* unansweredRequests() {
  const frame = sized([0, 18, 0, 0], int32(1), [0x7f, 0xff], repeat('a', 32_767));
  yield PCAP_HEADER;
  for (let port = 1024; port < 1064; port++) {
    for (let index = 0; index < 4000; index++) {
      frame.writeInt32BE(index, 8);
      yield bytes(packetHeader(port, index * frame.length, frame.length), frame);
    }
  }
}

const secrets = (count) =>
  Array.from(
    { length: count },
    (_, it) => `CLIENT_RANDOM ${it.toString(16).padStart(64, '0')} ${'0'.repeat(96)}\n`,
  ).join('');

async function capture(input, options) {
  const { damage } = await summarizeCapture(input, options);
  if (damage) throw new xray.CodecError(damage.code, damage.message);
}

const captures = {
  'a packet that declares 4 GiB': [
    'MALFORMED',
    () => capture(bytes(PCAP_HEADER, Buffer.alloc(8), notUtf8(8))),
  ],
  'a gzip bomb of zeros': ['NOT_KAFKA', () => capture(BOMBS.gzip(4096))],
  'a gzip bomb of empty packets': [
    'OK',
    () => capture(bytes(gzipSync(PCAP_HEADER), repeat(gzipSync(fill(packetHeader(1024, 0, 0), MIB)), 64))),
  ],
  'a key log of 65 MiB': [LIMIT, () => capture(PCAP_HEADER, { keylog: fill(secrets(1), 65 * MIB) })],
  'more secrets than are used': [
    'OK',
    () => capture(PCAP_HEADER, { keylog: Array(3).fill(secrets(300_000)) }),
    SLOW,
  ],
  'many frames that never end': ['OK', () => capture(unfinishedFrames()), SLOW],
  'many requests that are never answered': ['OK', () => capture(unansweredRequests()), SLOW],
};

const scenario = (members) => () =>
  runScenario({
    formatVersion: 1,
    topics: [{ name: 't' }],
    actors: [
      { name: 'p', type: 'producer' },
      { name: 'c', type: 'consumer', topics: ['t'], groupId: 'g', heartbeatIntervalMs: 1 },
    ],
    ...members,
  });
const send = { actor: 'p', do: 'send', topic: 't' };
const register = (count) => ({
  forEach: Array.from({ length: count }, (_, index) => `id-${index}`),
  actor: 'p',
  do: 'initTransactions',
  transactionalId: '$item',
});
const listings = (ids, filter) =>
  scenario({
    actors: [
      { name: 'p', type: 'producer' },
      { name: 'a', type: 'admin' },
    ],
    steps: [register(ids), ...Array(30_000).fill({ actor: 'a', do: 'listTransactions', ...filter })],
  });
const emptyParam = { e: { label: '', type: 'string', default: '' } };

const scenarios = {
  'a consumer that polls for weeks': [
    LIMIT,
    scenario({
      untilMs: 2 ** 32 - 1,
      steps: [
        { actor: 'c', do: 'start' },
        { do: 'wait', ms: 2 ** 31 },
      ],
    }),
  ],
  'billions of records': [LIMIT, scenario({ steps: [{ ...send, count: 2 ** 31 - 1 }] }), SLOW],
  'gigabytes of values': [
    LIMIT,
    scenario({ steps: [{ ...send, count: 100_000, value: 'v'.repeat(32_000) }] }),
    SLOW,
  ],
  'tens of thousands of transactional ids': ['OK', scenario({ steps: [register(30_000)] })],
  'restarts that each read a long log': [
    LIMIT,
    scenario({ steps: [register(2000), ...Array(30_000).fill({ actor: 'broker-1', do: 'restart' })] }),
  ],
  'listings that each look at every id': [LIMIT, listings(2000, { states: ['Ongoing'] })],
  'listings that each compile a large pattern': [LIMIT, listings(1, { pattern: '(a{300}){300}' }), SLOW],
  'a long text of parameters that are empty, many times over': [
    LIMIT,
    scenario({
      params: emptyParam,
      steps: [{ ...send, forEach: Array(40_000).fill(0), value: `\${e}`.repeat(MIB) }],
    }),
  ],
  'parameters that never close': [LIMIT, scenario({ steps: [{ ...send, value: '${'.repeat(3 * MIB) }] })],
  'the most conditions, over a long run': [
    'OK',
    scenario({
      steps: Array(30_000).fill(send),
      story: Array(200).fill({
        on: { api: 'Produce', nth: 30_000 },
        text: '',
        after: Array(2).fill({ api: 'Produce', nth: 29_000 }),
      }),
    }),
    SLOW,
  ],
  'JSON nested a million deep': ['MALFORMED', () => runScenario('['.repeat(1_000_000))],
};

const settings = (text) => withFile(text, readCommandConfig);
const keystore = (store) =>
  withFile(store, (path) =>
    settings(`security.protocol=SSL\nssl.keystore.location=${path.replaceAll('\\', '/')}`),
  );
const SASL = 'security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.jaas.config=';

async function withFile(content, use) {
  const folder = mkdtempSync(join(tmpdir(), 'kafka-xray-'));
  try {
    writeFileSync(join(folder, 'input'), content);
    return await use(join(folder, 'input'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A PKCS12 store whose contents are an octet string inside another, thousands deep. */
function nestedStore() {
  const [depth, size] = [5000, 3 * MIB];
  const header = (tag, level) => [tag, 0x84, ...int32(size + 6 * level)];
  const strings = Array.from({ length: depth }, (_, index) => header(0x24, depth - index));
  const [pair, tagged] = [bytes(header(0x30, depth + 3), header(6, -size / 6)), header(0xa0, depth + 1)];
  return bytes(
    header(0x30, depth + 5),
    header(2, -size / 6),
    pair,
    tagged,
    ...strings,
    header(4, 0),
    Buffer.alloc(size),
  );
}

const properties = {
  'a file of 5 MiB': ['INVALID_CONFIG', () => settings(fill('a=b\n', 5 * MIB))],
  'a line continued a million times': ['OK', () => settings(fill('a\\\n', 4 * MIB))],
  'a quote that never closes': ['INVALID_CONFIG', () => settings(bytes(SASL, '"', fill('a', 4 * MIB - 100)))],
  'a JKS store that declares 2 billion entries': [
    'INVALID_CONFIG',
    () => keystore(bytes([0xfe, 0xed, 0xfe, 0xed], int32(2), int32(2 ** 31 - 1), Buffer.alloc(MIB))),
  ],
  'a store nested thousands deep': ['INVALID_CONFIG', () => keystore(nestedStore())],
};

export const CASES = {
  messages,
  batches,
  pastes,
  logs,
  archives,
  groups,
  values,
  captures,
  scenarios,
  drawings,
  broker,
  proxy,
  checker,
  live,
  registry,
  properties,
};

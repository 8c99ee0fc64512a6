import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createReadStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { encodeRequest } from 'kafka-xray';
import { summarizeCapture, writePcap } from 'kafka-xray/capture';
import { assertAgreesWithLog, assertNothingUnexplained, assertStories, collect } from './support/capture.mjs';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const fixture = (name) => path(`../fixtures/capture/${name}`);
const CLIENTS = fixture('clients.pcap.gz');
const clients = await collect(readFileSync(CLIENTS));

function command(args, input) {
  const options = { input, encoding: 'utf8', maxBuffer: 1 << 26 };
  const result = spawnSync(process.execPath, [path('../../dist/cli/main.js'), 'capture', ...args], options);
  return { ...result, lines: () => result.stdout.split('\n').filter(Boolean).map(JSON.parse) };
}

test("real clients' traffic decodes whole, and agrees with the broker's request log", () => {
  assertNothingUnexplained(clients);
  assertAgreesWithLog(
    clients.frames,
    readFileSync(fixture('clients.requests.txt'), 'utf8').trim().split('\n'),
  );
  assertStories(clients.report);
});

test('reads bytes, Blobs and streams alike', async () => {
  const bytes = gunzipSync(readFileSync(CLIENTS));
  const inputs = [new Uint8Array(bytes).buffer, new Blob([bytes]), new Blob([bytes]).stream()];
  for (const input of [...inputs, createReadStream(CLIENTS, { highWaterMark: 100 })]) {
    assert.deepEqual(await summarizeCapture(input), clients.report);
  }
  await assert.rejects(summarizeCapture(Buffer.from('not a capture')), {
    name: 'CodecError',
    code: 'NOT_KAFKA',
  });
  await assert.rejects(summarizeCapture('kafka.pcap'), { code: 'INVALID_VALUE' });
});

test('filters select frames, and responses inherit from their requests', async () => {
  const select = async (filter) => (await collect(readFileSync(CLIENTS), { filter })).frames;
  const names = async (filter) => (await select(filter)).map(({ api, direction }) => `${api} ${direction}`);
  assert.deepEqual(await names({ api: 'EndTxn', clientId: 'billing-old' }), [
    'EndTxn request',
    'EndTxn response',
  ]);
  assert.deepEqual(await names({ error: 'PRODUCER_FENCED' }), ['EndTxn response']);
  // A marker names only the producer id.
  assert.equal((await select({ api: ['WriteTxnMarkers'], transactionalId: 'shipping' })).length, 2);
  const [first, last] = [clients.frames[20], clients.frames[30]];
  assert.equal((await select({ from: first.time, to: last.time })).length, 11);
  assert.equal((await select({ fromElapsedMs: first.elapsedMs, toElapsedMs: last.elapsedMs })).length, 11);
  for (const filter of [{ api: 'EndTx' }, { clientID: 'x' }, { error: 'FENCED' }, { from: 'noon' }]) {
    await assert.rejects(select(filter), { code: 'INVALID_VALUE' });
  }
});

test('what writePcap writes reads back', async () => {
  const frames = clients.frames.map(({ time, server, connection, direction, bytes }) => {
    return { time, client: 'clients', server, connection, direction, frame: bytes };
  });
  const facts = (read) => read.frames.map(({ time, api, request, bytes }) => [time, api, request, bytes]);
  assert.deepEqual(facts(await collect(writePcap(frames))), facts(clients));
  assert.throws(() => writePcap([{ ...frames[0], time: -1 }]), { code: 'INVALID_VALUE', path: 'time' });
  assert.throws(() => writePcap([{ ...frames[0], direction: 'up' }]), { code: 'INVALID_VALUE' });
});

for (const name of ['transactions-lo', 'kafka-python-group-lo']) {
  test(`the command reports the invalid responses of librdkafka's mock in ${name}, and gets past them`, () => {
    const expected = JSON.parse(readFileSync(fixture(`${name}.expected.json`)));
    const { status, lines } = command([fixture(`${name}.pcapng`), '--json']);
    const counts = { requests: {}, responses: 0 };
    for (const { direction, apiKey, api, body, error } of lines()) {
      if (direction === 'request') counts.requests[apiKey] = (counts.requests[apiKey] ?? 0) + 1;
      else counts.responses++;
      assert.notEqual(body === undefined, error === undefined);
      assert.ok(!error || (direction === 'response' && ['ApiVersions', 'Metadata'].includes(api)));
    }
    assert.deepEqual([status, counts], [0, { requests: expected.requests, responses: expected.responses }]);
    assert.ok(lines().some(({ error }) => error));
  });
}

test('the command tells the stories, and prints no password', () => {
  const { status, stdout, stderr } = command([CLIENTS]);
  assert.equal(status, 0);
  assert.match(stdout, /<- EndTxn v5 #\d+ in [\d.]+ ms {2}\[billing\] {2}PRODUCER_FENCED/);
  assert.match(stdout, /Transactional id refunds: .* last state Ongoing \(inferred\)\n {2}no end /);
  assert.match(stdout, /Lesson: kafka-xray sim unknown-member/);
  assert.match(stderr, /over TLS, which is unreadable/);
  const json = command([CLIENTS, '--json']);
  assert.equal(json.lines().length, clients.frames.length);
  assert.doesNotMatch(stdout + json.stdout, /test-password/);
});

test('the command filters frames and stories', () => {
  const flags = ['--api', 'endtxn,Produce', '--transactional-id', 'billing', '--errors', '--from', '0.5'];
  const fenced = command([CLIENTS, '--json', ...flags, '--to', '2100-01-01T00:00']).lines();
  assert.deepEqual(
    fenced.map(({ body }) => body.errorCode),
    [90],
  );
  const [report] = command([CLIENTS, '--summary', '--json', '--transactional-id', 'refunds']).lines();
  assert.deepEqual([report.producers.length, report.findings[0].kind], [1, 'open-transaction']);
  for (const wrong of [
    ['--api', 'EndTx'],
    ['--from', '1700000000'],
    ['--summary', '--errors'],
  ]) {
    assert.equal(command([CLIENTS, ...wrong]).status, 2, wrong.join(' '));
  }
});

test('a filter that every frame meets prints the same lines as none', () => {
  const [all, filtered] = [[], ['--to', '2100-01-01T00:00']].map(
    (flags) => command([CLIENTS, ...flags]).stdout,
  );
  const numbers = Array.from(
    filtered.matchAll(/^ *(\d+) +\d+\.\d{6} {2}c\d+ (?:->|<-) /gm),
    ([, number]) => +number,
  );
  assert.deepEqual(
    numbers,
    clients.frames.map(({ number }) => number),
  );
  assert.ok(all.startsWith(filtered));
});

test('a cut file gives the frames before the cut, a message and exit code 1', () => {
  const { status, stderr, lines } = command(
    ['--json'],
    gunzipSync(readFileSync(CLIENTS)).subarray(0, 30_001),
  );
  assert.equal(status, 1);
  assert.match(stderr, /TRUNCATED: at byte \d+, after \d+ packets: the file is cut short/);
  assert.ok(lines().length > 50);
  assert.ok(lines().every(({ api }, index) => api === clients.frames[index].api));
});

test("users' text cannot act on the terminal", () => {
  const body = { transactionalId: 'a\x1b[2J\nb' };
  const frame = encodeRequest({
    api: 'InitProducerId',
    apiVersion: 4,
    correlationId: 1,
    clientId: '\x07\x9b',
    body,
  });
  const sent = { time: 0, client: 'a', server: 'b', direction: 'request', frame };
  const { stdout, stderr } = command([], writePcap([sent, sent]));
  assert.equal(stdout.split('[a\\x1b[2J\\nb]').length, 3);
  assert.ok(![...'\x1b\x07\x9b'].some((char) => (stdout + stderr).includes(char)));
});

test('a large file prints as it does from standard input', (t) => {
  const directory = mkdtempSync(join(tmpdir(), 'kafka-xray-'));
  t.after(() => rmSync(directory, { recursive: true }));
  const file = join(directory, 'large.pcap');
  const body = { acks: 1, topicData: [{ name: 't', partitionData: [{ records: new Uint8Array(100_000) }] }] };
  const frame = encodeRequest({ api: 'Produce', apiVersion: 9, correlationId: 1, clientId: 'app', body });
  const sent = (_, time) => ({ time, client: 'a', server: 'b', direction: 'request', frame });
  const cut = writePcap(Array.from({ length: 330 }, sent)).subarray(0, -5);
  writeFileSync(file, cut);
  const [read, piped] = [command([file]), command([], cut)];
  assert.match(read.stdout, /330 requests/);
  assert.deepEqual([read.status, read.stdout], [1, piped.stdout]);
  writeFileSync(file, cut.fill(1));
  assert.match(command([file]).stderr, /NOT_KAFKA: this is not a pcap/);
});

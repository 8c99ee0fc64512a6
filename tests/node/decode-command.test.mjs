import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { decodeBatches, encodeBatch, encodeMessage, encodeRequest, encodeResponse } from 'kafka-xray';
import { MAIN } from './support/command.mjs';
import { fixture, RECORDED, recorded } from './support/spans.mjs';

const SAMPLE = fileURLToPath(new URL('../fixtures/paste/init-producer-id-v4.tcpdump-X.txt', import.meta.url));
const SEGMENT = fixture('transaction/payments-0/00000000000000000000.log');

function run(args, input) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args], { input });
  return { status, bytes: stdout, stdout: String(stdout), stderr: String(stderr) };
}

const decode = (input, ...flags) => run(['decode', ...flags], input);
const linesOf = ({ stdout }) => stdout.trimEnd().split('\n').map(JSON.parse);
const request = (api, apiVersion, body) =>
  encodeRequest({ api, apiVersion, correlationId: 7, clientId: 'demo', body });

test('a pasted frame prints as a tree, and as JSON with exact integers', () => {
  const tree = run(['decode', SAMPLE]);
  assert.equal(tree.status, 0);
  assert.match(tree.stdout, /^InitProducerId request v4 /);
  assert.match(tree.stdout, /\n +32 {2}00 00 ea 60 +transactionTimeoutMs: 60000\n/);
  assert.match(tree.stderr, /packet headers/);

  const json = run(['decode', '--json', SAMPLE]);
  assert.match(json.stdout, /"producerId":5258986265376043509,/);
  const [{ api, apiKey, apiVersion, correlationId, direction, body }] = linesOf(json);
  assert.deepEqual(
    [direction, api, apiKey, apiVersion, correlationId, body.transactionalId],
    ['request', 'InitProducerId', 22, 4, 0x1027c4d1, 'cafe-bead-42'],
  );
});

test('encode gives back the bytes of every kind of line', () => {
  const { key, value } = decodeBatches(fixture('transaction/transaction-state.log')).batches[1].records[0];
  const body = encodeMessage({ message: 'EndTxnRequest', version: 3, body: { transactionalId: 'payments' } });
  const cases = [
    [Buffer.concat(RECORDED.map(({ bytes }) => bytes))],
    [recorded('EndTxn', 'response').bytes, '--response', '--api', 'EndTxn', '--api-version', '5'],
    [fixture('transaction/transaction-state.log')],
    [key],
    [value],
    [body, '--api', 'END_TXN', '--api-version', '3'],
  ];
  const lines = cases.map(([input, ...flags]) => decode(input, '--json', ...flags));
  assert.deepEqual(
    lines.map(({ status }) => status),
    [0, 0, 0, 0, 0, 0],
  );
  assert.equal(linesOf(lines[0]).length, RECORDED.length);
  const { bytes, stderr } = run(['encode'], lines.map(({ stdout }) => stdout).join(''));
  assert.equal(stderr, '');
  assert.deepEqual(bytes, Buffer.concat(cases.map(([input]) => input)));
});

test('a frame with no size decodes, and says what was assumed', () => {
  const result = decode(recorded('EndTxn', 'request').bytes.subarray(4), '--json');
  assert.equal(result.status, 0);
  assert.equal(linesOf(result)[0].api, 'EndTxn');
  assert.match(result.stderr, /Assumed: .*no size/);
});

test('a tie is listed and not decoded', () => {
  const frame = encodeResponse({
    api: 'Heartbeat',
    apiVersion: 1,
    correlationId: 7,
    body: { errorCode: 25 },
  });
  const tied = decode(frame, '--json');
  assert.deepEqual([tied.status, tied.stdout], [1, '']);
  assert.match(tied.stderr, /ambiguous[\s\S]*--response --api Heartbeat --api-version \d/);
  assert.equal(decode(frame, '--response').status, 2);
  assert.ok(linesOf(decode(frame, '--readings', '--json')).some(({ subject }) => subject.api === 'EndTxn'));
  assert.match(
    decode(frame, '--response', '--api', 'Heartbeat').stdout,
    /errorCode: 25 \(UNKNOWN_MEMBER_ID\)/,
  );
});

test('a cut paste prints the tree up to the fault, and no JSON', () => {
  const paste = inspect(recorded('Produce', 'request').bytes);
  const tree = decode(paste);
  assert.equal(tree.status, 1);
  assert.match(tree.stdout, /acks: -1[\s\S]*<-- TRUNCATED/);
  assert.match(
    tree.stderr,
    /TRUNCATED: body\.topicData\[0\]\S*, at byte \d+: the paste was cut short by \d+ bytes/,
  );
  const json = decode(paste, '--json');
  assert.deepEqual([json.status, json.stdout], [1, '']);
});

test('a partial last batch is a notice, and a damaged batch fails without hiding the rest', () => {
  const partial = decode(SEGMENT.subarray(0, -10), '--json');
  assert.deepEqual([partial.status, linesOf(partial).length], [0, 5]);
  assert.match(partial.stderr, /partial/);

  const damaged = decode(Buffer.from(SEGMENT).fill(9, 30, 31), '--json');
  assert.equal(damaged.status, 1);
  assert.deepEqual(
    linesOf(damaged).map(({ baseOffset }) => baseOffset),
    [20, 40, 41, 51, 61],
  );
  assert.match(damaged.stderr, /\nkafka-xray: BAD_CHECKSUM: batches\[0\], at byte 0: [^\n]*\n$/);
});

test('secrets stay out of both outputs, and a masked line does not encode', () => {
  const frame = request('SaslAuthenticate', 2, { authBytes: Buffer.from('\0alice\0hunter2') });
  const [tree, json] = [decode(frame), decode(frame, '--json')];
  assert.doesNotMatch(tree.stdout + json.stdout, /hunter|61 6c 69|616c69|alice/);
  assert.deepEqual(linesOf(json)[0].body.authBytes, { masked: 14 });
  assert.match(run(['encode'], json.stdout).stderr, /authBytes: .*--show-secrets/);
  assert.deepEqual(
    run(['encode'], decode(frame, '--json', '--show-secrets').stdout).bytes,
    Buffer.from(frame),
  );
});

test('control characters in the data never reach the terminal', () => {
  const text = '\u001b[2J\u009b\u202e\n';
  const batch = encodeBatch({ records: [{ value: text, headers: [{ key: text }] }] });
  const frame = request('Produce', 9, { topicData: [{ name: text, partitionData: [{ records: batch }] }] });
  const { stdout } = decode(frame);
  assert.match(stdout, /name: "\\u001b\[2J/);
  for (const character of '\u001b\u009b\u202e') assert.ok(!stdout.includes(character));
});

test('other input fails with 1, and wrong usage with 2', () => {
  for (const [input, message] of [
    ['', /empty/],
    ['hello world', /NOT_KAFKA/],
    ['16 03 01 00 f4 01', /TLS/],
  ]) {
    const { status, stderr } = decode(input);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
  for (const flags of [
    ['--api', 'Nope'],
    ['--api-version', 'x'],
    ['--request', '--response'],
  ]) {
    assert.equal(decode(request('Heartbeat', 0, {}), ...flags).status, 2, flags.join(' '));
  }
});

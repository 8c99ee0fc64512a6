import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Conversation, decodeResponse, encodeRequest } from 'kafka-xray';

const run = JSON.parse(readFileSync(new URL('../fixtures/transaction/run.json', import.meta.url)));
const bytesOf = (direction) =>
  Buffer.from(
    run.frames.flatMap((frame) => (frame.direction === direction ? frame.hex : [])).join(''),
    'hex',
  );
const request = (api, apiVersion, correlationId, body) =>
  encodeRequest({ api, apiVersion, correlationId, body });

test("splits a real broker's conversation cut anywhere, and its responses decode", () => {
  for (const size of [1, 100, 1e6]) {
    const conversation = new Conversation();
    for (const direction of ['request', 'response']) {
      const [bytes, frames] = [bytesOf(direction), []];
      for (let start = 0; start < bytes.length; start += size) {
        frames.push(...conversation.push(direction, bytes.subarray(start, start + size)));
      }
      conversation.end(direction);
      const expected = run.frames.filter((frame) => frame.direction === direction);
      assert.deepEqual(
        frames.map((frame) => [frame.api, frame.apiVersion, Buffer.from(frame.bytes).toString('hex')]),
        expected.map((frame) => [frame.api, frame.apiVersion, frame.hex]),
      );
      if (direction === 'request') assert.equal(conversation.unanswered().length, frames.length);
      else assert.ok(frames.every((frame) => decodeResponse(frame.bytes, frame).body));
    }
    assert.deepEqual(conversation.unanswered(), []);
  }
});

test('knows acks=0, raw SASL tokens and responses to nothing', () => {
  const conversation = new Conversation();
  const token = Buffer.from('\0\0\0\x0c\0user\0secret');
  const sent = [
    request('SaslHandshake', 0, 1, { mechanism: 'PLAIN' }),
    token,
    request('Produce', 9, 2, { acks: 0 }),
  ];
  assert.deepEqual(
    conversation.push('request', Buffer.concat(sent)).map((frame) => [frame.kind, frame.expectsResponse]),
    [
      ['message', true],
      ['sasl-token', undefined],
      ['message', false],
    ],
  );
  assert.equal(new Conversation().push('response', bytesOf('response'))[0].kind, 'unpaired');
});

test('keeps the frames before a bad size, and then throws', () => {
  const conversation = new Conversation();
  const good = request('ApiVersions', 0, 1, {});
  assert.equal(conversation.push('request', Buffer.concat([good, Buffer.from('GET / HTTP/1.1')])).length, 1);
  assert.throws(() => conversation.end('request'), { code: 'NOT_KAFKA', offset: good.length });
  assert.throws(() => conversation.push('request', good), { code: 'NOT_KAFKA' });

  conversation.push('response', Uint8Array.of(0, 0, 0, 9, 1));
  assert.throws(() => conversation.end('response'), { code: 'TRUNCATED' });
  const limited = new Conversation({ limits: { maxFrameBytes: 5 } });
  assert.throws(() => limited.push('request', good), { code: 'LIMIT_EXCEEDED' });
  assert.throws(() => limited.push('requests', good), { code: 'INVALID_VALUE' });
});

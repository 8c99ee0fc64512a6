// Traffic through a proxy, to a server of the case's own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, createReadStream, openSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CodecError } from 'kafka-xray';
import { scratchDirectory } from '../../kafka/harness/processes.mjs';
import { waitFor } from '../../kafka/harness/wait.mjs';
import { addressOf, brokerFor, clientOf } from '../support/broker.mjs';
import { proxyCommand, proxyFor, rawResponse, serverFor } from '../support/proxy.mjs';
import { bytes, int32, MIB, many, repeat, request } from './bytes.mjs';
import { LIMIT, SLOW } from './endings.mjs';

const [PING, ASK] = [request(12, 0), request(13, 0)];
const METADATA = request(3, 0, int32(0));
const started = (size) => bytes(int32(size), ASK.subarray(4));

/** A notice that matches `refusal` counts as LIMIT. Either way, the proxy must then serve another client. */
const withProxy = (refusal, answer, use) => async (t) => {
  const server = await serverFor(t, (frame, socket) =>
    frame.equals(PING) ? rawResponse(frame) : answer(frame, socket),
  );
  const { proxy, notices } = await proxyFor(t, server.address);
  /** Sends each part in turn on a new connection, and reads nothing. */
  async function send(...parts) {
    const socket = connect(addressOf(proxy.bootstrap)).on('error', () => {});
    t.after(() => socket.destroy());
    await once(socket.pause(), 'connect');
    for (const part of parts) await new Promise((resolve) => socket.write(part, resolve));
  }
  await use({ send, server, client: await clientOf(proxy) }).catch((error) =>
    assert.fail(notices[0] ?? error),
  );
  if (refusal) await waitFor('a notice', () => notices[0], { timeoutMs: 20_000, intervalMs: 5 });
  await (await clientOf(proxy)).request(PING);
  if (notices.length === 0) return;
  assert.match(notices[0], refusal);
  throw new CodecError(LIMIT, notices[0]);
};

const silence = () => {};
const ZEROS = Buffer.alloc(MIB);
const zeros = (mebibytes) => Array(mebibytes).fill(ZEROS);
const frameOf = (mebibytes) => [started(mebibytes * MIB + 10), ...zeros(mebibytes)];

function respondWith(mebibytes) {
  return (_, socket) => {
    for (const part of [bytes(int32(mebibytes * MIB + 4), int32(1)), ...zeros(mebibytes)]) socket.write(part);
  };
}

/** A Metadata response. No client connects to these brokers' ports, so the names are never looked up. */
const brokers = (count, portOf) => (frame) => {
  const all = repeat(bytes(int32(0), [0, 9], 'b.invalid', int32(0)), count);
  for (let index = 0; index < count; index++) all.writeInt32BE(portOf(index), 19 * index + 15);
  return rawResponse(frame, bytes(int32(count), all, int32(0)));
};
const askForBrokers = ({ client }) => client.request(METADATA);
const ownPort = (index) => 1 + (index % 65_535);

/** Writes 100 MB through the proxy, all of which must arrive. */
async function flood(proxy) {
  const client = await clientOf(proxy);
  for (let count = 0; count < 100; count++) assert.equal(await client.produce('v'.repeat(1e6)), 'NONE');
}

export const proxy = {
  'output that nobody reads': [
    'OK',
    async (t) => {
      const running = await proxyCommand(t, (await brokerFor(t)).broker.bootstrap, '--json');
      running.child.stdout.pause();
      await flood(running);
      await waitFor('a notice', () => /without being printed/.test(running.output.stderr));
    },
    SLOW,
  ],
  'a recording that is never written': [
    'OK',
    async (t) => {
      const record = join(scratchDirectory(), 'pipe');
      execFileSync('mkfifo', [record]);
      const holder = openSync(record, 'r+');
      const { proxy, notices } = await proxyFor(t, (await brokerFor(t)).broker.bootstrap, { record });
      await flood(proxy);
      assert.match(notices[0], /recording/);
      const drained = once(
        createReadStream(record)
          .resume()
          .on('open', () => closeSync(holder)),
        'close',
      );
      await assert.rejects(proxy.close(), /64 MiB/);
      await drained;
    },
    SLOW,
  ],
  'a request that declares 257 MiB': [
    LIMIT,
    withProxy(/client .* over the limit/, silence, ({ send }) => send(started(257 * MIB))),
  ],
  'a response that declares 257 MiB': [
    LIMIT,
    withProxy(
      /server .* over the limit/,
      () => started(257 * MIB),
      ({ send }) => send(ASK),
    ),
  ],
  'the largest request': [
    'OK',
    withProxy(
      null,
      (frame) => rawResponse(frame),
      ({ client }) => client.request(request(13, 0, Buffer.alloc(256 * MIB - 10))),
    ),
    SLOW,
  ],
  'a response of 255 MiB': [
    'OK',
    withProxy(null, respondWith(255), ({ client }) => client.request(ASK)),
    SLOW,
  ],
  'many requests that never end': [
    LIMIT,
    withProxy(/unfinished frames/, silence, ({ send }) =>
      Promise.all(many(20, () => send(...frameOf(250).slice(0, -1)))),
    ),
    SLOW,
  ],
  'many clients that do not read': [
    LIMIT,
    withProxy(/clients have left 256 MiB unread/, respondWith(32), async ({ send }) => {
      for (let count = 0; count < 12; count++) await send(ASK).then(() => sleep(100));
    }),
    SLOW,
  ],
  'a broker that does not read': [
    LIMIT,
    withProxy(
      /brokers have left 256 MiB unread/,
      (_, socket) => void socket.pause(),
      async ({ send }) => {
        for (let count = 0; count < 12; count++) await send(ASK, ...frameOf(32));
      },
    ),
    SLOW,
  ],
  'a million requests that are never answered': [
    'OK',
    withProxy(null, silence, async ({ send, server }) => {
      send(repeat(ASK, 1_000_000));
      await waitFor('the requests', () => server.received.length >= 4096);
      await sleep(100);
      assert.equal(server.received.length, 4096);
    }),
  ],
  'a gigabyte of requests that are never answered': [
    'OK',
    withProxy(null, silence, async ({ send, server }) => {
      server.received.push = silence;
      await send(...many(1000, () => frameOf(1)).flat());
    }),
    SLOW,
  ],
  'the most addresses': ['OK', withProxy(null, brokers(999, ownPort), askForBrokers), SLOW],
  'too many addresses': [
    LIMIT,
    withProxy(/1000 addresses/, brokers(1001, ownPort), ({ send }) => send(METADATA)),
  ],
  'one address, 13 million times': [
    LIMIT,
    withProxy(
      /addresses/,
      brokers(13_000_000, () => 1),
      ({ send }) => send(METADATA),
    ),
    SLOW,
  ],
  'a broker that never answers a TLS greeting': [
    LIMIT,
    async (t) => {
      const { proxy, notices } = await proxyFor(t, (await serverFor(t, silence)).address, { tls: true });
      await assert.rejects((await clientOf(proxy)).request(PING));
      assert.match(notices[0], /within 10 s/);
      throw new CodecError(LIMIT, notices[0]);
    },
    SLOW,
  ],
};

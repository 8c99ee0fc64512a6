import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { readCapture } from 'kafka-xray/capture';
import { brokerCommand, clientOf } from './support/broker.mjs';
import { cli } from './support/command.mjs';

const folder = mkdtempSync(join(tmpdir(), 'kafka-xray-'));
after(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test('the command arms faults, records as it goes, and exports when it is stopped', async (t) => {
  const fault = { action: 'error', error: 'COORDINATOR_NOT_AVAILABLE', message: { api: 'EndTxn' } };
  const faults = file('faults.json', `\ufeff${JSON.stringify({ formatVersion: 1, faults: [fault] })}\r\n`);
  const [pcap, logs] = [join(folder, 'run.pcap'), join(folder, 'logs')];
  const broker = await brokerCommand(
    t,
    '--topic',
    'orders:2',
    '--faults',
    faults,
    '--record',
    pcap,
    '--export',
    logs,
  );
  assert.match(broker.firstLine, /^\{"bootstrap":"127\.0\.0\.1:\d+"\}$/);

  const client = await clientOf(broker);
  const end = await client.begin('payments', 'ghost');
  assert.deepEqual([await end(false), await end(false)], ['COORDINATOR_NOT_AVAILABLE', 'NONE']);
  await client.begin('payments', 'open');
  const events = [];
  for await (const event of readCapture(readFileSync(pcap))) events.push(event);
  const { damage, producers } = events.at(-1).report;
  assert.deepEqual(
    [damage, producers[0].transactions.map(({ outcome }) => outcome)],
    [null, ['aborted', 'open']],
  );

  assert.equal(await broker.stop(), 0);
  assert.ok(existsSync(join(logs, '__transaction_state-0/00000000000000000000.log')));
  const { stdout, status } = cli(['log', 'records', join(logs, 'orders-0'), '--json']);
  const statuses = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).status);
  assert.deepEqual([status, statuses], [0, ['aborted', 'marker', 'open']]);
});

test("the live page's channel needs its token, its own origin and a loopback name", async (t) => {
  const { ui, stop } = await brokerCommand(t, '--ui');
  const { hostname, port, origin, hash } = new URL(ui);
  const authorization = `Bearer ${hash.split('token=')[1]}`;
  const status = async (path, headers, body) => {
    const sent = request({ hostname, port, path, headers, method: body ? 'POST' : 'GET', agent: false });
    const [response] = await once(sent.end(body), 'response');
    return response.resume().statusCode;
  };
  assert.equal(hostname, '127.0.0.1');
  for (const [path, body] of [['/live/state'], ['/live/command', '{"do":"advance","ms":1}']]) {
    assert.equal(await status(path, { authorization, origin }, body), 200);
    for (const headers of [
      {},
      { authorization: `${authorization.slice(0, -1)}!` },
      { authorization, origin: 'http://other.example' },
      { authorization, host: 'rebound.example' },
    ]) {
      assert.equal(await status(path, headers, body), 403, JSON.stringify(headers));
    }
  }
  for (const body of ['{', 'null', '{"do":"crash","broker":9}', '{"do":"inject"}'])
    assert.equal(await status('/live/command', { authorization }, body), 400, body);
  assert.equal(await stop(), 0);
});

test("the live page's times never go back, even around a fault's note", async (t) => {
  const fault = {
    action: 'error',
    error: 'COORDINATOR_NOT_AVAILABLE',
    message: { api: 'EndTxn' },
    times: 50,
  };
  const faults = file('refusals.json', JSON.stringify([fault]));
  const broker = await brokerCommand(t, '--ui', '--topic', 'orders', '--faults', faults);
  const end = await (await clientOf(broker)).begin('payments', 'first');
  for (let count = 0; count < fault.times; count++) assert.equal(await end(true), fault.error);
  const { origin, hash } = new URL(broker.ui);
  const headers = { authorization: `Bearer ${hash.split('token=')[1]}` };
  const { entries } = await (await fetch(`${origin}/live/state`, { headers })).json();
  assert.equal(entries.filter(({ kind }) => kind === 'note').length, fault.times);
  const times = entries.map(({ elapsedMs }) => elapsedMs);
  assert.deepEqual(
    times,
    times.toSorted((a, b) => a - b),
  );
});

test('wrong flags and files are named before anything is served', () => {
  const faults = (text) => ['--faults', file('wrong.json', text)];
  for (const [args, code, message] of [
    [() => ['--topic', 'orders:0'], 2, /--topic orders:PARTITIONS must be from 1/],
    [() => ['--topic', 'a/b'], 2, /--topic a\/b: /],
    [() => ['--brokers', '0'], 2, /--brokers must be from 1 to 16/],
    [() => faults('[{"action":'), 1, /wrong.json: not valid JSON/],
    [
      () => faults('[{"action":"drop","message":{"api":"Commit"}}]'),
      1,
      /fault 1: message.api: Kafka has no API/,
    ],
    [() => ['--export', folder], 1, /is not empty/],
    [() => ['--record', join(folder, 'missing/run.pcap')], 1, /cannot write .*run.pcap: no such file/],
  ]) {
    const { status, stdout, stderr } = cli(['broker', '--port', '0', ...args()]);
    assert.deepEqual([status, stdout], [code, ''], stderr);
    assert.match(stderr, message);
  }
});

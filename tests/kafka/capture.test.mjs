import assert from 'node:assert/strict';
import { createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { writePcap } from 'kafka-xray/capture';
import {
  assertAgreesWithLog,
  assertNothingUnexplained,
  assertStories,
  collect,
  requestLogLines,
} from '../node/support/capture.mjs';
import { PASSWORD, recordTraffic } from './capture/traffic.mjs';
import { run, scratchDirectory } from './harness/index.mjs';

function saved(name, bytes) {
  const path = join(scratchDirectory(), name);
  writeFileSync(path, bytes);
  return path;
}

async function tshark(path, filter, fields, options = []) {
  const columns = fields.flatMap((field) => ['-e', field]);
  const { stdout } = await run('tshark', [
    '-n',
    '-r',
    path,
    ...options,
    '-Y',
    filter,
    '-T',
    'fields',
    ...columns,
  ]);
  return stdout.split('\n').filter(Boolean);
}

test('a capture of the Java client, librdkafka and KafkaJS', async (t) => {
  const { pcap, how, logged } = await recordTraffic();
  t.diagnostic(how);
  const read = await collect(pcap);
  const { frames, report } = read;

  await t.test('has no unexplained byte', () => assertNothingUnexplained(read));

  await t.test("agrees with the broker's request log", () =>
    assertAgreesWithLog(frames, requestLogLines(logged)),
  );

  await t.test('tells what each client did', () => assertStories(report));

  await t.test('masks both kinds of SASL token, and names the TLS connection', () => {
    assert.ok(Buffer.from(pcap).includes(PASSWORD));
    assert.ok(!Buffer.concat(frames.map(({ bytes }) => bytes)).includes(PASSWORD));
    assert.deepEqual([report.totals.saslTokens, report.totals.tlsConnections], [2, 1]);
  });

  await t.test(
    'reads the same once Wireshark has rewritten it as nanosecond pcap and as pcapng',
    async () => {
      const path = saved('live.pcap', pcap);
      for (const format of ['nsecpcap', 'pcapng']) {
        await run('editcap', ['-F', format, path, `${path}.${format}`]);
        assert.deepEqual((await collect(createReadStream(`${path}.${format}`))).frames, frames);
      }
    },
  );

  await t.test('opens in tshark after a trip through our pcap writer', async () => {
    // Wireshark 4.0 knows all the versions that KafkaJS sends.
    const sent = frames.filter(({ clientId }) => clientId === 'shipping-app');
    const toPcapFrame = ({ time, connection, direction, bytes }) => {
      return { time, client: 'app', server: 'broker', connection, direction, frame: bytes };
    };
    const path = saved('written.pcap', writePcap(sent.map(toPcapFrame)));
    const requests = sent.filter(({ direction }) => direction === 'request');
    assert.deepEqual(
      await tshark(path, 'kafka && tcp.dstport == 9092', ['kafka.api_key', 'kafka.correlation_id']),
      requests.map(({ apiKey, correlationId }) => `${apiKey}\t${correlationId}`),
    );
    assert.equal((await tshark(path, 'kafka.request_frame', ['frame.number'])).length, requests.length);
    const checks = ['-o', 'tcp.check_checksum:TRUE', '-o', 'ip.check_checksum:TRUE'];
    const faults = 'tcp.analysis.flags || tcp.checksum.status != 1 || ip.checksum.status != 1';
    assert.deepEqual(await tshark(path, faults, ['frame.number'], checks), []);
  });
});

// The codec against recordings of Kafka's own classes. tests/kafka/codec.test.mjs does the same with fresh ones.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { decodeBatches, decodeRequest, decodeResponse, encodeRequest, encodeResponse } from 'kafka-xray';
import * as oracle from './support/kafka-samples.mjs';

const messages = oracle.recordedSamples('messages/samples.jsonl.gz');
const batches = oracle.recordedSamples('batches/samples.jsonl.gz');
const ofKind = (kind) => messages.filter(({ sample }) => sample === kind);
const fixture = (name) => readFileSync(new URL(`../fixtures/transaction/${name}`, import.meta.url));

test("every message and version decodes to Kafka's values and encodes to Kafka's bytes", () => {
  oracle.checkAll(ofKind('random'), oracle.checkRandomMessage);
});

test("omitted fields take Kafka's defaults", () => {
  oracle.checkAll(ofKind('defaults'), oracle.checkDefaults);
});

test('a value that a version cannot carry is refused or dropped, as Kafka does', () => {
  oracle.checkAll(ofKind('probe'), oracle.checkProbe);
});

test("the error table is Kafka's", () => {
  oracle.checkErrorTable(oracle.recordedSamples('messages/errors.jsonl'));
});

test('batches of every format and compression decode to what Kafka reads', () => {
  oracle.checkAll(batches, oracle.checkBatchDecoding);
});

test("Kafka's batches encode again", () => {
  oracle.checkAll(
    batches.filter((sample) => sample.batches[0].magic === 2),
    oracle.checkBatchEncoding,
  );
});

test('the frames of a real transaction encode again', () => {
  oracle.checkAll(JSON.parse(fixture('run.json')).frames, ({ direction, api, apiVersion, hex }) => {
    const frame = Buffer.from(hex, 'hex');
    const again =
      direction === 'request'
        ? encodeRequest(decodeRequest(frame))
        : encodeResponse(decodeResponse(frame, { api, apiVersion }));
    assert.equal(oracle.hex(again), hex);
  });
});

test("a real Fetch response holds the partition's segment: 60 records and two markers", () => {
  const { body } = decodeResponse(fixture('fetch-response-v12.bin'), { api: 'Fetch', apiVersion: 12 });
  const { records } = body.responses[0].partitions[0];
  assert.equal(oracle.hex(records), oracle.hex(fixture('payments-0/00000000000000000000.log')));
  const outline = decodeBatches(records).batches.map(
    (batch) => batch.records[0].control?.type ?? `${batch.records.length} ${batch.compression}`,
  );
  assert.deepEqual(outline, ['20 gzip', '20 zstd', 'commit', '10 snappy', '10 lz4', 'abort']);
});

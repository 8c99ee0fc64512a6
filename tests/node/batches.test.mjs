// The JavaScript side of record batches. The bytes themselves are checked against Kafka's in tests/kafka.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { CodecError, decodeBatches, encodeBatch, toJson } from 'kafka-xray';
import { crc32c, resealed, seeded } from './support/batch-bytes.mjs';

const COMPRESSIONS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
const utf8 = (text) => new TextEncoder().encode(text);
const join = (...parts) => new Uint8Array(Buffer.concat(parts));
const eager = (bytes, limits) => decodeBatches(bytes, { eager: true, limits });
const ofValues = (values, options) =>
  encodeBatch({ records: values.map((value) => ({ value, timestamp: 1 })), ...options });

const RECORDS = [
  { offset: 40n, timestamp: 1700000000500n, key: utf8('k'), value: utf8('paid'), headers: [] },
  {
    offset: 43n,
    timestamp: 1700000000000n,
    key: null,
    value: new Uint8Array(0),
    headers: [
      { key: 'a', value: null },
      { key: 'a', value: Uint8Array.of(0xff) },
      { key: '\ufeffé', value: utf8('') },
      { key: '', value: null },
    ],
  },
  { offset: 44n, timestamp: -1n, key: utf8(''), value: null, headers: [] },
];

describe('decodeBatches', () => {
  for (const compression of COMPRESSIONS) {
    test(`gives back ${compression} records, lazily or not, and they encode to the same bytes`, () => {
      const producer = {
        producerId: 2n ** 63n - 1n,
        producerEpoch: 3,
        baseSequence: 9,
        isTransactional: true,
      };
      const bytes = encodeBatch({ records: RECORDS, compression, lastOffset: 50, ...producer });
      const [plain] = eager(bytes).batches;
      assert.deepEqual(plain, {
        position: 0,
        size: bytes.length,
        baseOffset: 40n,
        lastOffset: 50n,
        partitionLeaderEpoch: -1,
        magic: 2,
        crc: crc32c(bytes.subarray(21)),
        compression,
        timestampType: 'CreateTime',
        isControl: false,
        hasDeleteHorizon: false,
        baseTimestamp: 1700000000500n,
        maxTimestamp: 1700000000500n,
        ...producer,
        records: RECORDS,
      });
      const [lazy] = decodeBatches(bytes).batches;
      assert.equal(toJson(lazy), toJson(plain));
      assert.deepEqual(encodeBatch(plain), bytes);
      assert.deepEqual(encodeBatch(lazy), bytes);
      assert.deepEqual(encodeBatch(JSON.parse(JSON.stringify(lazy))), bytes);
    });
  }

  test('says why the list ends', () => {
    const batch = ofValues(['one']);
    const outcome = (...tail) => {
      const { batches, bytesRead, end } = decodeBatches(join(batch, ...tail));
      return [batches.length, bytesRead, end];
    };
    assert.deepEqual(decodeBatches(new Uint8Array(0)), { batches: [], bytesRead: 0, end: 'complete' });
    assert.deepEqual(outcome(), [1, batch.length, 'complete']);
    for (let length = 1; length < batch.length; length++) {
      assert.deepEqual(outcome(batch.subarray(0, length)), [1, batch.length, 'partial-batch']);
    }
    for (const zeros of [12, 5000, 3_000_000]) {
      assert.deepEqual(outcome(new Uint8Array(zeros)), [1, batch.length, 'zero-tail']);
      assert.throws(() => outcome(new Uint8Array(zeros), batch), {
        code: 'MALFORMED',
        offset: batch.length + 8,
      });
    }
  });

  test('reads batches of any size and mix across a long input', () => {
    const random = seeded(1);
    const values = Array.from({ length: 150 }, (_, index) =>
      Buffer.alloc(random(2 ** random(20)), `value ${index};`),
    );
    values.splice(70, 0, Buffer.alloc(9_000_000, 'large'));
    const parts = values.map((value, index) =>
      ofValues([value], { baseOffset: index, compression: COMPRESSIONS[index % 5] }),
    );
    const whole = join(...parts);
    const input = join(new Uint8Array(3), whole, parts[70].subarray(0, 600_000)).subarray(3);
    for (const { batches, bytesRead, end } of [decodeBatches(input), eager(input)]) {
      assert.deepEqual([batches.length, bytesRead, end], [values.length, whole.length, 'partial-batch']);
      for (const [index, { position, size, records }] of batches.entries()) {
        assert.ok(values[index].equals(records[0].value), `value ${index}`);
        assert.ok(Buffer.from(parts[index]).equals(input.subarray(position, position + size)));
      }
    }
  });

  test('takes any kind of binary input, and nothing else', () => {
    const bytes = encodeBatch({ records: RECORDS });
    const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
    shared.set(bytes);
    for (const input of [Buffer.from(bytes), bytes.buffer, new DataView(bytes.buffer), shared]) {
      assert.deepEqual(eager(input).batches[0].records, RECORDS);
    }
    assert.throws(() => decodeBatches('00'), { code: 'INVALID_VALUE', path: 'bytes' });
    assert.throws(() => decodeBatches(bytes, { eagre: true }), { code: 'INVALID_VALUE', path: 'eagre' });
    assert.throws(() => decodeBatches(bytes, { eager: 1 }), { code: 'INVALID_VALUE' });
  });

  test('records stay valid after later calls and memory growth', () => {
    const early = COMPRESSIONS.map((compression) =>
      decodeBatches(encodeBatch({ records: RECORDS, compression })),
    );
    decodeBatches(ofValues([new Uint8Array(40_000_000)], { compression: 'lz4' }));
    for (let call = 0; call < 2000; call++) decodeBatches(ofValues(['other']));
    for (const { batches } of early) assert.equal(toJson(batches[0].records), toJson(RECORDS));
  });

  test('names the batch whose CRC fails, and text that is no batch', () => {
    const batch = ofValues(['one']);
    const input = join(batch, batch);
    input[input.length - 2] ^= 1;
    assert.throws(() => decodeBatches(input), {
      name: 'CodecError',
      code: 'BAD_CHECKSUM',
      offset: batch.length,
    });
    assert.throws(() => decodeBatches(utf8('these are not the bytes of a batch')), {
      code: 'MALFORMED',
      offset: 16,
    });
  });

  test('each limit is exact, and counts over the whole call', () => {
    const values = ['x'.repeat(200_000), 'y'];
    const size = ofValues(values).length - 61;
    const input = join(...COMPRESSIONS.map((compression) => ofValues(values, { compression })));
    for (const [name, enough] of Object.entries({
      maxBatchBytes: size,
      maxDecompressedBytes: 4 * size,
      maxElements: 15,
    })) {
      assert.equal(eager(input, { [name]: enough }).batches.length, 5);
      assert.throws(() => eager(input, { [name]: enough - 1 }), {
        code: 'LIMIT_EXCEEDED',
        message: new RegExp(name),
      });
    }
  });

  test('damage under a valid CRC is a CodecError that points into the input', () => {
    const random = seeded(2);
    let refused = 0;
    for (let round = 0; round < 5000; round++) {
      const bytes = encodeBatch({ records: RECORDS, compression: COMPRESSIONS[round % 5] });
      for (let flips = random(3); flips >= 0; flips--) bytes[21 + random(bytes.length - 21)] = random(256);
      try {
        toJson(decodeBatches(resealed(bytes)));
      } catch (error) {
        assert.ok(error instanceof CodecError && error.offset <= bytes.length, error);
        assert.match(error.code, /^(MALFORMED|LIMIT_EXCEEDED)$/);
        refused++;
      }
    }
    assert.ok(refused > 1000);
  });

  test('the SIMD CRC equals the plain one at every length and alignment', () => {
    const random = seeded(3);
    const noise = Uint8Array.from({ length: 70_000 }, () => random(256));
    const spacers = Array.from({ length: 16 }, (_, length) => ofValues([noise.subarray(0, length)]));
    // Every length through both ways of folding, and around the ends of their blocks.
    const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
    const lengths = [...range(0, 9000), ...range(21_600, 22_100), 70_000];
    // Unused payload bytes would be refused, so the key takes up the lengths that a varint skips.
    for (const length of lengths) {
      for (const key of length < 200 || Math.abs(length - 8190) < 16 ? ['', 'k', 'ke'] : ['']) {
        const batch = encodeBatch({ records: [{ key, value: noise.subarray(0, length) }] });
        assert.equal(
          Buffer.from(batch.buffer).readUInt32BE(17),
          crc32c(batch.subarray(21)),
          `${length} bytes`,
        );
        // An odd stride takes 16 copies through all 16 alignments. Decoding checks each one's CRC.
        const spacer = spacers[(batch.length + spacers[0].length + 1) % 2];
        assert.equal(decodeBatches(Buffer.concat(Array(16).fill([batch, spacer]).flat())).batches.length, 32);
      }
    }
  });
});

describe('a lazy record', () => {
  const bytes = encodeBatch({ records: RECORDS });
  const lazyRecords = () => decodeBatches(bytes).batches[0].records;

  test('prints like a plain one', () => {
    assert.equal(inspect(lazyRecords(), { depth: null }), inspect(RECORDS, { depth: null }));
  });

  test('goes through JSON.stringify', () => {
    assert.equal(JSON.stringify(lazyRecords()), toJson(RECORDS));
    const [batch] = decodeBatches(ofValues(['v'], { baseOffset: 2n ** 60n })).batches;
    assert.equal(JSON.parse(JSON.stringify(batch)).records[0].offset, '1152921504606846976');
  });

  test('is deeply equal only to the same record', () => {
    assert.deepEqual(lazyRecords(), lazyRecords());
    assert.notDeepEqual(lazyRecords()[0], lazyRecords()[1]);
    assert.notDeepEqual(
      decodeBatches(ofValues(['a'])).batches[0].records,
      decodeBatches(ofValues(['b'])).batches[0].records,
    );
  });

  test('can be changed and encoded', () => {
    const [record] = lazyRecords();
    record.value = 'refunded';
    record.headers.push({ key: 'by', value: 'support' });
    const [again] = eager(encodeBatch({ records: [record] })).batches[0].records;
    assert.deepEqual(again, {
      ...RECORDS[0],
      value: utf8('refunded'),
      headers: [{ key: 'by', value: utf8('support') }],
    });
  });

  test('is refused once a spread has dropped its fields', () => {
    const records = lazyRecords().map((record) => ({ ...record, value: 'new' }));
    assert.throws(() => encodeBatch({ records }), {
      code: 'INVALID_VALUE',
      path: 'records[0]',
      message: /eager: true/,
    });
  });
});

describe('encodeBatch', () => {
  const roundTrip = (input) => {
    const bytes = encodeBatch(input);
    assert.deepEqual(encodeBatch(decodeBatches(bytes).batches[0]), bytes);
    return eager(bytes).batches[0];
  };

  test('fills in offsets and the time, and takes strings', () => {
    const before = BigInt(Date.now());
    const long = 'é😀'.repeat(20_000);
    const { records, lastOffset } = roundTrip({ baseOffset: 7, records: [{ key: 'é', value: long }, {}] });
    assert.deepEqual(
      [records[0].key, records[0].value, records[1].value, lastOffset],
      [utf8('é'), utf8(long), null, 8n],
    );
    assert.ok(records[1].timestamp >= before && records[1].timestamp <= Date.now());
  });

  test('writes a marker from its control field', () => {
    const batch = roundTrip({
      producerId: 1,
      producerEpoch: 0,
      records: [{ control: { type: 'commit', coordinatorEpoch: 5 } }],
    });
    const [{ key, value, control }] = batch.records;
    assert.deepEqual([batch.isControl, batch.isTransactional], [true, true]);
    assert.deepEqual([...key, ...value], [0, 0, 0, 1, 0, 0, 0, 0, 0, 5]);
    assert.deepEqual(control, { type: 'commit', typeId: 1, version: 0, coordinatorEpoch: 5 });
    control.type = 'abort';
    assert.deepEqual([...roundTrip(batch).records[0].key], [0, 0, 0, 0]);
  });

  test('keeps unknown control types and newer, longer markers', () => {
    const records = [
      { key: Uint8Array.of(0, 0, 0, 99), value: 'body' },
      { key: Uint8Array.of(0, 1, 0, 0, 8), value: Uint8Array.of(0, 2, 0, 0, 0, 3, 9) },
    ];
    assert.deepEqual(
      roundTrip({ isControl: true, records }).records.map((record) => record.control),
      [
        { type: 'unknown', typeId: 99, version: 0 },
        { type: 'abort', typeId: 0, version: 1, coordinatorEpoch: 3 },
      ],
    );
  });

  test('keeps every attribute bit, overridden timestamps and header keys that are not UTF-8', () => {
    const header = { key: '\ufffd', value: null, keyBytes: Uint8Array.of(0xff) };
    const attributes = { timestampType: 'LogAppendTime', hasDeleteHorizon: true, unusedAttributes: 0x8080 };
    const input = {
      ...attributes,
      baseTimestamp: 900n,
      maxTimestamp: 70n,
      records: [{ timestamp: 5, headers: [header] }],
    };
    assert.deepEqual([...encodeBatch(input).subarray(21, 23)], [0x80, 0xc8]);
    assert.deepEqual(roundTrip(input).records, [
      { offset: 0n, timestamp: 70n, createTime: 5n, key: null, value: null, headers: [header] },
    ]);
  });

  test('tells apart header keys that differ in any one byte', () => {
    const keys = [];
    for (let length = 1; length <= 70; length++) {
      for (let at = 0; at < length; at++)
        keys.push('k'.repeat(length), `${'k'.repeat(at)}x`.padEnd(length, 'k'));
    }
    const { records } = roundTrip({ records: [{ headers: keys.map((key) => ({ key, value: null })) }] });
    assert.deepEqual(
      records[0].headers.map(({ key }) => key),
      keys,
    );
  });

  test('writes an emptied batch that keeps its range', () => {
    for (const compression of COMPRESSIONS) {
      const { baseOffset, lastOffset, records } = roundTrip({
        baseOffset: 5,
        lastOffset: 9,
        records: [],
        compression,
      });
      assert.deepEqual([baseOffset, lastOffset, records], [5n, 9n, []]);
    }
  });

  test('converts an old batch only when asked to', () => {
    const segment = readFileSync(
      new URL('../fixtures/log/legacy-magic0-lz4/00000000000000000000.log', import.meta.url),
    );
    const { batches } = eager(segment);
    assert.throws(() => encodeBatch(batches[0]), { code: 'UNSUPPORTED_VERSION', path: 'magic' });
    for (const batch of batches) assert.deepEqual(roundTrip({ ...batch, magic: 2 }).records, batch.records);
  });

  test('refuses a buffer that is detached while the records are read', () => {
    const value = new Uint8Array(100);
    const detaching = {
      get value() {
        structuredClone(value, { transfer: [value.buffer] });
        return null;
      },
    };
    assert.throws(() => encodeBatch({ records: [{ value }, detaching] }), { code: 'INVALID_VALUE' });
  });

  test('lets a getter encode another batch meanwhile', () => {
    const inner = ofValues(['inner']);
    const record = {
      key: 'outer',
      get value() {
        return ofValues(['inner']);
      },
    };
    const [{ key, value }] = eager(encodeBatch({ records: [record] })).batches[0].records;
    assert.deepEqual([key, value], [utf8('outer'), inner]);
  });

  const refusals = {
    compresion: { compresion: 'gzip' },
    compression: { compression: 'brotli' },
    records: { records: 'one' },
    producerId: { producerId: 2n ** 63n },
    baseOffset: { baseOffset: 2 ** 53 },
    producerEpoch: { producerEpoch: 32768 },
    baseSequence: { baseSequence: 1.5 },
    isTransactional: { isTransactional: 'yes' },
    baseTimestamp: { hasDeleteHorizon: true },
    lastOffset: { lastOffset: 0, records: [{}, {}] },
    'records[0]': { records: ['text'] },
    'records[1]': { records: [{}, utf8('bytes')] },
    'records[0].vaule': { records: [{ vaule: 'x' }] },
    'records[0].value': { records: [{ value: { id: 1 } }] },
    'records[0].key': { records: [{ key: '\ud800' }] },
    'records[0].timestamp': { records: [{ timestamp: Number.NaN }] },
    'records[1].offset': { records: [{ offset: 5 }, { offset: 5 }] },
    'records[0].headers': { records: [{ headers: { a: 'b' } }] },
    'records[0].headers[1].key': { records: [{ headers: [{ key: 'a' }, { value: 'b' }] }] },
    'records[0].control.type': { records: [{ control: { type: 'rollback' } }] },
    'records[1].control': { records: [{}, { control: { type: 'commit' } }] },
  };
  for (const [path, input] of Object.entries(refusals)) {
    test(`refuses a bad ${path}`, () => {
      assert.throws(() => encodeBatch({ records: [], ...input }), {
        name: 'CodecError',
        code: 'INVALID_VALUE',
        path,
      });
    });
  }
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  apis,
  CodecError,
  decodeMessage,
  decodeRequest,
  decodeResponse,
  describeMessage,
  encodeMessage,
  encodeRequest,
  encodeResponse,
  errorCodes,
  init,
  messageNames,
  toJson,
} from 'kafka-xray';

const hex = (text) => new Uint8Array(Buffer.from(text.replaceAll(' ', ''), 'hex'));
const FRAME = hex(
  '0000002b 0016 0004 1027c4d1 000464656d6f 00 0d636166652d626561642d3432 0000ea60 48fbac252265b1f5 00c8 00',
);
const listing = (body, apiVersion = 2) => encodeRequest({ api: 'ListTransactions', apiVersion, body });
const versionsOf = ({ min, max }) => Array.from({ length: max - min + 1 }, (_, index) => min + index);

test('a request goes both ways', async () => {
  await init();
  const request = decodeRequest(FRAME);
  assert.deepEqual(request, {
    api: 'InitProducerId',
    apiKey: 22,
    apiVersion: 4,
    correlationId: 0x1027c4d1,
    clientId: 'demo',
    body: {
      transactionalId: 'cafe-bead-42',
      transactionTimeoutMs: 60000,
      producerId: 0x48fbac252265b1f5n,
      producerEpoch: 200,
      enable2Pc: false,
      keepPreparedTxn: false,
    },
  });
  assert.deepEqual(encodeRequest(request), FRAME);
});

test('any binary container is accepted, at any alignment', () => {
  const padded = new Uint8Array([9, ...FRAME, 9]);
  const inputs = [
    padded.subarray(1, -1),
    Buffer.from(FRAME),
    FRAME.slice().buffer,
    new DataView(padded.buffer, 1, 47),
  ];
  for (const input of inputs) assert.equal(decodeRequest(input).clientId, 'demo');
  assert.throws(() => decodeRequest('0000002b'), { code: 'INVALID_VALUE', path: 'frame' });
});

test('the defaults of every struct encode in every version, and decode to themselves', () => {
  const populated = (fields, version) =>
    Object.fromEntries(
      fields
        .filter((field) => field.fields && field.versions && versionsOf(field.versions).includes(version))
        .map(({ name, isArray, fields }) => [
          name,
          isArray ? [populated(fields, version)] : populated(fields, version),
        ]),
    );
  for (const message of messageNames()) {
    const { name, versions, fields } = describeMessage(message);
    assert.equal(name, message);
    for (const version of versionsOf(versions)) {
      const bytes = encodeMessage({ message, version, body: populated(fields, version) });
      assert.deepEqual(
        encodeMessage(decodeMessage(bytes, { message, version })),
        bytes,
        `${message} v${version}`,
      );
    }
  }
});

test('a mistake in a value is refused with its path', () => {
  const mistakes = [
    [{ transactionalIdPatern: 'a' }, 'transactionalIdPatern'],
    [{ durationFilter: 1.5 }, 'durationFilter'],
    [{ durationFilter: 2 ** 53 }, 'durationFilter'],
    [{ durationFilter: 2n ** 63n }, 'durationFilter'],
    [{ durationFilter: null }, 'durationFilter'],
    [{ stateFilters: 'Ongoing' }, 'stateFilters'],
    [{ stateFilters: ['Ongoing', 7] }, 'stateFilters[1]'],
    [{ stateFilters: [['Ongoing']] }, 'stateFilters[0]'],
    [{ transactionalIdPattern: '\ud83d' }, 'transactionalIdPattern'],
    [{ unknownTaggedFields: [{ tag: -1, data: hex('') }] }, 'unknownTaggedFields[0].tag'],
    [new Map([['durationFilter', 1]]), 'body'],
    [[], 'body'],
  ];
  for (const [body, path] of mistakes) assert.throws(() => listing(body), { code: 'INVALID_VALUE', path });

  const topics = [{ name: 't', partitions: [{ partitionIndex: 2 ** 31 }] }];
  assert.throws(() => encodeRequest({ api: 'ListOffsets', apiVersion: 5, body: { topics } }), {
    code: 'INVALID_VALUE',
    path: 'topics[0].partitions[0].partitionIndex',
  });
  assert.throws(() => encodeRequest({ api: 'EndTxn', apiVersion: 1, corelationId: 1 }), {
    path: 'corelationId',
  });
  assert.throws(() => encodeRequest({ api: 'end_txn', apiVersion: 1 }), {
    code: 'UNKNOWN_API',
    message: /EndTxn/,
  });
  assert.throws(() => encodeRequest({ api: 'EndTxn', apiVersion: 65537 }), { code: 'UNSUPPORTED_VERSION' });
});

test('a pattern at ListTransactions v1 is refused, never dropped', () => {
  const refusal = { code: 'UNSUPPORTED_VERSION', path: 'transactionalIdPattern' };
  assert.throws(() => listing({ transactionalIdPattern: 'a.*' }, 1), refusal);
  assert.throws(() => listing({ transactionalIdPattern: '' }, 1), refusal);
  assert.deepEqual(listing({ transactionalIdPattern: null, durationFilter: undefined }, 1), listing({}, 1));
});

test('an ignorable field is dropped, but still checked', () => {
  const versions = (body) => encodeRequest({ api: 'ApiVersions', apiVersion: 0, body });
  assert.deepEqual(versions({ clientSoftwareName: 'x' }), hex('0000000a 0012 0000 00000000 0000'));
  assert.throws(() => versions({ clientSoftwareName: 7 }), { code: 'INVALID_VALUE' });
});

test('text survives, even where it is not UTF-8', () => {
  const stateFilters = ['', 'é', '\ufeffbom', '😀'.repeat(40), 'x'.repeat(100)];
  assert.deepEqual(decodeRequest(listing({ stateFilters })).body.stateFilters, stateFilters);
  const damaged = hex('02 0561ffc3a9 01 00');
  const decoded = decodeMessage(damaged, { message: 'ListTransactionsRequest', version: 0 });
  assert.deepEqual(decoded.body.stateFilters, ['a\udcffé']);
  assert.deepEqual(encodeMessage(decoded), damaged);
});

test('unknown tags and error codes survive', () => {
  const frame = hex('00000018 00000001 010501aa 00000000 7fff 01 01 02 0000 ac0202bbcc');
  const response = decodeResponse(frame, { api: 'ListTransactions', apiVersion: 0 });
  assert.deepEqual(response.unknownTaggedFields, [{ tag: 5, data: hex('aa') }]);
  assert.deepEqual(response.body.unknownTaggedFields[1], { tag: 300, data: hex('bbcc') });
  assert.deepEqual(encodeResponse(response), frame);
});

test('a refused ApiVersions request is answered in version 0', () => {
  const frame = hex('00000010 00000001 0023 00000001 0012 0000 0004');
  const response = decodeResponse(frame, { api: 'ApiVersions', apiVersion: 4 });
  assert.deepEqual([response.apiVersion, response.body.errorCode], [0, 35]);
  assert.deepEqual(encodeResponse(response), frame);
});

test('an error has a code, an offset and a path, and leaves the module usable', () => {
  assert.throws(() => decodeRequest(FRAME.subarray(0, 40)), CodecError);
  assert.throws(() => decodeRequest(FRAME.subarray(0, 40)), {
    code: 'TRUNCATED',
    offset: 36,
    path: 'producerId',
  });
  assert.throws(() => decodeRequest(FRAME, { limits: { maxFrameBytes: 20 } }), { code: 'LIMIT_EXCEEDED' });
  const three = listing({ producerIdFilters: [1, 2, 3] });
  assert.throws(() => decodeRequest(three, { limits: { maxElements: 2 } }), { code: 'LIMIT_EXCEEDED' });
  assert.equal(decodeRequest(FRAME).api, 'InitProducerId');
});

test('results stay valid after later calls and memory growth', () => {
  const produce = (records) =>
    encodeRequest({ api: 'Produce', apiVersion: 9, body: { topicData: [{ partitionData: [{ records }] }] } });
  const frame = produce(hex('010203'));
  const copy = frame.slice();
  const { records } = decodeRequest(frame).body.topicData[0].partitionData[0];
  const large = decodeRequest(produce(new Uint8Array(40 << 20).fill(7)));
  assert.equal(large.body.topicData[0].partitionData[0].records.at(-1), 7);
  assert.deepEqual([frame, records], [copy, hex('010203')]);
});

test('a getter may use the codec while it is being encoded', () => {
  const body = {
    stateFilters: ['Ongoing'],
    get transactionalIdPattern() {
      return decodeRequest(FRAME).clientId;
    },
  };
  assert.deepEqual(listing(body), listing({ stateFilters: ['Ongoing'], transactionalIdPattern: 'demo' }));
});

test('the tables describe APIs and errors', () => {
  assert.deepEqual(apis()[66].versions, { min: 0, max: 2 });
  assert.equal(apis()[7].currentVersions, null);
  assert.deepEqual(
    errorCodes().find(({ code }) => code === 128),
    { code: 128, name: 'INVALID_REGULAR_EXPRESSION', retriable: false },
  );
});

test('toJson writes exact integers, and bytes as text or base64', () => {
  const value = {
    id: 2n ** 62n + 1n,
    text: hex('6869'),
    binary: hex('ff'),
    escape: '\u009b',
    missing: undefined,
  };
  assert.equal(
    toJson(value),
    '{"id":4611686018427387905,"text":"hi","binary":{"base64":"/w=="},"escape":"\\u009b"}',
  );
});

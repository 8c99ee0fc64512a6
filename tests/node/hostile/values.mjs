// Schemas, and values to read with them.
import { CodecError, encodeBatch } from 'kafka-xray';
import { openLog } from 'kafka-xray/log';
import { storedSchemas, Values } from '../../../dist/find/index.js';
import { bytes, fill, MIB, many, repeat, segment, unsignedVarint, varint } from './bytes.mjs';
import { LIMIT, SLOW } from './endings.mjs';

const [REFUSED, UNREADABLE] = ['INVALID_VALUE', 'MALFORMED'];
const open = (name, text) => Values.open({ files: [{ name, text }] });
const avro = (schema) => open('a.avsc', JSON.stringify(schema));
const proto = (text) => open('a.proto', `syntax = "proto3"; ${text}`);
const record = (name, types) => ({
  type: 'record',
  name,
  fields: types.map((type, index) => ({ name: `f${index}`, type })),
});

async function read(opening, value) {
  const { error } = await (await opening).read(value);
  if (error) throw new CodecError(UNREADABLE, error);
}

/** Each level holds the one below twice, so there are 2^levels fields in all. */
const doubling = (levels) =>
  levels === 0 ? record('r0', ['null']) : record(`r${levels}`, [doubling(levels - 1), `r${levels - 1}`]);

export const values = {
  'a schema of 5 MiB': [REFUSED, () => avro({ type: 'string', doc: 'x'.repeat(5 * MIB) })],
  'a schema nested a million deep': [REFUSED, () => open('a.avsc', '['.repeat(1_000_000))],
  'a schema of a trillion fields': [REFUSED, () => avro(doubling(40))],
  'a record of 100,000 fields': ['OK', () => avro(record('r', Array(100_000).fill('int'))), SLOW],
  'messages nested 100,000 deep': [REFUSED, () => proto('message A {'.repeat(100_000) + '}'.repeat(100_000))],
  '50,000 messages': [
    'OK',
    () => proto(many(50_000, (it) => `message A${it} { int32 a = 1; }`).join('')),
    SLOW,
  ],
  'a name of a megabyte': [REFUSED, () => avro(record('r'.repeat(MIB), ['int']))],
  'imports 2,000 deep': [
    REFUSED,
    () =>
      Values.open({
        files: many(2000, (it) => ({ name: `${it}.proto`, text: `import "${it + 1}.proto";` })),
      }),
  ],
  'a gigabyte of stored schemas': [
    LIMIT,
    async () => {
      const value = JSON.stringify({ schema: '"int"'.padEnd(MIB) });
      const data = segment(Buffer.from(encodeBatch({ compression: 'zstd', records: [{ value }] })), 1024);
      await storedSchemas(
        (await openLog([{ name: '_schemas-0/00000000000000000000.log', data }])).partitions,
      );
    },
    SLOW,
  ],
  'an array of a trillion nulls': [
    UNREADABLE,
    () => read(avro({ type: 'array', items: 'null' }), bytes([0x80, 0x80, 0x80, 0x80, 0x80, 0x40, 0])),
  ],
  'a list that holds itself a million deep': [
    UNREADABLE,
    () => read(avro(record('r', [['null', 'r']])), bytes(repeat([2], 1_000_000), [0])),
  ],
  'a string of 200 MiB of control characters': [
    UNREADABLE,
    () => read(avro('string'), bytes(varint(200 * MIB), fill([1], 200 * MIB))),
  ],
  'millions of empty messages': [
    UNREADABLE,
    () => read(proto('message A { repeated A a = 1; }'), fill([10, 0], 64 * MIB)),
    SLOW,
  ],
  'millions of packed numbers': [
    UNREADABLE,
    () =>
      read(
        proto('message A { repeated int64 a = 1; }'),
        bytes([10], unsignedVarint(200 * MIB), Buffer.alloc(200 * MIB)),
      ),
  ],
};

import type { Batch, BatchRecord, TaggedField } from 'kafka-xray';
import { type Draft, messageName } from '../draft';
import { type Field, isDefault, UNKNOWN_TAGS, type Values } from '../fields';
import { bracketed, escaped } from './layout';

const INDENT = '    ';

function snakeCase(name: string): string {
  const snake = name.replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$&_').toLowerCase();
  return snake === 'type' || snake === 'match' ? `r#${snake}` : snake;
}

function byteString(bytes: Iterable<number>): string {
  const isPlain = (byte: number) => byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c;
  const spell = (byte: number) =>
    isPlain(byte) ? String.fromCharCode(byte) : `\\x${byte.toString(16).padStart(2, '0')}`;
  return `b"${Array.from(bytes, spell).join('')}"`;
}

function bytes(value: Iterable<number>): string {
  return `Bytes::from_static(${byteString(value)})`;
}

function text(value: string): string {
  if (/\p{Surrogate}/u.test(value)) {
    // The decoder stands a lone surrogate in for each byte that is not UTF-8.
    const bytesOf = (char: string) =>
      /\p{Surrogate}/u.test(char) ? char.charCodeAt(0) & 0xff : [...new TextEncoder().encode(char)];
    return bytes([...value].flatMap(bytesOf));
  }
  return `"${value.replace(/["\\]/g, '\\$&').replace(/\p{C}/gu, escaped)}"`;
}

function struct(name: string, members: string[]): string {
  return members.length === 0
    ? `${name}::default()`
    : bracketed(`${name} {`, [...members, '..Default::default()'], '}', INDENT);
}

function unknownTags(tags: unknown): string {
  const spell = ({ tag, data }: TaggedField) => `TaggedField { tag: ${tag}, data: ${bytes(data)} }`;
  return bracketed('vec![', (tags as TaggedField[]).map(spell), ']', INDENT);
}

function element(value: unknown, field: Field, module: string): string {
  if (field.fields) return structOf(`${module}::${field.type}`, value as Values, field.fields, module);
  if (field.isErrorCode) return `ErrorCode(${value})`;
  if (field.type === 'float64') return `"${Object.is(value, -0) ? '-0' : value}".parse().unwrap()`;
  if (field.type === 'uuid') return `"${value}".parse()?`;
  if (typeof value === 'string') return `${text(value)}.into()`;
  return value instanceof Uint8Array ? bytes(value) : String(value);
}

function fieldValue(value: unknown, field: Field, module: string): string {
  if (field === UNKNOWN_TAGS) return unknownTags(value);
  if (value === null) return 'None';
  const present = Array.isArray(value)
    ? bracketed(
        'vec![',
        value.map((item) => element(item, field, module)),
        ']',
        INDENT,
      )
    : element(value, field, module);
  return field.nullableVersions ? `Some(${present})` : present;
}

function structOf(name: string, values: Values, fields: Field[], module: string): string {
  const given = [...fields, UNKNOWN_TAGS].filter((field) => !isDefault(field, values[field.name]));
  return struct(
    name,
    given.map((field) => `${snakeCase(field.name)}: ${fieldValue(values[field.name], field, module)}`),
  );
}

function program(module: string, statements: string[]): string {
  const print = 'println!("{}", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>());';
  const body = [...statements, print, 'Ok(())'].join('\n').replace(/^/gm, INDENT);
  return `use kafka_xray_codec::{${module}::*, *};\n\nfn main() -> Result<()> {\n${body}\n}\n`;
}

/** A program that prints the message as hex. */
export function messageInRust(draft: Draft, fields: Field[]): string {
  const { kind, version, header } = draft;
  const name = messageName(draft) ?? '';
  const statements = [`let body = ${structOf(name, draft.body, fields, snakeCase(name))};`];
  if (kind === 'message') {
    const encoded = `body.encode(${version})?`;
    const prefixed = `[${header.prefix}i16.to_be_bytes().to_vec(), ${encoded}].concat()`;
    return program('messages', [
      ...statements,
      `let bytes = ${header.prefix === undefined ? encoded : prefixed};`,
    ]);
  }
  const { correlationId = 0, clientId = '', unknownTaggedFields } = header;
  const client = kind === 'request' && clientId !== null ? `.with_client_id(${text(String(clientId))})` : '';
  const frame = `${kind === 'request' ? 'Request' : 'Response'}::new(${version}, ${correlationId}, body)${client}`;
  if (isDefault(UNKNOWN_TAGS, unknownTaggedFields)) statements.push(`let frame = ${frame};`);
  else
    statements.push(
      `let mut frame = ${frame};`,
      `frame.unknown_tagged_fields = ${unknownTags(unknownTaggedFields)};`,
    );
  return program('messages', [...statements, 'let bytes = frame.encode()?;']);
}

function optional(value: Uint8Array | null): string {
  return value ? `Some(${byteString(value)})` : 'None';
}

function pushRecord({ offset, timestamp, createTime, key, value, headers }: BatchRecord): string {
  const spelled = headers.map((header) => {
    const name = byteString(header.keyBytes ?? new TextEncoder().encode(header.key));
    return `Header { key: ${name}, value: ${optional(header.value)} }`;
  });
  const members = [
    `offset: Some(${offset})`,
    `timestamp: ${createTime ?? timestamp}`,
    `key: ${optional(key)}`,
    `value: ${optional(value)}`,
  ];
  return `batch.push(${bracketed('NewRecord {', [...members, `headers: ${bracketed('&[', spelled, ']', INDENT)}`], '}', INDENT)})?;`;
}

function buildBatch(batch: Batch): string[] {
  const { compression, baseTimestamp } = batch;
  const copied = [
    'baseOffset',
    'partitionLeaderEpoch',
    'isTransactional',
    'isControl',
    'producerId',
    'producerEpoch',
    'baseSequence',
    'unusedAttributes',
  ] as const;
  const options = struct('BatchOptions', [
    ...copied.filter((name) => batch[name] !== undefined).map((name) => `${snakeCase(name)}: ${batch[name]}`),
    `compression: Compression::${compression.charAt(0).toUpperCase()}${compression.slice(1)}`,
    `timestamp_type: TimestampType::${batch.timestampType}`,
    `${batch.hasDeleteHorizon ? 'delete_horizon' : 'base_timestamp'}: Some(${baseTimestamp})`,
    `max_timestamp: Some(${batch.maxTimestamp})`,
    `last_offset_delta: Some(${batch.lastOffset - batch.baseOffset})`,
  ]);
  return [
    `let mut batch = BatchBuilder::new(${options});`,
    ...batch.records.map(pushRecord),
    'bytes.extend(batch.finish()?);',
  ];
}

/** A program that prints the batches as hex. */
export function batchesInRust(batches: Batch[]): string {
  return program('records', ['let mut bytes = Vec::<u8>::new();', ...batches.flatMap(buildBatch)]);
}

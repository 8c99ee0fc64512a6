// The input records: made up, or read from a file.
import type { RecordInput } from '../../batches/types.js';
import { CodecError } from '../../runtime/errors.js';
import { toJson } from '../../runtime/json.js';
import { fromBase64 } from '../../text/index.js';
import { isObject, jsonValues } from '../encode/json-values.js';

export const MAX_RECORDS = 1000;
export const MAX_SEED_BYTES = 16 * 2 ** 20;

type Fields = Record<string, unknown>;

const keyOf = (index: number): string => `key-${index + 1}`;

export function generatedRecords(count: number): RecordInput[] {
  return Array.from({ length: count }, (_, index) => ({ key: keyOf(index), value: `value-${index + 1}` }));
}

/** Reads JSON objects with a `key` and a `value`, or else takes each line or other JSON object as a value. */
export function parseSeed(text: string): RecordInput[] {
  const lines = text.split(/\r\n?|\n/).filter((line) => line.trim() !== '');
  // Records under a title or a comment are refused, and not taken for values.
  const isJson = /^\s*(\[\s*)?\{/.test(text) || lines.some((line) => /^\s*\{\s*"(key|value)"/.test(line));
  const records = isJson ? fromJson(text, lines) : asValues(lines);
  if (records.length === 0) throw new CodecError('MALFORMED', 'it has no records');
  if (records.length > MAX_RECORDS)
    throw new CodecError(
      'LIMIT_EXCEEDED',
      `it has ${records.length} records, and the limit is ${MAX_RECORDS}`,
    );
  return records;
}

/** Deals the records out by key, so that those with one key stay together and in order. */
export function partitioned(records: RecordInput[], count: number): RecordInput[][] {
  const partitions = Array.from({ length: count }, (): RecordInput[] => []);
  const places = new Map<unknown, number>();
  for (const record of records) {
    const key = record.key === null ? record : toJson(record.key);
    if (!places.has(key)) places.set(key, places.size % count);
    partitions[places.get(key) ?? 0].push(record);
  }
  return partitions;
}

function asValues(values: string[]): RecordInput[] {
  return values.map((value, index) => ({ key: keyOf(index), value }));
}

function fromJson(text: string, lines: string[]): RecordInput[] {
  const values = [];
  for (const value of jsonValues(text)) {
    if (values.push(value) > MAX_RECORDS)
      throw new CodecError(
        'LIMIT_EXCEEDED',
        `line ${value.line} starts a record too many: the limit is ${MAX_RECORDS}`,
      );
  }
  const items = values.flatMap(({ value }) => value);
  if (items.some(isRecord)) return items.map(toRecord);
  // A line goes in as it was written, which writing its JSON again would not ensure.
  const isOnePerLine = values.length === lines.length && !values.some(({ value }) => Array.isArray(value));
  return asValues(isOnePerLine ? lines : items.map(toJson));
}

function isRecord(item: unknown): item is Fields {
  if (!isObject(item) || !('value' in item)) return false;
  return 'key' in item || Object.keys(item).every((name) => name === 'value' || name === 'headers');
}

function toRecord(item: unknown, index: number): RecordInput {
  const malformed = (problem: string): CodecError =>
    new CodecError('MALFORMED', `record ${index + 1} ${problem}`);
  const data = (value: unknown): Uint8Array | string | null => {
    if (value === undefined || value === null || typeof value === 'string') return value ?? null;
    if (!isObject(value) || Object.keys(value).join() !== 'base64') return toJson(value);
    const bytes = typeof value.base64 === 'string' && fromBase64(value.base64);
    if (!bytes) throw malformed('has a "base64" that is not base64');
    return bytes;
  };
  if (!isRecord(item)) throw malformed('needs a "key" and a "value", as the others have');
  const given = item.headers ?? [];
  const headers = isObject(given) ? Object.entries(given).map(([key, value]) => ({ key, value })) : given;
  if (!Array.isArray(headers) || !headers.every((header) => typeof header?.key === 'string'))
    throw malformed('has "headers" that are not like {"name": "value"}');
  return {
    key: data(item.key),
    value: data(item.value),
    headers: headers.map(({ key, value }) => ({ key, value: data(value) })),
  };
}

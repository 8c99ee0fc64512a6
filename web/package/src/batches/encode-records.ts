import { CodecError, invalidValue } from '../runtime/errors.js';
import { checkInteger } from '../runtime/options.js';
import { binary, type Draft } from './draft.js';
import { keyOf } from './header-keys.js';
import { CONTROL, CONTROL_TYPES, HAS_OFFSET } from './layout.js';
import { hasLostFields } from './lazy.js';
import type { RecordInput } from './types.js';
import { int32, int64, oneOf } from './values.js';

// Paths here are relative, and `within` completes them, so that valid input builds no strings.

const RECORD_KEYS = ['value', 'key', 'headers', 'timestamp', 'offset', 'createTime', 'control'];
const HEADER_KEYS = ['key', 'value', 'keyBytes'];
const CONTROL_KEYS = ['type', 'typeId', 'version', 'coordinatorEpoch'];

export function addRecords(
  draft: Draft,
  records: readonly RecordInput[],
  isControl: boolean,
  isAppendTime: boolean,
): void {
  let now: bigint | undefined;
  let index = 0;
  try {
    for (; index < records.length; index++) {
      const record = records[index];
      checkRecord(record);
      let timestamp = record.timestamp;
      if (isAppendTime) timestamp = record.createTime ?? timestamp;
      if (timestamp === undefined) timestamp = now ??= BigInt(Date.now());
      const at = addRecord(draft, record, int64(timestamp, 'timestamp'));
      if (record.control !== undefined) addControl(draft, at, record.control, isControl);
    }
  } catch (thrown) {
    throw within(`records[${index}]`, thrown);
  }
}

function checkRecord(record: RecordInput): void {
  if (typeof record !== 'object' || record === null) throw invalidValue('', 'an object', record);
  for (const key in record) {
    // Spelt out, since searching the list would take a tenth of the encoder's time.
    if (key !== 'value' && key !== 'key' && key !== 'headers' && key !== 'timestamp')
      checkKey(key, RECORD_KEYS, record);
  }
  if (hasLostFields(record)) {
    const message =
      ': spreading a lazy record loses its fields; decode with { eager: true }, or assign to the record';
    throw new CodecError('INVALID_VALUE', message, { path: '' });
  }
}

function checkKey(key: string, known: readonly string[], owner: object): void {
  if (known.includes(key)) return;
  if (Array.isArray(owner) || ArrayBuffer.isView(owner)) throw invalidValue('', 'an object', owner);
  throw new CodecError(
    'INVALID_VALUE',
    `${key}: there is no such field; expected one of ${known.join(', ')}`,
    { path: key },
  );
}

/** Gives the record's row. */
function addRecord(draft: Draft, record: RecordInput, timestamp: bigint): number {
  const { offset, headers } = record;
  const hasHeaders = headers !== undefined && headers !== null;
  if (hasHeaders && !Array.isArray(headers))
    throw invalidValue('headers', 'an array of { key, value }', headers);
  const headerCount = hasHeaders ? headers.length : 0;
  const at = draft.addRow(8 + 2 * headerCount);
  const { words, longs } = draft.table;
  if (offset !== undefined) longs[at >> 1] = int64(offset, 'offset');
  longs[(at >> 1) + 1] = timestamp;
  words[at + 4] = offset === undefined ? 0 : HAS_OFFSET;
  words[at + 5] = headerCount;
  words[at + 6] = draft.addData(record.key, 'key');
  words[at + 7] = draft.addData(record.value, 'value');
  if (hasHeaders) addHeaders(draft, at + 8, headers, headerCount);
  return at;
}

function addHeaders(
  draft: Draft,
  at: number,
  headers: NonNullable<RecordInput['headers']>,
  count: number,
): void {
  const { words } = draft.table;
  let index = 0;
  try {
    for (; index < count; index++) {
      const header = headers[index];
      if (typeof header !== 'object' || header === null) throw invalidValue('', '{ key, value }', header);
      for (const name in header) {
        if (name !== 'key' && name !== 'value') checkKey(name, HEADER_KEYS, header);
      }
      const { key, keyBytes } = header;
      if (typeof key !== 'string') throw invalidValue('key', 'a string', key);
      words[at + 2 * index] =
        keyBytes === undefined ? draft.addHeaderKey(key, index) : addStoredKey(draft, key, keyBytes, index);
      words[at + 2 * index + 1] = draft.addData(header.value, 'value');
    }
  } catch (thrown) {
    throw within(`headers[${index}]`, thrown);
  }
}

function addStoredKey(draft: Draft, key: string, keyBytes: unknown, place: number): number {
  draft.headerKeys[place] = undefined;
  const bytes = binary(keyBytes, 'keyBytes');
  // If the key was changed after decoding, its old bytes no longer apply.
  return keyOf(bytes) === key ? draft.addData(bytes, 'keyBytes') : draft.addText(key, 'key');
}

function addControl(
  draft: Draft,
  record: number,
  control: NonNullable<RecordInput['control']>,
  isControl: boolean,
): void {
  try {
    if (typeof control !== 'object' || control === null) throw invalidValue('', 'an object', control);
    if (!isControl) throw invalidValue('', 'nothing, as this is not a control batch', control);
    for (const key in control) checkKey(key, CONTROL_KEYS, control);
    const { type, coordinatorEpoch } = control;
    const known = oneOf(type, [...CONTROL_TYPES, 'unknown'], 'type');
    if (coordinatorEpoch !== undefined && type !== 'commit' && type !== 'abort') {
      throw invalidValue(
        'coordinatorEpoch',
        'nothing, as only a commit or an abort has one',
        coordinatorEpoch,
      );
    }
    const at = draft.addRow(4);
    const { words } = draft.table;
    words[record + 4] |= CONTROL;
    words[at] = type === 'unknown' ? checkInteger(control.typeId, -0x8000, 0x7fff, 'typeId') : known;
    words[at + 1] = checkInteger(control.version ?? 0, 0, 0x7fff, 'version');
    words[at + 2] = Number(coordinatorEpoch !== undefined);
    words[at + 3] = int32(coordinatorEpoch ?? 0, 'coordinatorEpoch');
  } catch (thrown) {
    throw within('control', thrown);
  }
}

/** Puts `parent` in front of an error's path, which also starts its message. */
function within(parent: string, thrown: unknown): unknown {
  if (!(thrown instanceof CodecError) || thrown.path === undefined) return thrown;
  const prefix = thrown.path === '' ? parent : `${parent}.`;
  return new CodecError(thrown.code, prefix + thrown.message, { path: prefix + thrown.path });
}

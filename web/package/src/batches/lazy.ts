import { toJson } from '../runtime/json.js';
import type { RecordTable } from './record-table.js';
import type { BatchRecord, RecordHeader } from './types.js';

/**
 * Deep comparisons see only own properties, so without this one any two lazy records would be equal.
 * It holds a number made from the batch's CRC and the record's place in it.
 */
const FINGERPRINT = Symbol('lazy record');

const FIELDS = ['offset', 'timestamp', 'key', 'value', 'headers'] as const;

/** A record that makes each field when it is first read. */
export class LazyRecord implements BatchRecord {
  declare readonly [FINGERPRINT]: number;
  readonly #table: RecordTable;
  readonly #row: number;
  #key: Uint8Array | null | undefined;
  #value: Uint8Array | null | undefined;
  #headers: RecordHeader[] | undefined;

  constructor(table: RecordTable, row: number, fingerprint: number) {
    this.#table = table;
    this.#row = row;
    this[FINGERPRINT] = fingerprint;
  }

  get offset(): bigint {
    return this.#table.offset(this.#row);
  }

  get timestamp(): bigint {
    return this.#table.timestamp(this.#row);
  }

  get key(): Uint8Array | null {
    this.#key ??= this.#table.key(this.#row);
    return this.#key;
  }

  get value(): Uint8Array | null {
    this.#value ??= this.#table.value(this.#row);
    return this.#value;
  }

  get headers(): RecordHeader[] {
    this.#headers ??= this.#table.headers(this.#row);
    return this.#headers;
  }

  toJSON(): unknown {
    return jsonValue(plainCopy(this));
  }

  [Symbol.for('nodejs.util.inspect.custom')](): BatchRecord {
    return plainCopy(this);
  }
}

// As on a plain object, `for...in` lists the fields and they can be assigned.
for (const field of FIELDS) {
  Object.defineProperty(LazyRecord.prototype, field, {
    enumerable: true,
    set(value: unknown) {
      Object.defineProperty(this, field, { value, configurable: true, enumerable: true, writable: true });
    },
  });
}

/** Whether `record` is what `{ ...lazyRecord }` gives: a copy that lacks the getters' fields. */
export function hasLostFields(record: object): boolean {
  return FINGERPRINT in record && !FIELDS.every((field) => field in record);
}

/** Lets `JSON.stringify` write a batch of lazy records, although its fields are bigints. */
export class LazyBatch {
  toJSON(): unknown {
    return jsonValue({ ...this });
  }
}

function plainCopy(record: BatchRecord): BatchRecord {
  const { offset, timestamp, key, value, headers } = record;
  return { offset, timestamp, key, value, headers, ...Object.fromEntries(Object.entries(record)) };
}

/** The command line's JSON, except that an integer too large for a `number` becomes a string. */
function jsonValue(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== 'object' || value === null || value instanceof LazyRecord) return value;
  if (value instanceof Uint8Array) return JSON.parse(toJson(value));
  if (Array.isArray(value)) return value.map(jsonValue);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, jsonValue(member)]));
}

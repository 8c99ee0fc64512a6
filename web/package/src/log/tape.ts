// Reads the rows that the wasm module's tape.rs writes.
import type { RecordHeader } from '../batches/types.js';
import type { Reason, Status } from '../generated/log.js';
import type { DecodedRecord, HiddenRange, LogRecord } from './types.js';

export const STATUSES: readonly Status[] = ['plain', 'committed', 'aborted', 'open', 'unknown', 'marker'];
const REASONS: readonly Reason[] = [
  'marker',
  'aborted',
  'behindLso',
  'unreplicated',
  'deleted',
  'absent',
  'damaged',
  'unknown',
];

const GAP = 1;
const UNCERTAIN = 2;
const PARTIAL = 4;
const DECODED = 8;
const MASKED = 16;
const NONE = 255;
const MARKER = STATUSES.indexOf('marker');

// Positions in a record's row, after its flags and four codes.
const OFFSET_AT = 5;
const TIMESTAMP_AT = 13;
const PRODUCER_ID_AT = 21;
const PRODUCER_EPOCH_AT = 29;
const HEADER_COUNT_AT = 31;
const KEY_AT = 35;
// Positions in a gap's row, after its flags and its reason.
const FIRST_OFFSET_AT = 2;
const LAST_OFFSET_AT = 10;
const GAP_BYTES = 18;

export type Decodings = [decoded: DecodedRecord | null, error: string | null][];

/** Where a tape's records lie. */
export interface Outline {
  bytes: Uint8Array;
  /** Where each record starts, markers aside. */
  starts: number[];
  /** For each, a count of parts and each part's start and length: key, value, headers' names and values. */
  places: Int32Array;
  gaps: HiddenRange[];
  /** Records that a dump does not show in full. */
  partial: number;
  /** The offset after the last row, if there is one. */
  nextOffset: bigint | undefined;
}

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

export class Tape {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #decodings: Decodings;
  #at = 0;
  #decoded = 0;
  #outline: Outline | undefined;
  /** The last header key at each place in a record: most records repeat them. */
  readonly #keys: [bytes: Uint8Array, text: string][] = [];

  constructor(bytes: Uint8Array, decodings: Decodings) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#decodings = decodings;
  }

  next(): LogRecord | HiddenRange | undefined {
    if (this.#at === this.#bytes.length) return undefined;
    return this.#bytes[this.#at] & GAP ? this.#gap() : this.#record();
  }

  get outline(): Outline {
    this.#outline ??= this.#skim();
    return this.#outline;
  }

  /** The record at one of the outline's starts. Not for an internal topic, whose decodings come in order. */
  recordAt(start: number): LogRecord {
    this.#at = start;
    return this.#record();
  }

  timestampAt(start: number): number {
    return (
      this.#view.getInt32(start + TIMESTAMP_AT + 4, true) * 2 ** 32 +
      this.#view.getUint32(start + TIMESTAMP_AT, true)
    );
  }

  #skim(): Outline {
    const [bytes, view] = [this.#bytes, this.#view];
    const starts: number[] = [];
    const gaps: HiddenRange[] = [];
    let places = new Int32Array(1024);
    let [used, partial, last] = [0, 0, -1];
    for (let at = 0; at < bytes.length; ) {
      last = at;
      if (bytes[at] & GAP) {
        this.#at = at;
        gaps.push(this.#gap());
        at = this.#at;
        continue;
      }
      const parts = 2 + 2 * view.getUint32(at + HEADER_COUNT_AT, true);
      const first = used;
      if (used + 1 + 2 * parts > places.length) {
        const larger = new Int32Array(2 * (places.length + parts));
        larger.set(places);
        places = larger;
      }
      places[used++] = parts;
      at += KEY_AT;
      for (let part = 0; part < parts; part++) {
        const length = view.getInt32(at, true);
        places[used++] = at + 4;
        places[used++] = length;
        at += 4 + Math.max(length, 0);
      }
      if (bytes[last + 1] === MARKER) used = first;
      else {
        starts.push(last);
        if (bytes[last] & PARTIAL) partial++;
      }
    }
    this.#at = 0;
    const nextOffset =
      last < 0
        ? undefined
        : view.getBigInt64(last + (bytes[last] & GAP ? LAST_OFFSET_AT : OFFSET_AT), true) + 1n;
    return { bytes, starts, places: places.subarray(0, used), gaps, partial, nextOffset };
  }

  #gap(): HiddenRange {
    const at = this.#at;
    this.#at += GAP_BYTES;
    return {
      firstOffset: this.#view.getBigInt64(at + FIRST_OFFSET_AT, true),
      lastOffset: this.#view.getBigInt64(at + LAST_OFFSET_AT, true),
      reason: REASONS[this.#bytes[at + 1]],
    };
  }

  #record(): LogRecord {
    const at = this.#at;
    const bytes = this.#bytes;
    const view = this.#view;
    this.#at += KEY_AT;
    const record: LogRecord = {
      offset: view.getBigInt64(at + OFFSET_AT, true),
      timestamp: view.getBigInt64(at + TIMESTAMP_AT, true),
      key: this.#data(),
      value: this.#data(),
      headers: this.#headers(view.getUint32(at + HEADER_COUNT_AT, true)),
      status: STATUSES[bytes[at + 1]],
      producerId: view.getBigInt64(at + PRODUCER_ID_AT, true),
      producerEpoch: view.getInt16(at + PRODUCER_EPOCH_AT, true),
      hidden: { read_committed: reason(bytes[at + 3]), read_uncommitted: reason(bytes[at + 4]) },
    };
    if (bytes[at + 2] !== NONE) record.marker = STATUSES[bytes[at + 2]];
    if (bytes[at] & UNCERTAIN) record.uncertain = true;
    if (bytes[at] & PARTIAL) record.partial = true;
    if (bytes[at] & MASKED) record.masked = true;
    if (bytes[at] & DECODED) {
      const [decoded, error] = this.#decodings[this.#decoded++];
      if (decoded) record.decoded = decoded;
      if (error) record.decodeError = error;
    }
    return record;
  }

  #headers(count: number): RecordHeader[] {
    const headers: RecordHeader[] = [];
    for (let index = 0; index < count; index++) {
      const keyBytes = this.#data() as Uint8Array;
      const last = this.#keys[index];
      const isSame =
        last?.[0].length === keyBytes.length && last[0].every((byte, at) => byte === keyBytes[at]);
      if (!isSame) this.#keys[index] = [keyBytes, utf8.decode(keyBytes)];
      const key = this.#keys[index][1];
      const value = this.#data();
      headers.push(key.includes('\ufffd') ? { key, value, keyBytes } : { key, value });
    }
    return headers;
  }

  #data(): Uint8Array | null {
    const length = this.#view.getInt32(this.#at, true);
    const start = this.#at + 4;
    this.#at = start + Math.max(length, 0);
    return length < 0 ? null : this.#bytes.subarray(start, this.#at);
  }
}

function reason(code: number): Reason | null {
  return code === NONE ? null : REASONS[code];
}

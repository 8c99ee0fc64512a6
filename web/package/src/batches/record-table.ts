import { headerOf } from './header-keys.js';
import { CONTROL_TYPES, DETAIL_WORDS, type Views } from './layout.js';
import type { Batch, BatchRecord, Control, RecordHeader } from './types.js';

/** Reads records from their rows and the bytes that the rows point into. A row is a word's index. */
export class RecordTable {
  readonly #words: Int32Array;
  readonly #longs: BigInt64Array;
  readonly #details: number;
  readonly #buffer: ArrayBufferLike;
  readonly #bufferOrigin: number;
  #view: DataView | undefined;

  /** `details` is the first detail row in `rows`. Spans count from `origin` in `bytes`. */
  constructor(rows: Views, details: number, bytes: Uint8Array, origin: number) {
    this.#words = rows.words;
    this.#longs = rows.longs;
    this.#details = details;
    this.#buffer = bytes.buffer;
    this.#bufferOrigin = bytes.byteOffset + origin;
  }

  offset(row: number): bigint {
    return this.#longs[row >> 1];
  }

  timestamp(row: number): bigint {
    return this.#longs[(row >> 1) + 1];
  }

  key(row: number): Uint8Array | null {
    return this.#span(row + 4);
  }

  value(row: number): Uint8Array | null {
    return this.#span(row + 6);
  }

  headers(row: number): RecordHeader[] {
    const words = this.#words;
    const headers: RecordHeader[] = new Array(words[row + 9]);
    for (let index = 0, at = this.#firstHeader(row); index < headers.length; index++, at += DETAIL_WORDS) {
      this.#view ??= new DataView(this.#buffer);
      headers[index] = headerOf(
        this.#view,
        this.#bufferOrigin + words[at],
        words[at + 1],
        this.#span(at + 2),
      );
    }
    return headers;
  }

  plainRecord(row: number): BatchRecord {
    return {
      offset: this.offset(row),
      timestamp: this.timestamp(row),
      key: this.key(row),
      value: this.value(row),
      headers: this.headers(row),
    };
  }

  /** Adds the fields that only some batches' records have. Their rows come before the headers. */
  addRareFields(record: BatchRecord, row: number, batch: Batch): void {
    const control = this.#firstHeader(row) - (batch.isControl ? DETAIL_WORDS : 0);
    if (batch.timestampType === 'LogAppendTime')
      record.createTime = this.#longs[(control - DETAIL_WORDS) >> 1];
    if (batch.isControl) record.control = this.#control(control);
  }

  #control(at: number): Control {
    const words = this.#words;
    const control: Control = {
      type: CONTROL_TYPES[words[at]] ?? 'unknown',
      typeId: words[at],
      version: words[at + 1],
    };
    if (words[at + 2] !== 0) control.coordinatorEpoch = words[at + 3];
    return control;
  }

  #firstHeader(row: number): number {
    return this.#details + this.#words[row + 8] * DETAIL_WORDS;
  }

  #span(at: number): Uint8Array | null {
    const length = this.#words[at + 1];
    return length < 0 ? null : new Uint8Array(this.#buffer, this.#bufferOrigin + this.#words[at], length);
  }
}

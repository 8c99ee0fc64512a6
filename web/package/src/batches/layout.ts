// The tables that cross the wasm boundary. web/wasm/core/src/batches has the other half of each.

export const COMPRESSIONS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const;
export const TIMESTAMP_TYPES = ['NoTimestampType', 'CreateTime', 'LogAppendTime'] as const;
export const CONTROL_TYPES = [
  'abort',
  'commit',
  'leader-change',
  'snapshot-header',
  'snapshot-footer',
  'kraft-version',
  'kraft-voters',
] as const;

/** Why `index_batches` stopped. */
export const STOPS = ['complete', 'partial-batch', 'zero-tail', 'paused'] as const;

// The size of each kind of row, in 32-bit words.
export const BATCH_WORDS = 22;
export const RECORD_WORDS = 10;
export const DETAIL_WORDS = 4;

// Flags.
export const TRANSACTIONAL = 1;
export const CONTROL = 2;
export const DELETE_HORIZON = 4;
export const DECOMPRESSED = 8;
export const HAS_OFFSET = 16;
export const HAS_BASE_TIMESTAMP = 32;
export const HAS_MAX_TIMESTAMP = 64;
export const HAS_LAST_OFFSET = 128;

/** One buffer, seen as numbers of each width. */
export class Views {
  readonly buffer: ArrayBuffer;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly words: Int32Array;
  readonly longs: BigInt64Array;

  constructor(buffer: ArrayBuffer) {
    this.buffer = buffer;
    this.bytes = new Uint8Array(buffer);
    this.words = new Int32Array(buffer);
    this.longs = new BigInt64Array(buffer);
  }

  /** A view, which `subarray` makes more slowly. */
  range(start: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.buffer, start, length);
  }
}

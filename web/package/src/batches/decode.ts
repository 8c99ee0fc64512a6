import { core } from '../runtime/core.js';
import { CodecError, invalidValue, rethrow } from '../runtime/errors.js';
import { type BinaryInput, toBytes } from '../runtime/input.js';
import { type Limits, resolveLimits } from '../runtime/limits.js';
import { checkKeys } from '../runtime/options.js';
import { withinKeyLimit } from './header-keys.js';
import {
  BATCH_WORDS,
  COMPRESSIONS,
  CONTROL,
  DECOMPRESSED,
  DELETE_HORIZON,
  DETAIL_WORDS,
  RECORD_WORDS,
  STOPS,
  TIMESTAMP_TYPES,
  TRANSACTIONAL,
  Views,
} from './layout.js';
import { LazyBatch, LazyRecord } from './lazy.js';
import { RecordTable } from './record-table.js';
import type { Batch, BatchRecord, DecodeBatchesOptions, DecodedBatches } from './types.js';
import { KEPT_BYTES, memory, releaseWorkspace, staging } from './workspace.js';

/** Input enters wasm a window at a time, so that its memory stays small and in the cache. */
const WINDOW_BYTES = 128 * 1024;
/** Enough of a batch for wasm to tell its size. */
const PEEK_BYTES = 32;
const MAX_INPUT_BYTES = 0xffff_ffff;
const OPTIONS = ['eager', 'limits'];

/**
 * Decodes the record batches of a log segment or a `records` field, and checks their CRCs.
 * A partial last batch or a tail of zeros ends the list. Keys and values are views of `bytes`.
 */
export function decodeBatches(bytes: BinaryInput, options?: DecodeBatchesOptions): DecodedBatches {
  const input = toBytes(bytes, 'bytes');
  if (options !== undefined) checkKeys(options, OPTIONS, 'options');
  const eager = options?.eager ?? false;
  if (typeof eager !== 'boolean') throw invalidValue('options.eager', 'true or false', eager);
  if (input.length > MAX_INPUT_BYTES) {
    throw new CodecError('LIMIT_EXCEEDED', 'one call takes less than 4 GiB: decode the input in pieces');
  }
  const limits = resolveLimits(options?.limits);
  try {
    return eager ? withinKeyLimit(() => decode(input, true, limits)) : decode(input, false, limits);
  } catch (thrown) {
    releaseWorkspace();
    rethrow(thrown);
  }
}

function decode(input: Uint8Array, eager: boolean, limits: Required<Limits>): DecodedBatches {
  const batches: Batch[] = [];
  let bytesRead = 0;
  let isLarge = false;
  let start = 0;
  let stop = stage(input, 0, WINDOW_BYTES);
  for (let position = 0; ; ) {
    const step = index(position - start, stop - start, position, limits);
    if (step.batchCount > 0) readBatches(step, input, position, eager, batches);
    bytesRead += step.read;
    isLarge ||= stop - start + step.decompressedLength > KEPT_BYTES;
    position = step.stop === 'zero-tail' ? stop : bytesRead;
    if (step.stop === 'paused') continue;
    const needed = stop + step.missing;
    if (stop === input.length || needed > input.length) {
      if (isLarge) releaseWorkspace();
      return { batches, bytesRead, end: step.stop };
    }
    // A large batch gets a window to itself, so that little of the next one is copied twice.
    start = position;
    stop = stage(
      input,
      start,
      needed - start > WINDOW_BYTES / 4 ? needed + PEEK_BYTES : start + WINDOW_BYTES,
    );
  }
}

/** Copies a window of the input into wasm, and gives where it really stops. */
function stage(input: Uint8Array, start: number, stop: number): number {
  const length = Math.min(stop, input.length) - start;
  const address = staging(length);
  if (length > 0) {
    const window =
      length === input.length ? input : new Uint8Array(input.buffer, input.byteOffset + start, length);
    memory().bytes.set(window, address);
  }
  return start + length;
}

type Step = ReturnType<typeof index>;

/** Has wasm index part of the window. Rows are given as the index of their first word in its memory. */
function index(from: number, to: number, position: number, limits: Required<Limits>) {
  const { maxBatchBytes, maxDecompressedBytes, maxElements } = limits;
  const at =
    core.exports.index_batches(from, to, position, maxBatchBytes, maxDecompressedBytes, maxElements) >>> 2;
  const { words } = memory();
  return {
    stop: STOPS[words[at]],
    read: words[at + 1],
    missing: words[at + 2] >>> 0,
    batches: words[at + 3] >>> 2,
    batchCount: words[at + 4],
    records: words[at + 5] >>> 2,
    recordCount: words[at + 6],
    details: words[at + 7] >>> 2,
    detailCount: words[at + 8],
    decompressed: words[at + 9] >>> 0,
    decompressedLength: words[at + 10],
  };
}

function readBatches(step: Step, input: Uint8Array, start: number, eager: boolean, batches: Batch[]): void {
  const wasm = memory();
  // Plain records are finished before the next call. Lazy ones need their own copy of the rows.
  const { rows, records, details } = eager
    ? { rows: wasm, records: step.records, details: step.details }
    : keepRows(wasm, step);
  const inInput = new RecordTable(rows, details, input, start);
  const inCopy =
    step.decompressedLength === 0
      ? inInput
      : new RecordTable(
          rows,
          details,
          new Uint8Array(wasm.range(step.decompressed, step.decompressedLength)),
          0,
        );

  for (let index = 0, row = records; index < step.batchCount; index++) {
    const at = step.batches + index * BATCH_WORDS;
    const table = wasm.words[at + 17] & DECOMPRESSED ? inCopy : inInput;
    const count = wasm.words[at + 20];
    const fingerprint = wasm.words[at + 14] ^ Math.imul(wasm.words[at], 0x9e3779b1);
    const list = eager ? plainRecords(table, row, count) : lazyRecords(table, row, count, fingerprint);
    const batch = readBatch((eager ? {} : new LazyBatch()) as Batch, wasm, at, list);
    if (batch.isControl || batch.timestampType === 'LogAppendTime') {
      for (let each = 0; each < count; each++)
        table.addRareFields(list[each], row + each * RECORD_WORDS, batch);
    }
    batches.push(batch);
    row += count * RECORD_WORDS;
  }
}

function plainRecords(table: RecordTable, row: number, count: number): BatchRecord[] {
  const records: BatchRecord[] = new Array(count);
  for (let index = 0; index < count; index++) records[index] = table.plainRecord(row + index * RECORD_WORDS);
  return records;
}

function lazyRecords(table: RecordTable, row: number, count: number, fingerprint: number): BatchRecord[] {
  const records: BatchRecord[] = new Array(count);
  for (let index = 0; index < count; index++) {
    // 30 bits, which every engine stores without allocating.
    records[index] = new LazyRecord(table, row + index * RECORD_WORDS, (fingerprint + index) & 0x3fff_ffff);
  }
  return records;
}

function readBatch(batch: Batch, { words, longs }: Views, at: number, records: BatchRecord[]): Batch {
  const flags = words[at + 17];
  batch.position = words[at + 10] >>> 0;
  batch.size = words[at + 11];
  batch.baseOffset = longs[at >> 1];
  batch.lastOffset = longs[(at >> 1) + 1];
  batch.partitionLeaderEpoch = words[at + 12];
  batch.magic = words[at + 13];
  batch.crc = words[at + 14] >>> 0;
  batch.compression = COMPRESSIONS[words[at + 15]];
  batch.timestampType = TIMESTAMP_TYPES[words[at + 16]];
  batch.isTransactional = (flags & TRANSACTIONAL) !== 0;
  batch.isControl = (flags & CONTROL) !== 0;
  batch.hasDeleteHorizon = (flags & DELETE_HORIZON) !== 0;
  batch.baseTimestamp = longs[(at >> 1) + 2];
  batch.maxTimestamp = longs[(at >> 1) + 3];
  batch.producerId = longs[(at >> 1) + 4];
  batch.producerEpoch = words[at + 18];
  batch.baseSequence = words[at + 19];
  batch.records = records;
  if (words[at + 21] !== 0) batch.unusedAttributes = words[at + 21] & 0xffff;
  return batch;
}

// Allocating a buffer costs more than decoding a small batch, so small calls share one.
const SLAB_WORDS = 16384;
let slab = new Views(new ArrayBuffer(0));
let slabUsed = 0;

function keepRows(wasm: Views, step: Step): { rows: Views; records: number; details: number } {
  const recordWords = step.recordCount * RECORD_WORDS;
  const detailWords = step.detailCount * DETAIL_WORDS;
  const total = recordWords + detailWords;
  let rows = slab;
  let records = 0;
  if (total > SLAB_WORDS / 4) {
    rows = new Views(new ArrayBuffer(total * 4));
  } else {
    if (slabUsed + total > slab.words.length) {
      rows = slab = new Views(new ArrayBuffer(SLAB_WORDS * 4));
      slabUsed = 0;
    }
    records = slabUsed;
    slabUsed += total;
  }
  copyWords(wasm, step.records, rows, records, recordWords);
  copyWords(wasm, step.details, rows, records + recordWords, detailWords);
  return { rows, records, details: records + recordWords };
}

function copyWords(source: Views, from: number, target: Views, to: number, count: number): void {
  if (count > 32) target.bytes.set(source.range(from * 4, count * 4), to * 4);
  else for (let index = 0; index < count; index++) target.words[to + index] = source.words[from + index];
}

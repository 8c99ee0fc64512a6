import { invalidValue } from './errors.js';

/** Bytes in any of JavaScript's containers. */
export type BinaryInput = ArrayBufferView | ArrayBufferLike;

/** Bytes that may be too many to hold at once. */
export type StreamInput =
  BinaryInput | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const CHUNK_BYTES = 1 << 20;

/** Views `input` as bytes, without copying. Gives nothing if it is not binary. */
export function asBytes(input: unknown): Uint8Array | undefined {
  if (input instanceof Uint8Array) return input;
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  // Not `instanceof`: a buffer may come from another realm, as under Jest.
  const isBuffer = Object.prototype.toString.call(input).endsWith('ArrayBuffer]');
  return isBuffer ? new Uint8Array(input as ArrayBufferLike) : undefined;
}

/** Views the argument called `name` as bytes, without copying. */
export function toBytes(input: unknown, name: string): Uint8Array {
  const bytes = asBytes(input);
  if (!bytes) throw invalidValue(name, 'a Uint8Array, Buffer or ArrayBuffer', input);
  return bytes;
}

/** Reads any input in pieces of at most 1 MiB. */
export async function* chunksOf(input: StreamInput, name: string): AsyncGenerator<Uint8Array> {
  for await (const piece of piecesOf(input, name)) {
    const bytes = toBytes(piece, name);
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      yield bytes.subarray(start, start + CHUNK_BYTES);
    }
  }
}

function piecesOf(input: StreamInput, name: string): Iterable<unknown> | AsyncIterable<unknown> {
  if (asBytes(input)) return [input];
  if (typeof input === 'object' && input !== null) {
    if ('arrayBuffer' in input && 'slice' in input) return readBlob(input);
    if ('getReader' in input) return readStream(input);
    if (Symbol.asyncIterator in input || Symbol.iterator in input) return input as Iterable<unknown>;
  }
  throw invalidValue(name, 'bytes, a Blob or a stream', input);
}

async function* readBlob(blob: Blob): AsyncGenerator<ArrayBuffer> {
  for (let start = 0; start < blob.size; start += CHUNK_BYTES) {
    yield await blob.slice(start, start + CHUNK_BYTES).arrayBuffer();
  }
}

// Safari's streams are not async iterables.
async function* readStream(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.releaseLock();
  }
}

import { closeSync, openSync, readSync } from 'node:fs';
import { unreadable } from '../../support/files.js';

const CHUNK_BYTES = 128 * 1024;

/**
 * Reads into one buffer, so a chunk is valid only until the next is asked for. A stream would
 * allocate each afresh, which costs more than decoding it.
 */
export function* fileChunks(path: string, onProgress: (done: number) => void): Generator<Uint8Array> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let done = 0; ; ) {
      const length = readSync(descriptor, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
      done += length;
      onProgress(done);
    }
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { streamFile, unreadable } from '../../support/files.js';
import { flush, progress } from '../../support/output.js';

const CHUNK_BYTES = 128 * 1024;

/** A chunk is valid only until the next one is asked for. */
export async function* captureChunks(path: string): AsyncGenerator<Uint8Array> {
  const size = path === '-' ? undefined : regularFileSize(path);
  if (size === undefined) {
    for await (const chunk of streamFile(path)) {
      yield chunk;
      // A capture that is still running may take a while over its next bytes.
      await flush();
    }
    return;
  }
  try {
    yield* readFile(path, size);
  } catch (error) {
    throw unreadable(path, error);
  }
}

function regularFileSize(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** A stream would allocate every chunk afresh, which costs more than decoding it. */
function* readFile(path: string, size: number): Generator<Uint8Array> {
  const [descriptor, buffer] = [openSync(path, 'r'), new Uint8Array(CHUNK_BYTES)];
  try {
    for (
      let done = 0, length = readSync(descriptor, buffer);
      length > 0;
      length = readSync(descriptor, buffer)
    ) {
      yield buffer.subarray(0, length);
      done += length;
      progress(path, done, size);
    }
  } finally {
    closeSync(descriptor);
  }
}

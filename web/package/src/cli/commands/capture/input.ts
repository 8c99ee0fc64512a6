import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { type Source, sourcesOf } from '../../../capture/entries.js';
import { reading, streamFile } from '../../support/files.js';
import { flush, progress } from '../../support/output.js';

/** The bytes of the capture at `path`, or of standard input for `-`. */
export function sourcesAt(path: string): AsyncIterable<Source> {
  const stats = path === '-' ? undefined : reading(path, () => statSync(path));
  return stats?.isFile() ? wholeFile(path, stats.size) : sourcesOf(liveChunks(path));
}

async function* liveChunks(path: string): AsyncGenerator<Uint8Array> {
  for await (const chunk of streamFile(path)) {
    yield chunk;
    // A capture that is still running may take a while over its next bytes.
    await flush();
  }
}

/** A stream would allocate and copy each chunk, which costs more than decoding it. */
async function* wholeFile(path: string, size: number): AsyncGenerator<Source> {
  const descriptor = reading(path, () => openSync(path, 'r'));
  let done = 0;
  try {
    yield {
      read(room) {
        const length = reading(path, () => readSync(descriptor, room));
        done += length;
        progress(path, done, size);
        return length;
      },
    };
  } finally {
    closeSync(descriptor);
  }
}

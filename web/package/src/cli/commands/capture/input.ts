import { on } from 'node:events';
import { statSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { type Detail, type RawBatch, readRaw } from '../../../capture/read.js';
import { streamFile, unreadable } from '../../support/files.js';
import { flush, progress } from '../../support/output.js';
import { fileChunks } from './file.js';
import type { Job, Posted } from './worker.js';

/** From this size, a second thread saves more than it costs to start. */
const PARALLEL_BYTES = 32_000_000;
/** How far that thread may run ahead of the printing. */
const BATCHES_AHEAD = 64;

/** Reads the capture at `path`, or standard input for `-`. */
export function readPath(path: string, detail: Detail): AsyncIterable<RawBatch> {
  const size = path === '-' ? undefined : regularFileSize(path);
  if (size === undefined) return readRaw(liveChunks(path), detail);
  if (detail === 'facts' && size >= PARALLEL_BYTES) return readInWorker(path, size);
  return readRaw(
    fileChunks(path, (done) => progress(path, done, size)),
    detail,
  );
}

function regularFileSize(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch (error) {
    throw unreadable(path, error);
  }
}

async function* liveChunks(path: string): AsyncGenerator<Uint8Array> {
  for await (const chunk of streamFile(path)) {
    yield chunk;
    // A capture that is still running may take a while over its next bytes.
    await flush();
  }
}

/** Decoding and wording each take about half the time, so they run side by side. */
async function* readInWorker(path: string, size: number): AsyncGenerator<RawBatch> {
  const credit = new Int32Array(new SharedArrayBuffer(4)).fill(BATCHES_AHEAD);
  const workerData: Job = { path, credit };
  const worker = new Worker(new URL('./worker.js', import.meta.url), { workerData, execArgv: [] });
  try {
    for await (const [{ batch, done }] of on(worker, 'message') as AsyncIterable<[Posted]>) {
      if (Atomics.add(credit, 0, 1) === 0) Atomics.notify(credit, 0);
      progress(path, done, size);
      yield batch;
      if (!Array.isArray(batch)) return;
    }
  } finally {
    await worker.terminate();
  }
}

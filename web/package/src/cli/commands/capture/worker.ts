// The thread that reads a large capture while the main one prints it.
import { parentPort, workerData } from 'node:worker_threads';
import '../../../node/disk.js';
import { type RawBatch, readRaw } from '../../../capture/read.js';
import { fileChunks } from './file.js';

export interface Job {
  path: string;
  /** How many more batches may be posted before one has been taken. */
  credit: Int32Array;
}

export interface Posted {
  batch: RawBatch;
  /** Bytes of the file read so far. */
  done: number;
}

const { path, credit } = workerData as Job;
let done = 0;
const chunks = fileChunks(path, (bytes) => {
  done = bytes;
});
for await (const batch of readRaw(chunks, 'facts')) {
  Atomics.wait(credit, 0, 0);
  Atomics.sub(credit, 0, 1);
  parentPort?.postMessage({ batch, done } satisfies Posted);
}

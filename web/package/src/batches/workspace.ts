import { core } from '../runtime/core.js';
import { Views } from './layout.js';

/** Buffers up to this size are kept for the next call. */
export const KEPT_BYTES = 8 << 20;

let views = new Views(new ArrayBuffer(0));
let stagingAddress = 0;
let stagingLength = 0;

/** The module's memory. Any call into the module may grow it, which empties earlier views. */
export function memory(): Views {
  if (views.bytes.length === 0) views = new Views(core.memory.buffer);
  return views;
}

/** The address of at least `length` bytes, for the input of the next call. */
export function staging(length: number): number {
  if (length > stagingLength || stagingLength === 0) {
    const rounded = length > KEPT_BYTES ? length : 2 ** Math.ceil(Math.log2(Math.max(length, 4096)));
    stagingLength = 0;
    stagingAddress = core.exports.batch_staging(rounded);
    stagingLength = rounded;
  }
  return stagingAddress;
}

/** Lets the module's other functions use the memory that a large or failed call took. */
export function releaseWorkspace(): void {
  core.exports.release_batch_workspace();
  stagingLength = 0;
}

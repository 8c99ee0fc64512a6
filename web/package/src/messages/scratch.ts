import { core } from '../runtime/core.js';

const MIN_INPUT_BYTES = 1 << 14;
const MAX_KEPT_BYTES = 1 << 24;

/** Views of wasm memory, and the place in it where the next message goes. */
class Scratch {
  bytes = new Uint8Array(0);
  view = new DataView(this.bytes.buffer);
  words = new Int32Array(0);
  longs = new BigInt64Array(0);
  floats = new Float64Array(0);
  start = 0;
  capacity = 0;
  claims = 0;

  /** Takes the buffer for a new message of `length` bytes. Gives a number that names this use. */
  claim(length: number): number {
    this.reserve(length);
    this.claims = (this.claims + 1) & 0xffffff;
    return this.claims;
  }

  /** Makes room for `length` bytes at `start`, keeping what is there. */
  reserve(length: number): void {
    if (length > this.capacity) {
      const capacity = Math.min(Math.max(length + (length >>> 2), MIN_INPUT_BYTES), 0xffff_ffff);
      this.start = core.exports.message_input(capacity);
      this.capacity = capacity;
    }
    this.refresh();
  }

  /** Any wasm call may grow the memory, which empties the old views. */
  refresh(): void {
    if (this.bytes.length > 0) return;
    const { buffer } = core.memory;
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
    this.words = new Int32Array(buffer);
    this.longs = new BigInt64Array(buffer);
    this.floats = new Float64Array(buffer);
  }

  /** Hands back the memory that a large message took. */
  trim(): void {
    if (this.capacity <= MAX_KEPT_BYTES) return;
    core.exports.release_messages();
    this.capacity = 0;
  }
}

export const scratch = new Scratch();

import { CodecError } from '../runtime/errors.js';
import type { RecordHeader } from './types.js';

const LONGEST_KEPT = 64;
/** Keys become strings, so unlike values they take room on the JavaScript heap. */
const MAX_EAGER_KEY_BYTES = 128 << 20;
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

// A topic uses the same few keys again and again, and making a string is slow.
const recent: string[] = new Array(256).fill('');
const lastWords = new Int32Array(256);
const keptBytes = new Uint8Array(256 * LONGEST_KEPT);
const keptWords = new Int32Array(keptBytes.buffer);

let keyBytesLeft = Number.POSITIVE_INFINITY;

/** Runs a call that makes all its headers at once, and bounds the keys that it decodes. */
export function withinKeyLimit<T>(call: () => T): T {
  keyBytesLeft = MAX_EAGER_KEY_BYTES;
  try {
    return call();
  } finally {
    keyBytesLeft = Number.POSITIVE_INFINITY;
  }
}

/** Makes the header whose key is `length` bytes from `start`. */
export function headerOf(
  bytes: DataView,
  start: number,
  length: number,
  value: Uint8Array | null,
): RecordHeader {
  if (length === 0) return { key: '', value };
  const last = lastWord(bytes, start, length);
  const first = length > 4 ? bytes.getInt32(start, true) : 0;
  const slot = Math.imul(last + length + Math.imul(first, 31), 0x9e3779b1) >>> 24;
  const key = recent[slot];
  if (key.length === length && lastWords[slot] === last && startsAsKept(bytes, start, length, slot)) {
    return { key, value };
  }
  const keyBytes = new Uint8Array(bytes.buffer, bytes.byteOffset + start, length);
  const header = newHeader(keyBytes, value);
  if (header.key.length === length && length <= LONGEST_KEPT && !header.keyBytes) {
    recent[slot] = header.key;
    lastWords[slot] = last;
    keptBytes.set(keyBytes, slot * LONGEST_KEPT);
  }
  return header;
}

/** A key's last four bytes, or all of a shorter one. */
function lastWord(bytes: DataView, start: number, length: number): number {
  if (length >= 4) return bytes.getInt32(start + length - 4, true);
  let word = 0;
  for (let index = 0; index < length; index++) word = (word << 8) | bytes.getUint8(start + index);
  return word;
}

function startsAsKept(bytes: DataView, start: number, length: number, slot: number): boolean {
  for (let at = 0; at < length - 4; at += 4) {
    if (bytes.getInt32(start + at, true) !== keptWords[(slot * LONGEST_KEPT + at) >> 2]) return false;
  }
  return true;
}

function newHeader(keyBytes: Uint8Array, value: Uint8Array | null): RecordHeader {
  keyBytesLeft -= keyBytes.length;
  if (keyBytesLeft < 0) {
    const problem = `the header keys take more than ${MAX_EAGER_KEY_BYTES} bytes`;
    throw new CodecError('LIMIT_EXCEEDED', `${problem}: decode the input in pieces, or without eager`);
  }
  const key = keyOf(keyBytes);
  if (key.includes('\ufffd')) {
    const again = encoder.encode(key);
    const isLossless = again.length === keyBytes.length && again.every((byte, at) => byte === keyBytes[at]);
    return isLossless ? { key, value } : { key, value, keyBytes };
  }
  return { key, value };
}

/** Invalid UTF-8 becomes U+FFFD, as in Kafka's Java client. */
export function keyOf(keyBytes: Uint8Array): string {
  // Browsers refuse to decode shared memory.
  return utf8.decode(keyBytes.buffer instanceof ArrayBuffer ? keyBytes : new Uint8Array(keyBytes));
}

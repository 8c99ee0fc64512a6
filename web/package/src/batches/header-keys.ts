import { CodecError } from '../runtime/errors.js';
import type { RecordHeader } from './types.js';

const LONGEST_KEPT = 64;
/** Keys become strings, so unlike values they take room on the JavaScript heap. */
const MAX_EAGER_KEY_BYTES = 128 << 20;
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

// A topic uses the same few keys again and again, and making a string is slow.
const recent: string[] = new Array(256).fill('');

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
  bytes: Uint8Array,
  start: number,
  length: number,
  value: Uint8Array | null,
): RecordHeader {
  if (length === 0) return { key: '', value };
  const slot =
    (length * 67 + bytes[start] * 31 + bytes[start + (length >> 1)] * 7 + bytes[start + length - 1]) & 255;
  const key = recent[slot];
  if (key.length === length && spells(bytes, start, key)) return { key, value };
  return newHeader(new Uint8Array(bytes.buffer, bytes.byteOffset + start, length), value, slot);
}

function spells(bytes: Uint8Array, start: number, ascii: string): boolean {
  for (let index = 0; index < ascii.length; index++) {
    if (bytes[start + index] !== ascii.charCodeAt(index)) return false;
  }
  return true;
}

function newHeader(keyBytes: Uint8Array, value: Uint8Array | null, slot: number): RecordHeader {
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
  if (key.length === keyBytes.length && key.length <= LONGEST_KEPT) recent[slot] = key;
  return { key, value };
}

/** Invalid UTF-8 becomes U+FFFD, as in Kafka's Java client. */
export function keyOf(keyBytes: Uint8Array): string {
  // Browsers refuse to decode shared memory.
  return utf8.decode(keyBytes.buffer instanceof ArrayBuffer ? keyBytes : new Uint8Array(keyBytes));
}

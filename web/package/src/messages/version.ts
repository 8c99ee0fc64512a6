import { CodecError, invalidValue } from '../runtime/errors.js';

/** Checks that a version survives the trip into wasm. Rust decides whether it exists. */
export function checkVersion(version: unknown, path: string): number {
  if (typeof version !== 'number' || !Number.isInteger(version))
    throw invalidValue(path, 'a whole number', version);
  if (Math.abs(version) > 0x7fff) {
    throw new CodecError('UNSUPPORTED_VERSION', `${path}: no message has a version ${version}`, { path });
  }
  return version;
}

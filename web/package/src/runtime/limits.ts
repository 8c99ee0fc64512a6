import { core } from './core.js';
import { invalidValue } from './errors.js';
import { checkKeys } from './options.js';

/** Bounds on what one call may read or allocate. Passing one is `LIMIT_EXCEEDED`. */
export interface Limits {
  /** The largest frame, not counting its 4-byte size. Default: 256 MiB. */
  maxFrameBytes?: number;
  /** The largest batch once decompressed. Default: 256 MiB. */
  maxBatchBytes?: number;
  /** Decompressed bytes over all the batches of one call. Default: 1 GiB. */
  maxDecompressedBytes?: number;
  /** Array elements, tagged fields, batches, records and headers in one call. Default: 2,000,000. */
  maxElements?: number;
}

const NAMES = ['maxFrameBytes', 'maxBatchBytes', 'maxDecompressedBytes', 'maxElements'] as const;
const LARGEST = 0xffff_ffff;

let defaults: Required<Limits> | undefined;

/** Checks the caller's limits, and fills in Rust's defaults. Each fits a wasm `usize`. */
export function resolveLimits(limits: Limits | undefined): Required<Limits> {
  defaults ??= defaultLimits();
  if (limits === undefined) return defaults;
  checkKeys(limits, NAMES, 'limits');
  const resolved = { ...defaults };
  for (const name of NAMES) {
    const limit = limits[name] ?? defaults[name];
    if (typeof limit !== 'number' || !(limit >= 0)) {
      throw invalidValue(`limits.${name}`, 'a number that is not negative', limit);
    }
    resolved[name] = Math.min(Math.floor(limit), LARGEST);
  }
  return resolved;
}

function defaultLimits(): Required<Limits> {
  const [maxFrameBytes, maxBatchBytes, maxDecompressedBytes, maxElements] = core.exports.default_limits();
  return { maxFrameBytes, maxBatchBytes, maxDecompressedBytes, maxElements };
}

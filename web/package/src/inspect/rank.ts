import type { Reading } from '../generated/inspect.js';
import { core } from '../runtime/core.js';
import { invalidValue, rethrow } from '../runtime/errors.js';
import { asBytes, type BinaryInput, toBytes } from '../runtime/input.js';
import type { Limits } from '../runtime/limits.js';
import { checkInteger, checkKeys } from '../runtime/options.js';
import { checkSize, KINDS, limitsArgument } from './arguments.js';
import type { Hint, Paste } from './paste.js';

export interface RankOptions {
  /** What the bytes are known to be: a reading's `subject`, or any part of one. */
  as?: { kind?: Hint['kind']; api?: string; apiVersion?: number; message?: string; version?: number };
  limits?: Limits;
}

/**
 * What the bytes could be, best first. Damaged bytes still have a reading, with a `fault`. Throws
 * if nothing resembles them.
 */
export function rankReadings(input: Paste | BinaryInput, options: RankOptions = {}): [Reading, ...Reading[]] {
  checkKeys(options, ['as', 'limits'], 'options');
  const { as = {} } = options;
  checkKeys(as, ['kind', 'api', 'apiVersion', 'message', 'version'], 'as');
  const stated = { kind: as.kind, name: as.api ?? as.message, version: as.apiVersion ?? as.version };
  const paste = asBytes(input) ? undefined : (input as Paste | undefined);
  const bytes = toBytes(paste?.bytes ?? input, 'input');
  const cut = paste?.cut ? (paste.cut.missing ?? -1) : undefined;
  const hints = [...hintArguments(paste?.hint ?? {}, 'hint'), ...hintArguments(stated, 'as')] as const;
  const limits = limitsArgument(options.limits);
  try {
    return core.exports.rank_readings(checkSize(bytes), cut, ...hints, limits);
  } catch (thrown) {
    rethrow(thrown);
  }
}

function hintArguments({ kind, name, version }: Hint, path: string): [string | undefined, Int32Array] {
  if (kind !== undefined && !KINDS.includes(kind)) throw invalidValue(`${path}.kind`, KINDS.join(', '), kind);
  if (name !== undefined && typeof name !== 'string') throw invalidValue(path, 'a name', name);
  if (version !== undefined) checkInteger(version, 0, 0x7fff, `${path}.version`);
  return [name, Int32Array.of(kind === undefined ? -1 : KINDS.indexOf(kind), version ?? -1)];
}

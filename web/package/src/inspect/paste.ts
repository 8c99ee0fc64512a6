import { core } from '../runtime/core.js';
import { rethrow } from '../runtime/errors.js';
import { type BinaryInput, toBytes } from '../runtime/input.js';
import type { Limits } from '../runtime/limits.js';
import { checkKeys } from '../runtime/options.js';
import { checkSize, KINDS, limitsArgument } from './arguments.js';

/** What the text around some bytes says they are. */
export interface Hint {
  kind?: (typeof KINDS)[number];
  /** An API, a message or an internal topic. */
  name?: string;
  version?: number;
}

export interface Paste {
  /** Without any packet headers. A view of the input if that was binary. */
  bytes: Uint8Array;
  /** How they were written, in words: `binary`, `hex`, `base64`, `hex dump`, … */
  form: string;
  /** What was assumed, joined or left out to get them. */
  notes: string[];
  /** Set when the text shows that its end is missing, with how many bytes if it says. */
  cut: { missing: number | null } | null;
  hint: Hint;
}

type Parsed = [Uint8Array | undefined, string, string[], boolean, number?, number?, string?, number?];

/** Finds the bytes in text of any common printed form. Binary input passes through. */
export function parsePaste(input: string | BinaryInput, options: { limits?: Limits } = {}): Paste {
  checkKeys(options, ['limits'], 'options');
  const given = typeof input === 'string' ? new TextEncoder().encode(input) : toBytes(input, 'input');
  const limits = limitsArgument(options.limits);
  try {
    const parsed = core.exports.parse_paste(checkSize(given), limits) as Parsed;
    const [bytes = given, form, notes, isCut, missing = null, kind, name, version] = parsed;
    const hint: Hint = {
      ...(kind !== undefined && { kind: KINDS[kind] }),
      ...(name !== undefined && { name }),
      ...(version !== undefined && { version }),
    };
    return { bytes, form, notes, cut: isCut ? { missing } : null, hint };
  } catch (thrown) {
    rethrow(thrown);
  }
}

import { invalidValue } from '../runtime/errors.js';
import { checkInteger } from '../runtime/options.js';

/** Also takes a decimal string, which is how JSON carries a large one. */
export function int64(value: unknown, name: string): bigint {
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) return value;
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (typeof value === 'string' && /^-?\d{1,19}$/.test(value)) return int64(BigInt(value), name);
  throw invalidValue(name, 'a 64-bit integer, as a bigint or a safe-integer number', value);
}

export function int32(value: unknown, name: string): number {
  return checkInteger(value, -0x8000_0000, 0x7fff_ffff, name);
}

export function flag(value: unknown, name: string): boolean {
  if (typeof value !== 'boolean') throw invalidValue(name, 'true or false', value);
  return value;
}

/** Gives the index of `value` among `choices`. */
export function oneOf(value: unknown, choices: readonly unknown[], name: string): number {
  const index = choices.indexOf(value);
  if (index < 0) throw invalidValue(name, `one of ${choices.join(', ')}`, value);
  return index;
}

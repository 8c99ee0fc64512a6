import { CodecError, invalidValue } from './errors.js';

/** Refuses anything but an object whose keys are all in `known`. `name` is what the caller calls it. */
export function checkKeys(value: unknown, known: readonly string[], name: string): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw invalidValue(name, 'an object', value);
  }
  for (const key in value) {
    if (!known.includes(key)) {
      const message = `${name} has no key ${JSON.stringify(key)}; its keys are ${known.join(', ')}`;
      throw new CodecError('INVALID_VALUE', message, { path: key });
    }
  }
}

/** Checks that the argument called `name` is a whole number from `min` to `max`. */
export function checkInteger(value: unknown, min: number, max: number, name: string): number {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < min || value > max) {
    throw invalidValue(name, `a whole number from ${min} to ${max}`, value);
  }
  return value;
}

// The build bundles the library into this file.
import { parse } from 'lossless-json';

const MOST_DIGITS = 10_000;

/** `JSON.parse`, except that an integer too long for a number becomes a `bigint`. */
export function parseExactJson(json: string): unknown {
  return parse(json, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

function parseNumber(digits: string): number | bigint {
  // The time to make a bigint grows faster than its length.
  if (digits.length > MOST_DIGITS) throw new SyntaxError(`a number has more than ${MOST_DIGITS} digits`);
  const number = Number(digits);
  return !Number.isSafeInteger(number) && /^-?\d+$/.test(digits) ? BigInt(digits) : number;
}

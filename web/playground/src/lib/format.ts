const COUNT = new Intl.NumberFormat('en-US');
const SHORT = new Intl.NumberFormat('en-US', { maximumFractionDigits: 1 });

export function formatCount(count: number | bigint): string {
  return COUNT.format(count);
}

/** "1 record", "2,000 records". */
export function plural(count: number | bigint, one: string, many?: string): string {
  const noun = Number(count) === 1 ? one : (many ?? (/(ch|s|x)$/.test(one) ? `${one}es` : `${one}s`));
  return `${formatCount(count)} ${noun}`;
}

type Units = readonly (readonly [name: string, size: number])[];

const BYTE_UNITS: Units = [
  ['GiB', 2 ** 30],
  ['MiB', 2 ** 20],
  ['KiB', 2 ** 10],
];

const TIME_UNITS: Units = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
];

function inLargestUnit(amount: number, units: Units): string | undefined {
  const unit = units.find(([, size]) => Math.abs(amount) >= size);
  return unit && `${SHORT.format(amount / unit[1])} ${unit[0]}`;
}

export function formatBytes(size: number | bigint): string {
  return inLargestUnit(Number(size), BYTE_UNITS) ?? plural(size, 'byte');
}

export function formatDuration(ms: number | bigint): string {
  return inLargestUnit(Number(ms), TIME_UNITS) ?? `${SHORT.format(ms)} ms`;
}

/** UTC, so that a screenshot means the same to everyone. A value that is no date stays a number. */
export function formatTime(epochMs: number | bigint): string {
  const date = new Date(Number(epochMs));
  if (Number.isNaN(date.getTime())) return String(epochMs);
  return date.toISOString().replace('T', ' ').replace('Z', ' UTC');
}

/** Writes out the characters that turn text around, so that an id cannot reverse the words after it. */
export function spellOverrides(text: string): string {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

export function toHex(bytes: Uint8Array, separator = ''): string {
  return Array.from(bytes, (byte) => HEX[byte]).join(separator);
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

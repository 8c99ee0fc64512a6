// Counts, sizes, durations and times.

export function formatCount(count: number | bigint): string {
  return count.toLocaleString('en-US');
}

/** "1 record", "2,000 records". */
export function plural(count: number | bigint, one: string, many?: string): string {
  const noun = Number(count) === 1 ? one : (many ?? (/(ch|s|x)$/.test(one) ? `${one}es` : `${one}s`));
  return `${formatCount(count)} ${noun}`;
}

const BOUNDS = { exact: '', atLeast: 'at least ', atMost: 'at most ', rough: 'about ' };

/** "at least 20 records". */
export function bounded(bound: keyof typeof BOUNDS, count: string): string {
  return BOUNDS[bound] + count;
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

function toTenths(amount: number): string {
  return formatCount(Math.round(amount * 10) / 10);
}

function inLargestUnit(amount: number, units: Units): string | undefined {
  const unit = units.find(([, size]) => Math.abs(amount) >= size);
  return unit && `${toTenths(amount / unit[1])} ${unit[0]}`;
}

export function formatBytes(size: number | bigint): string {
  return inLargestUnit(Number(size), BYTE_UNITS) ?? plural(size, 'byte');
}

export function formatDuration(ms: number | bigint): string {
  return inLargestUnit(Number(ms), TIME_UNITS) ?? `${toTenths(Number(ms))} ms`;
}

/** A moment in a run or a capture, to the millisecond: "1.250 s". */
export function formatSeconds(ms: number): string {
  return `${(ms / 1000).toFixed(3)} s`;
}

/** A time as one word, in UTC. A value that is no date stays a number. */
export function isoTime(epochMs: number | bigint): string {
  const date = new Date(Number(epochMs));
  return Number.isNaN(date.getTime()) ? String(epochMs) : date.toISOString();
}

/** UTC, so that a screenshot means the same to everyone. */
export function formatTime(epochMs: number | bigint): string {
  return isoTime(epochMs).replace('T', ' ').replace('Z', ' UTC');
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

export function toHex(bytes: Uint8Array, separator = ''): string {
  return Array.from(bytes, (byte) => HEX[byte]).join(separator);
}

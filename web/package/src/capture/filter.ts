import { apis, errorCodes } from '../messages/tables.js';
import { invalidValue } from '../runtime/errors.js';
import { checkKeys } from '../runtime/options.js';
import type { CapturedFrame } from './events.js';

/** A frame must meet every condition given. A response counts as having its request's ids. */
export interface FrameFilter {
  /** One or more of Kafka's API names. */
  api?: string | readonly string[];
  clientId?: string;
  transactionalId?: string;
  /** One of Kafka's error names; or true for any error code, and for frames that cannot be decoded. */
  error?: string | true;
  /** The earliest `time`, included. */
  from?: Date | number;
  /** The latest `time`, included. */
  to?: Date | number;
  /** The least `elapsedMs`, included. */
  fromElapsedMs?: number;
  /** The greatest `elapsedMs`, included. */
  toElapsedMs?: number;
  connection?: number;
  /** The `story` of a producer or member in the report. */
  story?: number;
}

type Facts = Omit<CapturedFrame, 'bytes'>;
type Test = (frame: Facts) => boolean;

const TESTS: Record<keyof FrameFilter, (value: unknown, name: string) => Test> = {
  api(value, name) {
    const wanted = [value].flat().map((api) => oneOf(apis(), api, name, 'an API name such as EndTxn'));
    return (frame) => frame.api !== null && wanted.includes(frame.api);
  },
  clientId(value, name) {
    const wanted = text(value, name);
    return (frame) => frame.clientId === wanted;
  },
  transactionalId(value, name) {
    const wanted = text(value, name);
    return (frame) => frame.transactionalIds.includes(wanted);
  },
  error(value, name) {
    if (value === true) return (frame) => frame.error !== null || frame.errorCodes.length > 0;
    const wanted = oneOf(errorCodes(), value, name, 'an error name such as PRODUCER_FENCED');
    return (frame) => frame.errorCodes.includes(wanted);
  },
  from: numeric((frame, from) => frame.time >= from),
  to: numeric((frame, to) => frame.time <= to),
  fromElapsedMs: numeric((frame, from) => frame.elapsedMs >= from),
  toElapsedMs: numeric((frame, to) => frame.elapsedMs <= to),
  connection: numeric((frame, number) => frame.connection === number),
  story: numeric((frame, story) => frame.steps.some((step) => step.story === story)),
};

/** Checks a filter, and gives the function that applies it. */
export function frameMatcher(filter: FrameFilter): (frame: Facts) => boolean {
  checkKeys(filter, Object.keys(TESTS), 'filter');
  const tests = Object.entries(filter)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => TESTS[key as keyof FrameFilter](value, `filter.${key}`));
  return (frame) => tests.every((test) => test(frame));
}

function text(value: unknown, name: string): string {
  if (typeof value !== 'string') throw invalidValue(name, 'a string', value);
  return value;
}

function oneOf(known: readonly { name: string }[], value: unknown, name: string, expected: string): string {
  const wanted = text(value, name).toLowerCase();
  const found = known.find((each) => each.name.toLowerCase() === wanted);
  if (!found) throw invalidValue(name, expected, value);
  return found.name;
}

function numeric(test: (frame: Facts, value: number) => boolean): (value: unknown, name: string) => Test {
  return (value, name) => {
    const number = value instanceof Date ? value.getTime() : value;
    if (typeof number !== 'number' || Number.isNaN(number)) throw invalidValue(name, 'a number', value);
    return (frame) => test(frame, number);
  };
}

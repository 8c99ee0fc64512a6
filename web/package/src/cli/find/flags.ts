import { parseCondition, parseTime, TIME_FORMS } from '../../find/query.js';
import type { SearchOptions } from '../../find/search.js';
import { STATUSES } from '../../log/tape.js';
import { offsetFlag, statusesFlag } from '../log/flags.js';
import { SOURCE_FLAGS } from '../source/flags.js';
import { type FlagValues, integerFlag, UsageError } from '../support/command.js';
import { SCHEMA_FLAGS } from '../values/flags.js';

const RECORD_STATUSES = STATUSES.filter((status) => status !== 'marker');

export const FLAGS = {
  topic: { value: 'NAME', help: 'The topic (required)' },
  where: {
    value: 'FIELD=VALUE',
    multiple: true,
    help: 'A field of the value must equal this, as in customer.id=7',
  },
  key: { value: 'KEY', help: 'The key, or a field of it, must equal this' },
  text: { value: 'TEXT', help: 'The key, the value or a header must contain this' },
  'ignore-case': { help: 'Compare --where, --key and --text in any case' },
  group: { value: 'ID', help: 'Say what each match meant for this consumer group' },
  partition: { value: 'LIST', multiple: true, help: 'Only these partitions' },
  'from-offset': { value: 'N', help: 'The first offset' },
  'to-offset': { value: 'N', help: 'The last offset, inclusive' },
  'from-time': {
    value: 'TIME',
    help: 'The earliest timestamp: 2026-03-01T14:30 (UTC), milliseconds, or an age such as 2h',
  },
  'to-time': { value: 'TIME', help: 'The latest timestamp, inclusive' },
  status: { value: 'LIST', multiple: true, help: `Only these: ${RECORD_STATUSES.join(', ')}` },
  limit: { value: 'N', help: 'Stop after this many matches' },
  ...SCHEMA_FLAGS,
  ...SOURCE_FLAGS,
  json: { help: 'Print one JSON object per match' },
} as const;

type Flags = FlagValues<typeof FLAGS>;

function condition(text: string): [string, string] {
  const parsed = parseCondition(text);
  if (!parsed) throw new UsageError(`--where needs FIELD=VALUE, not "${text}"`);
  return parsed;
}

function timeFlag(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const time = parseTime(text);
  if (time === undefined) throw new UsageError(`--${name} must be ${TIME_FORMS}, not "${text}"`);
  return time;
}

function checkOrder<T>(what: string, from: T | undefined, to: T | undefined): void {
  if (from !== undefined && to !== undefined && (from as number) > (to as number))
    throw new UsageError(`--from-${what} lies after --to-${what}`);
}

export function searchOptions(flags: Flags): SearchOptions {
  const [fromOffset, toOffset] = (['from-offset', 'to-offset'] as const).map((it) =>
    offsetFlag(it, flags[it]),
  );
  const [fromTime, toTime] = (['from-time', 'to-time'] as const).map((it) => timeFlag(it, flags[it]));
  checkOrder('offset', fromOffset, toOffset);
  checkOrder('time', fromTime, toTime);
  return {
    query: {
      fields: (flags.where ?? []).map(condition),
      key: flags.key,
      text: flags.text || undefined,
      ignoreCase: flags['ignore-case'] ?? false,
    },
    fromOffset,
    toOffset,
    fromTime,
    toTime,
    statuses: statusesFlag(flags.status, RECORD_STATUSES),
    limit:
      flags.limit === undefined ? undefined : integerFlag('limit', flags.limit, 1, Number.MAX_SAFE_INTEGER),
  };
}

export function partitionsOf({ partition }: Flags): number[] | undefined {
  const numbers = partition?.flatMap((list) => list.split(','));
  return numbers && [...new Set(numbers.map((text) => integerFlag('partition', text, 0, 2 ** 31 - 1)))];
}

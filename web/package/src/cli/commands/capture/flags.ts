import type { CapturedFrame, FrameFilter } from '../../../capture/index.js';
import { CodecError } from '../../../runtime/errors.js';
import { type FlagValues, integerFlag, UsageError } from '../../support/command.js';

export const FILTER_FLAGS = {
  api: { value: 'NAME', multiple: true, help: 'Only these APIs; repeat the flag or use commas' },
  'client-id': { value: 'ID', help: "Only this client's requests and their responses" },
  'transactional-id': { value: 'ID', help: 'Only frames that concern this transactional id' },
  errors: { help: 'Only responses with an error code, and frames that cannot be decoded' },
  error: { value: 'NAME', help: 'Only responses with this error, such as PRODUCER_FENCED' },
  from: {
    value: 'TIME',
    help: 'Only from this time: seconds since the first packet, or ISO 8601 (UTC by default)',
  },
  to: { value: 'TIME', help: 'Only up to this time' },
  connection: { value: 'N', help: 'Only this connection' },
} as const;

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;
/** No capture lasts three years, so a larger number is a date that would silently match nothing. */
const MAX_ELAPSED_SECONDS = 1e8;

/** The filter has a key only for each flag that was given. */
export function filterFromFlags(flags: FlagValues<typeof FILTER_FLAGS>): FrameFilter {
  const [from, to] = [time('from', flags.from), time('to', flags.to)];
  const filter: FrameFilter = {
    api: flags.api?.flatMap((names) => names.split(',').map((name) => name.trim())),
    clientId: flags['client-id'],
    transactionalId: flags['transactional-id'],
    error: flags.error ?? (flags.errors || undefined),
    from: from.date,
    to: to.date,
    fromElapsedMs: from.elapsedMs,
    toElapsedMs: to.elapsedMs,
    connection:
      flags.connection === undefined ? undefined : integerFlag('connection', flags.connection, 1, 2 ** 32),
  };
  return Object.fromEntries(Object.entries(filter).filter(([, value]) => value !== undefined));
}

export async function matcherFor(filter: FrameFilter): Promise<(frame: CapturedFrame) => boolean> {
  // Its tables take longer to load than a small capture does to read.
  if (Object.keys(filter).length === 0) return () => true;
  const { frameMatcher } = await import('../../../capture/filter.js');
  try {
    return frameMatcher(filter);
  } catch (error) {
    throw error instanceof CodecError ? new UsageError(error.message.replace(/^filter\./, '--')) : error;
  }
}

function time(name: string, text: string | undefined): { date?: number; elapsedMs?: number } {
  if (text === undefined) return {};
  // Shifting the exponent keeps a time copied from the output exact, which multiplying would not.
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) < MAX_ELAPSED_SECONDS)
    return { elapsedMs: Number(`${text}e3`) };
  const iso = ISO_TIME.exec(text);
  const date = iso ? Date.parse(text.replace(' ', 'T') + (iso[1] ? '' : 'Z')) : Number.NaN;
  if (Number.isNaN(date)) {
    throw new UsageError(
      `--${name} must be seconds since the first packet, or a time such as 2026-01-31T12:00:00Z, not "${text}"`,
    );
  }
  return { date };
}

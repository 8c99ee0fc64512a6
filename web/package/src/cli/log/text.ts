// The log command's output for people.
import type {
  Bound,
  Bounds,
  Damage,
  HiddenRange,
  LogRecord,
  Note,
  Reason,
  StatusCounts,
  Summary,
  Transaction,
  View,
} from '../../log/index.js';
import type { Readings } from '../../payload/types.js';
import {
  bounded,
  decodedRecordText,
  escapeText,
  formatCount,
  isoTime,
  plural,
  wrapped,
} from '../../text/index.js';
import { definitionList } from '../support/command.js';
import { quoted } from '../support/quoted.js';
import { shownText } from '../values/output.js';

const WIDTH = 100;
const LISTED_OPEN = 20;

const REASONS: Record<Reason, string> = {
  marker: 'marker or other control record',
  aborted: 'aborted',
  behindLso: 'behind the last stable offset',
  unreplicated: 'at or above the high watermark',
  deleted: 'before the log start',
  absent: 'absent from these files',
  damaged: 'in damaged bytes',
  unknown: 'outcome unknown',
};

function time(timestamp: bigint): string {
  return timestamp === -1n ? '-' : isoTime(timestamp);
}

export function wrap(text: string, bullet = ''): string {
  return bullet + wrapped(text, WIDTH - bullet.length).join(`\n${' '.repeat(bullet.length)}`);
}

export function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`${title}:\n${lines.join('\n')}`] : [];
}

export const bullets = (lines: string[]): string[] => lines.map((line) => wrap(line, '  - '));

export function commandsSection(commands: Summary['verdict']['commands']): string[] {
  return section(
    'Commands',
    commands.map((it) => `  # ${it.purpose}\n  ${escapeText(it.command)}`),
  );
}

/** The counts that are not zero, such as "40 committed, at least 20 aborted". */
export function countsText(counts: Partial<StatusCounts>, bounds: Record<string, Bound> = {}): string {
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  const counted = ([status, count]: [string, number]) =>
    bounded(
      bounds[status] ?? 'exact',
      status === 'marker' ? plural(count, status) : `${formatCount(count)} ${status}`,
    );
  return present.map(counted).join(', ') || 'none';
}

function viewText(
  { delivered, markers, ...missed }: View,
  bound: Bound,
  { aborted, waiting }: Bounds,
): string {
  const misses = countsText({ ...missed, marker: markers }, { aborted, waiting });
  const others = misses === 'none' ? '' : `; ${/at |about /.test(misses) ? 'misses' : 'not'} ${misses}`;
  return `gets ${bounded(bound, plural(delivered, 'record'))}${others}`;
}

function figures(summary: Summary): string {
  const { topic, partition, segments, bounds } = summary;
  const batches = segments.reduce((sum, segment) => sum + segment.batches, 0);
  const place = topic === null ? summary.directory || segments[0].file : `${topic}-${partition ?? '?'}`;
  return definitionList([
    ['Partition', escapeText(place)],
    ['Segments', `${formatCount(segments.length)}, with ${plural(batches, 'batch')}`],
    ['Log start offset', String(summary.logStartOffset)],
    ['Last stable offset', String(summary.lastStableOffset)],
    ['High watermark', String(summary.highWatermark)],
    ['Log end offset', String(summary.logEndOffset)],
    ['Records', countsText(summary.records, { aborted: bounds.aborted })],
    ['Transactions', countsText(summary.transactions)],
    ['read_committed', viewText(summary.readCommitted, bounds.readCommitted, bounds)],
    ['read_uncommitted', viewText(summary.readUncommitted, bounds.readUncommitted, bounds)],
  ]);
}

function openLines({ openTransactions, transactions }: Summary): string[] {
  const lines = openTransactions.slice(0, LISTED_OPEN).map((open) => {
    const view = open.coordinator;
    const known = view ? `, ${quoted(view.transactionalId)} ${view.state} (${view.finding})` : '';
    // A record's timestamp is its producer's word, and may be an event's time from long before.
    const stamped = open.firstTimestamp < 0n ? '' : ` stamped ${time(open.firstTimestamp)}`;
    const since = view?.startTimestamp ? ` since ${time(view.startTimestamp)}` : stamped;
    return `  producer ${open.producerId} epoch ${open.producerEpoch}: offsets ${open.firstOffset} to ${open.lastOffset}${since}${known}`;
  });
  const more = transactions.open - lines.length;
  return more > 0
    ? [...lines, `  and ${formatCount(more)} more; log transactions --status open lists them all`]
    : lines;
}

export function damageNote({ file, position, code, message }: Damage): Note {
  // A dump's message starts with its line.
  return { file: /^line \d/.test(message) ? file : `${file}, position ${position}: ${code}`, message };
}

export function summaryText(summary: Summary): string {
  const { headline, doubts, details, commands } = summary.verdict;
  const notes = (all: Note[]) => bullets(all.map((it) => `${it.file}: ${it.message}`));
  return [
    [wrap(headline), ...bullets(doubts)].join('\n'),
    ...details.map((detail) => wrap(detail)),
    ...commandsSection(commands),
    `Figures:\n${figures(summary)}`,
    ...section('Open transactions', openLines(summary)),
    ...section('Damage', notes(summary.damage.map(damageNote))),
    ...section('Disagreements', notes(summary.disagreements)),
    ...section('Assumptions', bullets(summary.assumptions)),
  ].join('\n\n');
}

export function headersText({ headers, partial }: LogRecord): string {
  const pairs = headers.map(({ key, value }) => `${quoted(key)}:${partial && !value ? '?' : quoted(value)}`);
  return `{${pairs.join(',')}}`;
}

function contents(record: LogRecord, readings?: Readings): string {
  const { decoded, marker, key, value, headers } = record;
  if (marker) return { committed: 'COMMIT', aborted: 'ABORT' }[marker as string] ?? 'COMMIT or ABORT';
  if (decoded) return decodedRecordText(decoded);
  const shown = (data: Uint8Array | null, part: keyof Readings) =>
    record.partial && !data ? '?' : shownText(data, readings?.[part] ?? null);
  return `key=${shown(key, 'key')} value=${shown(value, 'value')}${headers.length > 0 ? ` headers=${headersText(record)}` : ''}`;
}

export function recordText(record: LogRecord, readings?: Readings): string {
  const status = `${record.status}${record.uncertain ? '?' : ''}`;
  const producer = record.producerId < 0n ? '' : ` producer=${record.producerId}`;
  return `${String(record.offset).padEnd(7)} ${time(record.timestamp)} ${status.padEnd(9)}${producer} ${contents(record, readings)}`;
}

export function transactionText(it: Transaction): string {
  const status = `${it.status}${it.uncertain ? '?' : ''}`.padEnd(9);
  const times = `from=${time(it.firstTimestamp)} to=${time(it.lastTimestamp)}`;
  return `${`${it.firstOffset}-${it.lastOffset}`.padEnd(15)} ${status} producer=${it.producerId} epoch=${it.producerEpoch} records=${it.records} ${times}`;
}

export function hiddenText({ firstOffset, lastOffset, reason }: HiddenRange): string {
  const range = firstOffset === lastOffset ? String(firstOffset) : `${firstOffset}-${lastOffset}`;
  return `${range.padEnd(15)} ${REASONS[reason]}`;
}

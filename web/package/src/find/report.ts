// What a search covered, and what it could not.
import type { Problems } from '../payload/text.js';
import type { Reading } from '../payload/types.js';
import { later } from '../runtime/offsets.js';
import { formatCount, plural, shortened } from '../text/index.js';
import { type Range, type Subject, subjectName } from './subject.js';

const LISTED = 5;
const EXAMPLE_CHARS = 300;

export interface Coverage {
  subject: Subject;
  /** The offsets that were asked for and exist: from the first, up to but not including the second. */
  from: bigint;
  end: bigint;
  /** How far the search got. */
  reached: bigint;
  /** Offsets with no record. */
  absent: bigint;
  damaged: bigint;
  /** Whether offsets before the partition's start were asked for. */
  startsLate: boolean;
}

export interface Report {
  coverage: Coverage[];
  matches: number;
  /** Those that were tried, which markers are not. */
  records: number;
  outsideTimes: number;
  /** Records that a dump does not show in full. */
  partial: number;
  isAtLimit: boolean;
  problems: Problems;
  /** Fields of the query that no value had, and the JSON of a value that shows which there are. */
  unseenFields: string[];
  example?: string;
}

export function coverageOf(subject: Subject, { fromOffset = 0n, toOffset }: Range): Coverage {
  const startsLate = fromOffset < subject.startOffset;
  const from = later(fromOffset, subject.startOffset);
  const last = toOffset !== undefined && toOffset < subject.endOffset ? toOffset + 1n : subject.endOffset;
  return { subject, from, end: later(last, from), reached: from, absent: 0n, damaged: 0n, startsLate };
}

function some(items: string[], separator = ', '): string {
  const more = items.length > LISTED ? `${separator}and ${formatCount(items.length - LISTED)} more` : '';
  return items.slice(0, LISTED).join(separator) + more;
}

export function headlineOf({ matches, records, outsideTimes, coverage, problems }: Report): string {
  const ranges = coverage.map(({ subject, from, reached, end }) => {
    const none = reached < end ? 'not searched' : 'no offsets';
    return `${subjectName(subject)} (${reached > from ? `offsets ${from} to ${reached - 1n}` : none})`;
  });
  const found = matches === 0 ? 'No match' : plural(matches, 'match');
  const unread = problems.count > 0 ? ` ${formatCount(problems.count)} could not be read.` : '';
  const timed = outsideTimes > 0 ? ' within those times' : '';
  return `${found} among ${plural(records, 'record')}${timed}${ranges.length > 0 ? ` of ${some(ranges)}` : ''}.${unread}`;
}

/** Why a record may exist and not be among the matches. `remedy` says how to supply a schema. */
export function caveatsOf(report: Report, remedy: (reading: Reading) => string): string[] {
  const { coverage, unseenFields, example, partial } = report;
  const about = (
    sentence: (list: string) => string,
    part: (it: Coverage, name: string) => string | false,
  ) => {
    const parts = coverage.map((it) => part(it, subjectName(it.subject))).filter((it) => it !== false);
    return parts.length > 0 && sentence(some(parts));
  };
  const remarks = coverage.flatMap(({ subject }) =>
    subject.remarks.map((it) => `${subjectName(subject)}: ${it}`),
  );
  return [
    report.isAtLimit &&
      coverage.some((it) => it.reached < it.end) &&
      'It stopped at the limit, so there may be more.',
    ...report.problems.sentences(remedy),
    example !== undefined &&
      unseenFields.length > 0 &&
      `No value has the field ${unseenFields.map((it) => `"${it}"`).join(' or ')}. Name it from the top, with dots. One value is ${shortened(example, EXAMPLE_CHARS)}`,
    partial > 0 &&
      `The dump leaves out or alters ${plural(partial, 'record')}. Search the segments themselves.`,
    about(
      (list) => `Earlier records were deleted, or are not here: ${list}.`,
      (it, name) => it.startsLate && `${name} starts at offset ${it.from}`,
    ),
    about(
      (list) => `Some offsets lie in damaged bytes: ${list}.`,
      (it, name) => it.damaged > 0n && `${formatCount(it.damaged)} of ${name}`,
    ),
    about(
      (list) => `Some offsets have no record, as after compaction or with a segment missing: ${list}.`,
      (it, name) => it.absent > 0n && `${formatCount(it.absent)} of ${name}`,
    ),
    remarks.length > 0 && `${some(remarks, '; ')}.`,
  ].filter((it) => it !== false);
}

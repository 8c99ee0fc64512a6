import type { LogRecord, Status } from '../log/index.js';
import type { Tape } from '../log/tape.js';
import { payloadModule } from '../payload/module.js';
import { Problems } from '../payload/text.js';
import type { Query, Readings } from '../payload/types.js';
import type { Values } from '../payload/values.js';
import type { SearchHandle } from '../wasm/payload.js';
import { type Coverage, coverageOf, type Report } from './report.js';
import { type Range, type Subject, subjectName } from './subject.js';

// The flags that the wasm module gives for a record.
const MATCH = 1;
const BY_HEADER = 2;
const UNREAD_SHIFT = 2;
const UNREAD_KEY = 3;

export interface SearchOptions extends Range {
  query: Query;
  statuses?: readonly Status[];
  limit?: number;
  /** The total is an estimate. */
  onProgress?(doneBytes: number, totalBytes: number): void;
}

export interface Match {
  subject: Subject;
  record: LogRecord;
  readings: Readings;
  /** Whether the text that was sought is in a header, and nowhere else. */
  isByHeader: boolean;
}

/** One search of some partitions, each in the order of its offsets. Only matches leave wasm as objects. */
export class Search {
  /** It grows as the search goes on. */
  readonly report: Report;
  readonly #subjects: Subject[];
  readonly #values: Values;
  readonly #options: SearchOptions;
  readonly #handle: SearchHandle;
  #doneBytes = 0;

  constructor(subjects: Subject[], values: Values, options: SearchOptions) {
    this.#subjects = subjects;
    this.#values = values;
    this.#options = options;
    this.#handle = new payloadModule.exports.SearchHandle(options.query);
    this.report = {
      coverage: subjects.map((subject) => coverageOf(subject, options)),
      matches: 0,
      records: 0,
      outsideTimes: 0,
      partial: 0,
      isAtLimit: false,
      problems: new Problems(),
      unseenFields: [],
    };
  }

  /** `onFailure` may rethrow. If it does not, the search goes on with the next partition. */
  async *matches(onFailure?: (error: unknown, subject: Subject) => void): AsyncGenerator<Match> {
    const { report } = this;
    for (const [index, subject] of this.#subjects.entries()) {
      if (report.isAtLimit) break;
      try {
        yield* this.#inPartition(subject, report.coverage[index]);
      } catch (error) {
        if (!onFailure) throw error;
        onFailure(error, subject);
      }
    }
    const seen = this.#handle.seenFields();
    report.unseenFields = this.#options.query.fields.flatMap(([field], index) => (seen[index] ? [] : field));
  }

  async *#inPartition(subject: Subject, coverage: Coverage): AsyncGenerator<Match> {
    if (coverage.from >= coverage.end) return;
    for await (const tape of subject.tapes(coverage.from, coverage.end, this.#options.fromTime)) {
      const { bytes, gaps, partial, nextOffset } = tape.outline;
      for (const { firstOffset, lastOffset, reason } of gaps)
        coverage[reason === 'damaged' ? 'damaged' : 'absent'] += lastOffset - firstOffset + 1n;
      this.report.partial += partial;
      for await (const match of this.#onTape(subject, tape)) {
        this.report.isAtLimit = ++this.report.matches === this.#options.limit;
        coverage.reached = match.record.offset + 1n;
        yield match;
        if (this.report.isAtLimit) return;
      }
      coverage.reached = nextOffset ?? coverage.reached;
      this.#progress(bytes.length);
    }
    coverage.reached = coverage.end;
  }

  async *#onTape(subject: Subject, tape: Tape): AsyncGenerator<Match> {
    const { report } = this;
    const { bytes, places, starts } = tape.outline;
    const { fromTime = -Infinity, toTime = Infinity, statuses, query } = this.#options;
    const run = () => this.#handle.records(this.#values.handle, bytes, places);
    let results = run();
    if (await this.#values.lookUp()) results = run();
    for (let index = 0; index < starts.length; index++) {
      const timestamp = tape.timestampAt(starts[index]);
      if (timestamp < fromTime || timestamp > toTime) {
        report.outsideTimes++;
        continue;
      }
      report.records++;
      const flags = results[2 * index];
      const needsExample = query.fields.length > 0 && report.example === undefined;
      if (flags === 0 && !needsExample) continue;
      const unread = flags >> UNREAD_SHIFT;
      const cause = `${unread} ${results[2 * index + 1]}`;
      const isNewProblem = unread > 0 && !report.problems.repeat(cause);
      const isExample = needsExample && unread === 0;
      const isMatch = (flags & MATCH) !== 0;
      if (!isMatch && !isNewProblem && !isExample) continue;

      const record = tape.recordAt(starts[index]);
      const readings = await this.#values.readBoth(record);
      const part = unread === UNREAD_KEY ? 'key' : 'value';
      const place = `offset ${record.offset} of ${subjectName(subject)}`;
      const reading = readings[part];
      if (isNewProblem && reading) report.problems.start(cause, { part, place, reading });
      if (isExample) report.example = readings.value?.json ?? undefined;
      if (!isMatch) continue;
      await subject.resolveStatus?.(record);
      if (statuses && !statuses.includes(record.status)) continue;
      yield { subject, record, readings, isByHeader: (flags & BY_HEADER) !== 0 };
    }
  }

  #progress(bytes: number): void {
    this.#doneBytes += bytes;
    const sum = (end: 'reached' | 'end') =>
      this.report.coverage.reduce((total, it) => total + Number(it[end] - it.from), 0);
    const share = sum('reached') / sum('end');
    if (share > 0) this.#options.onProgress?.(this.#doneBytes, this.#doneBytes / share);
  }
}

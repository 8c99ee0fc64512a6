import type { LogPartition, LogRecord } from '../log/index.js';
import type { Tape } from '../log/tape.js';

/** Where to look. Each end is inclusive. */
export interface Range {
  fromOffset?: bigint;
  toOffset?: bigint;
  /** Milliseconds since 1970. */
  fromTime?: number;
  toTime?: number;
}

/** A partition to search, in files or on a broker. */
export interface Subject {
  topic: string;
  partition: number | null;
  /** In files, the copy that is searched. */
  copy?: LogPartition;
  /** The first offset there is, and the one after the last. */
  startOffset: bigint;
  endOffset: bigint;
  /** The offset at which an open transaction stops read_committed consumers. */
  blockedAt: bigint | null;
  /** Its rows from `fromOffset` up to `endOffset`. It may leave out what lies before `fromTime`. */
  tapes(fromOffset: bigint, endOffset: bigint, fromTime?: number): AsyncIterable<Tape>;
  /** Finds out how an `open` record's transaction ended, if its marker lies past what was fetched. */
  resolveStatus?(record: LogRecord): Promise<void>;
  /** What else there is to say about how much of it was read. */
  remarks: string[];
}

export function subjectName({ topic, partition }: Pick<Subject, 'topic' | 'partition'>): string {
  return partition === null ? topic : `${topic}-${partition}`;
}

// The partitions of a topic, in files.
import type { LogPartition } from '../log/index.js';
import { groupBy } from '../runtime/group-by.js';
import { earlier } from '../runtime/offsets.js';
import type { Subject } from './subject.js';

/** Copies of a partition are never merged: the one that goes furthest stands for them all. */
export function storedSubjects(topic: string, copies: LogPartition[], signal?: AbortSignal): Subject[] {
  const byNumber = groupBy(copies, ({ summary }) => summary.partition ?? summary.directory);
  const subjects = Array.from(byNumber.values(), (all) => subjectOf(topic, all.sort(byReach), signal));
  return subjects.sort((a, b) => (a.partition ?? 0) - (b.partition ?? 0));
}

/** A deposed leader's log may be the longest, but its last records are those that Kafka dropped. */
function byReach({ summary: a }: LogPartition, { summary: b }: LogPartition): number {
  const [epochOfA, epochOfB] = [a, b].map(({ leaderEpochs }) => leaderEpochs.at(-1)?.epoch);
  return (
    (epochOfA === undefined || epochOfB === undefined ? 0 : epochOfB - epochOfA) ||
    Number(b.logEndOffset - a.logEndOffset) ||
    Number(a.fromDump) - Number(b.fromDump) ||
    a.damage.length - b.damage.length ||
    Number(a.logStartOffset - b.logStartOffset)
  );
}

function subjectOf(topic: string, [best, ...others]: LogPartition[], signal?: AbortSignal): Subject {
  const { partition, directory, segments, logStartOffset, logEndOffset, openTransactions } = best.summary;
  return {
    topic,
    partition,
    copy: best,
    startOffset: earlier(segments[0].baseOffset, logStartOffset),
    endOffset: logEndOffset,
    blockedAt: openTransactions[0]?.firstOffset ?? null,
    tapes: (fromOffset, endOffset) => best.tapes({ fromOffset, toOffset: endOffset - 1n, signal }),
    remarks: others.length > 0 ? [`of ${others.length + 1} copies, only ${directory} was searched`] : [],
  };
}

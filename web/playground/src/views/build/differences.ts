import { rankReadings, type Span, type Subject, spanTree } from 'kafka-xray';
import type { ByteRange } from '../../components/bytes';
import { isSame } from './fields';

/** A field whose bytes differ between two versions, or that only one has. */
export interface Difference {
  path: string;
  ranges: [ByteRange | undefined, ByteRange | undefined];
}

interface Side {
  bytes: Uint8Array;
  subject: Subject;
}

/** The bytes that each field owns itself: a value, or the count in front of an array's elements. */
function ownBytes({ bytes, subject }: Side): Map<string, ByteRange> {
  const owned = new Map<string, ByteRange>();
  const add = (span: Span) => {
    const children = span.hasChildren && span.type !== 'records' ? span.children() : [];
    const end = children[0]?.start ?? span.end;
    if (end > span.start) owned.set(span.path, { start: span.start, end });
    children.forEach(add);
  };
  const [reading] = rankReadings(bytes, { as: subject });
  if (reading) spanTree(bytes, reading).forEach(add);
  return owned;
}

/** Narrows a value that only changed its length prefix to that prefix. */
function withoutSharedEnd(older: Uint8Array, newer: Uint8Array, { path, ranges }: Difference): Difference {
  const [before, after] = ranges;
  if (!before || !after || before.end - before.start === after.end - after.start) return { path, ranges };
  const most = Math.min(before.end - before.start, after.end - after.start) - 1;
  let shared = 0;
  while (shared < most && older[before.end - 1 - shared] === newer[after.end - 1 - shared]) shared++;
  const narrowed = ({ start, end }: ByteRange) => ({ start, end: end - shared });
  return { path, ranges: [narrowed(before), narrowed(after)] };
}

/** Compares field by field. Lining up the bytes alone would match any zero with any other. */
export function differences(older: Side, newer: Side): Difference[] {
  const [before, after] = [ownBytes(older), ownBytes(newer)];
  const cut = ({ bytes }: Side, range?: ByteRange) => range && bytes.subarray(range.start, range.end);
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((path): Difference => ({ path, ranges: [before.get(path), after.get(path)] }))
    .filter(({ ranges }) => !isSame(cut(older, ranges[0]), cut(newer, ranges[1])))
    .map((difference) => withoutSharedEnd(older.bytes, newer.bytes, difference));
}

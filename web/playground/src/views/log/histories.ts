import type { LogPartition, LogRecord, ReadOptions } from 'kafka-xray/log';

/** A step of one transactional id, from `__transaction_state`. */
export interface CoordinatorStep {
  offset: bigint;
  timestamp: bigint;
  state: string;
  value: Record<string, unknown> | null;
}

export interface Histories {
  byId: Map<string, CoordinatorStep[]>;
  /** The first offset that was read, unless that is the log's first. */
  from: bigint | undefined;
}

const RECORDS = 20_000;

function stepOf({ offset, timestamp, decoded }: LogRecord, text: string): [string, CoordinatorStep][] {
  const id = decoded?.key.transactionalId;
  if (!decoded || typeof id !== 'string' || !id.toLowerCase().includes(text.toLowerCase())) return [];
  return [[id, { offset, timestamp, state: decoded.state ?? 'Unknown', value: decoded.value }]];
}

/** The newest steps before an offset, of each transactional id that contains `text`. */
export async function histories(
  partition: LogPartition,
  text: string,
  before: bigint | undefined,
  options: ReadOptions,
): Promise<Histories> {
  const first = partition.summary.segments[0]?.baseOffset ?? 0n;
  let from = before ?? partition.summary.logEndOffset;
  let steps: [string, CoordinatorStep][] = [];
  // Records can be read only forwards, and compaction thins them out, so the stride back grows.
  for (let stride = BigInt(RECORDS); from > first && steps.length < RECORDS; stride *= 2n) {
    const toOffset = from - 1n;
    from = from - stride > first ? from - stride : first;
    const earlier: typeof steps = [];
    for await (const record of partition.records({
      text,
      ignoreCase: true,
      fromOffset: from,
      toOffset,
      ...options,
    })) {
      earlier.push(...stepOf(record, text));
      // A long stride may be full of matches, and only the newest are wanted.
      if (earlier.length > 2 * RECORDS) earlier.splice(0, RECORDS);
    }
    steps = [...earlier, ...steps];
  }
  const kept = steps.slice(-RECORDS);
  const byId: Histories['byId'] = new Map();
  for (const [id, step] of kept) {
    const history = byId.get(id) ?? [];
    history.push(step);
    byId.set(id, history);
  }
  return { byId, from: from > first || kept.length < steps.length ? kept[0]?.[1].offset : undefined };
}

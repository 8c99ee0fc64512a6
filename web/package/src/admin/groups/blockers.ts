// The transactions that a group waits for, as `diagnose` judges them.
import type { Blocker, PartitionFacts, TransactionalCommit } from '../../generated/groups.js';
import { groupBy } from '../../runtime/group-by.js';
import { AdminError, asFailure } from '../errors.js';
import { partitionName } from '../lookup.js';
import type { Operation } from '../operation.js';
import type { Diagnosis, OpenTransaction, TopicPartition } from '../types.js';

/** Time for the rounds that prove a transaction to hang. */
const DIAGNOSIS_MS = 15_000;

export const gapText = ({ code, message }: AdminError): string => `${code}: ${message}.`;

function toBlocker(open: OpenTransaction): Blocker {
  const { topic, partition, startOffset, producerId, transaction, verdict, explanation, doubts, remedy } =
    open;
  const isUnderWay = verdict === 'open' || verdict === 'ending';
  return {
    ...blankBlocker(verdict, doubts),
    place: { topic, partition },
    startOffset,
    producerId,
    transactionalId: transaction?.transactionalId ?? null,
    explanation,
    remedy,
    startedAt: isUnderWay ? (transaction?.startTimeMs ?? null) : null,
  };
}

function blankBlocker(
  verdict: Blocker['verdict'],
  doubts: string[],
  place: TopicPartition | null = null,
): Blocker {
  const unknown = { startOffset: null, producerId: null, transactionalId: null, remedy: null, owner: null };
  return {
    ...unknown,
    place,
    verdict,
    doubts,
    explanation: '',
    startedAt: null,
    usualMs: null,
    seenOpenAt: null,
  };
}

/** A transaction that a later answer shows to be over. */
const ENDED = blankBlocker('ended', []);

const unidentified = (why: string, place: TopicPartition | null): Blocker =>
  blankBlocker('unknown', [`The transaction could not be identified. ${why}`], place);

async function diagnosed(operation: Operation, topic: string, partition?: number): Promise<Diagnosis> {
  // Most groups wait for no transaction, and loading takes longer than asking.
  const { diagnose } = await import('../diagnosis.js');
  return operation
    .within(DIAGNOSIS_MS, (brief) => diagnose(brief, { topic, partition }))
    .catch((error) => ({ partitions: [], failures: [asFailure(error)] }));
}

const whyNot = ({ failures }: Diagnosis): string => failures.slice(0, 1).map(gapText).join('');

/** Fills in what holds each partition's last stable offset. */
export async function addBlockers(operation: Operation, partitions: PartitionFacts[]): Promise<void> {
  const topics = groupBy(partitions, ({ place }) => place.topic);
  const examine = async ([topic, all]: [string, PartitionFacts[]]): Promise<void> => {
    const diagnosis = await diagnosed(
      operation,
      topic,
      all.length === 1 ? all[0].place.partition : undefined,
    );
    const byName = new Map(diagnosis.partitions.map((it) => [partitionName(it), it]));
    for (const facts of all) {
      const found = byName.get(partitionName(facts.place));
      const open = found?.openTransactions.at(0);
      if (!found) facts.blocker = unidentified(whyNot(diagnosis), facts.place);
      else if (found.lastStableOffset !== facts.ends?.lastStableOffset) facts.blocker = ENDED;
      else if (found.verdict === 'unreplicated') facts.unreplicated = found.explanation;
      else facts.blocker = open && open.startOffset <= found.lastStableOffset ? toBlocker(open) : ENDED;
    }
  };
  await Promise.all(Array.from(topics, examine));
}

/** Fills in the transactions that hold these partitions' offsets. `commits` are the pending ones that were read. */
export async function addPending(
  operation: Operation,
  group: string,
  home: TopicPartition | AdminError,
  commits: TransactionalCommit[],
  partitions: PartitionFacts[],
): Promise<void> {
  if (partitions.length === 0) return;
  const isHidden = home instanceof AdminError;
  const diagnosis = isHidden
    ? { partitions: [], failures: [home] }
    : await diagnosed(operation, home.topic, home.partition);
  const open = diagnosis.partitions.at(0)?.openTransactions;
  const writers = new Map(commits.map((it) => [`${partitionName(it.place)} ${it.producerId}`, it.logOffset]));
  for (const facts of partitions) {
    const holds = ({ producerId, startOffset }: OpenTransaction) =>
      (writers.get(`${partitionName(facts.place)} ${producerId}`) ?? -1n) >= startOffset;
    const ofGroup = open?.filter(({ groups }) => groups?.includes(group)) ?? [];
    const holder = open?.find(holds) ?? (ofGroup.length === 1 ? ofGroup[0] : undefined);
    if (holder) facts.pending = toBlocker(holder);
    else facts.pending = open?.length === 0 ? ENDED : unidentified(whyNot(diagnosis), isHidden ? null : home);
  }
}

// Sets what partitions have open against what coordinators know.
import { core } from '../runtime/core.js';
import { describeAt, listAt } from './coordinators.js';
import { type AdminError, isRetriable } from './errors.js';
import { askCoordinators, askPartitions } from './gather.js';
import { byPartition, partitionName } from './lookup.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';
import { endOffsetsAt, producersAt } from './partitions.js';
import type {
  Diagnosis,
  HangingSearch,
  HangingTransactions,
  OpenTransaction,
  TopicPartition,
  TransactionDescription,
} from './types.js';

const DEFAULT_MAX_TRANSACTION_TIMEOUT_MS = 15 * 60_000;

/** The transactions open on `partitions`, earliest first and not yet judged. */
export async function openAt(
  operation: Operation,
  broker: Broker,
  partitions: TopicPartition[],
): Promise<OpenTransaction[]> {
  const producers = await producersAt(operation, broker, partitions);
  const open = partitions.flatMap((place, index) =>
    producers[index].flatMap(({ startOffset, ...producer }): OpenTransaction[] =>
      startOffset === null
        ? []
        : [{ ...place, ...producer, startOffset, verdict: 'unknown', transaction: null }],
    ),
  );
  return open.sort((a, b) => Number(a.startOffset - b.startOffset));
}

/** Finds the transactions of these producers, without waiting for a broker that has none of them. */
function findOwners(
  operation: Operation,
  producerIds: Set<bigint>,
): Promise<{ owners: Map<bigint, TransactionDescription>; failures: AdminError[] }> {
  const owners = new Map<bigint, TransactionDescription>();
  return operation.scoped(
    (search) =>
      new Promise((resolve, reject) => {
        const ask = async (broker: Broker): Promise<never[]> => {
          const listed = await listAt(search, broker, { producerIds: [...producerIds] });
          const ids = new Map(listed.map(({ transactionalId, producerId }) => [transactionalId, producerId]));
          for (const found of ids.size > 0 ? await describeAt(search, broker, [...ids.keys()]) : []) {
            if (producerIds.has(found.producerId)) owners.set(found.producerId, found);
          }
          if (owners.size === producerIds.size) resolve({ owners, failures: [] });
          return [];
        };
        askCoordinators(search, ask).then(
          ({ failures }) => resolve({ owners, failures }),
          (error) => (isRetriable(error) ? resolve({ owners, failures: [error] }) : reject(error)),
        );
      }),
  );
}

/** Gives each of `open` its verdict, and leaves out any that ended meanwhile. Adds to `failures`. */
export async function judge(
  operation: Operation,
  broker: Broker,
  open: OpenTransaction[],
  failures: AdminError[],
): Promise<OpenTransaction[]> {
  if (open.length === 0) return [];
  const search = await findOwners(operation, new Set(open.map(({ producerId }) => producerId)));
  const judged = open.map((found): OpenTransaction => {
    const transaction = search.owners.get(found.producerId) ?? null;
    const isIncluded = transaction?.partitions.some((other) => byPartition(other, found) === 0) ?? false;
    const verdict = core.exports.judge_open_transaction(transaction?.state, isIncluded);
    // The search used up the deadline, so "hanging" is neither certain nor can it be confirmed.
    const isInDoubt = verdict === 'hanging' && search.failures.length > 0;
    return { ...found, transaction, verdict: isInDoubt ? 'unknown' : verdict };
  });
  failures.push(...search.failures);
  return confirmHanging(operation, broker, judged);
}

/** One that ended just before its coordinator was asked looks hanging too, until the partition is read again. */
async function confirmHanging(
  operation: Operation,
  broker: Broker,
  judged: OpenTransaction[],
): Promise<OpenTransaction[]> {
  const suspects = judged.filter(({ verdict }) => verdict === 'hanging');
  if (suspects.length === 0) return judged;
  const identity = (open: OpenTransaction): string => `${partitionName(open)}@${open.startOffset}`;
  const places = new Map(suspects.map((open) => [partitionName(open), open]));
  const stillOpen = new Set((await openAt(operation, broker, [...places.values()])).map(identity));
  return judged.filter((open) => open.verdict !== 'hanging' || stillOpen.has(identity(open)));
}

function distinct(failures: AdminError[]): AdminError[] {
  return [...new Map(failures.map((failure) => [failure.message, failure])).values()];
}

export async function findHanging(operation: Operation, search: HangingSearch): Promise<HangingTransactions> {
  const quietMs = search.maxTransactionTimeoutMs ?? DEFAULT_MAX_TRANSACTION_TIMEOUT_MS;
  const doubts: AdminError[] = [];
  const { results, failures } = await askPartitions(operation, search, async (broker, partitions) => {
    const open = await openAt(operation, broker, partitions);
    const quiet = open.filter(({ lastTimestamp }) => Date.now() - Number(lastTimestamp) > quietMs);
    return judge(operation, broker, quiet, doubts);
  });
  return {
    transactions: results.filter(({ verdict }) => verdict === 'hanging').sort(byPartition),
    failures: distinct([...failures, ...doubts]),
  };
}

export async function diagnose(
  operation: Operation,
  scope: { topic: string; partition?: number },
): Promise<Diagnosis> {
  const doubts: AdminError[] = [];
  const { results, failures } = await askPartitions(operation, scope, async (leader, partitions) => {
    // In this order, a busy partition never shows its stable offset above its high watermark.
    const stable = await endOffsetsAt(operation, leader, partitions, 'read_committed');
    const high = await endOffsetsAt(operation, leader, partitions, 'read_uncommitted');
    const open = await judge(operation, leader, await openAt(operation, leader, partitions), doubts);
    return partitions.map((place, index) => ({
      ...place,
      leader: leader.id,
      lastStableOffset: stable[index],
      highWatermark: high[index],
      openTransactions: open.filter(({ partition }) => partition === place.partition),
    }));
  });
  return { partitions: results.sort(byPartition), failures: distinct([...failures, ...doubts]) };
}

// Work that needs many brokers, and keeps what it can get when some stay away.
import { AdminError, isRetriable, unreachable } from './errors.js';
import {
  brokerFor,
  fetchMetadata,
  type Metadata,
  type Placement,
  partitionName,
  placementsOf,
} from './lookup.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';
import type { HangingSearch, TopicPartition } from './types.js';

const TRANSACTION_LOG = '__transaction_state';
const PARTITIONS_PER_REQUEST = 500;

/** What still fails, by broker id or partition name. */
class Failures<Key> extends Map<Key, AdminError> {
  readonly #operation: Operation;

  constructor(operation: Operation) {
    super();
    this.#operation = operation;
  }

  /** Runs `work` and records its outcome for each of `keys`. A failure that cannot pass is thrown. */
  async track(keys: Key[], work: () => Promise<void>): Promise<void> {
    try {
      await work();
      for (const key of keys) this.delete(key);
    } catch (error) {
      for (const key of keys) this.set(key, this.#operation.passingFailure(error, this.get(key)));
    }
  }

  /** Repeats `round` until nothing fails or time is up, and returns what then still fails. */
  async retry(round: () => Promise<void>): Promise<AdminError[]> {
    try {
      await this.#operation.retry(async () => {
        await round();
        for (const failure of this.values()) throw failure;
      });
    } catch (error) {
      if (!isRetriable(error) || this.size === 0) throw error;
    }
    const distinct = new Map(Array.from(this.values(), (failure) => [failure.message, failure]));
    return Array.from(distinct.values(), (failure) => this.#operation.gaveUp(failure));
  }
}

/**
 * Calls `ask` for every broker, and again for one that has since gained or lost transactions.
 *
 * A dead broker drops out of the cluster's metadata within seconds, and asking the rest would then
 * look complete. The transaction log's partitions tell whether its work has found a new home.
 */
export async function askCoordinators<T>(
  operation: Operation,
  ask: (broker: Broker) => Promise<T[]>,
): Promise<{ results: T[]; failures: AdminError[] }> {
  const answers = new Map<number, { duties: string; results: T[] }>();
  const pending = new Failures<number>(operation);
  const failures = await pending.retry(async () => {
    const metadata = await fetchMetadata(operation, [TRANSACTION_LOG]);
    const log = metadata.topics.find(({ name }) => name === TRANSACTION_LOG)?.partitions ?? [];
    if (log.length > 0) accountForAbsent(metadata, log, pending, answers);
    const asks = Array.from(metadata.brokers.values(), (broker) => {
      const led = log.filter(({ leaderId }) => leaderId === broker.id);
      const duties = String(led.map(({ partitionIndex }) => partitionIndex).sort());
      return pending.track([broker.id], async () => {
        if (answers.get(broker.id)?.duties === duties) return;
        answers.set(broker.id, { duties, results: await ask(broker) });
      });
    });
    await Promise.all(asks);
  });
  return { results: [...answers.values()].flatMap(({ results }) => results), failures };
}

function accountForAbsent(
  { brokers }: Metadata,
  log: Metadata['topics'][number]['partitions'],
  pending: Failures<number>,
  answers: Map<number, unknown>,
): void {
  for (const known of [pending, answers]) {
    for (const id of known.keys()) if (!brokers.has(id)) known.delete(id);
  }
  for (const { partitionIndex, leaderId, replicaNodes } of log) {
    if (leaderId >= 0) continue;
    const absent = replicaNodes.filter((id) => !brokers.has(id));
    for (const id of absent) {
      pending.set(id, unreachable(`broker ${id} is down, and no other has taken over its transactions`));
    }
    // With no broker to blame, it is kept under a number that no broker has.
    if (absent.length === 0) {
      pending.set(-1 - partitionIndex, unreachable(`${TRANSACTION_LOG}-${partitionIndex} has no leader`));
    }
  }
}

/** Calls `ask` for the partitions in scope, in batches, at their leaders or at `brokerId`. */
export async function askPartitions<T>(
  operation: Operation,
  { topic, partition, brokerId }: HangingSearch,
  ask: (broker: Broker, partitions: TopicPartition[]) => Promise<T[]>,
): Promise<{ results: T[]; failures: AdminError[] }> {
  const answers: T[][] = [];
  const done = new Set<string>();
  const pending = new Failures<string>(operation);
  const failures = await pending.retry(async () => {
    const metadata = await fetchMetadata(operation, topic === undefined ? null : [topic]);
    const wanted = inScope(metadata, { topic, partition, brokerId }).filter(
      (p) => !done.has(partitionName(p)),
    );
    const names = new Set(wanted.map(partitionName));
    for (const name of pending.keys()) if (!names.has(name)) pending.delete(name);

    const asks = batches(wanted, brokerId).map((batch) =>
      pending.track(batch.map(partitionName), async () => {
        const partitions = batch.map(({ topic, partition }) => ({ topic, partition }));
        answers.push(await ask(brokerFor(metadata, batch[0], brokerId), partitions));
        for (const placement of batch) done.add(partitionName(placement));
      }),
    );
    await Promise.all(asks);
  });
  return { results: answers.flat(), failures };
}

function inScope(metadata: Metadata, { topic, partition, brokerId }: HangingSearch): Placement[] {
  const placements = placementsOf(metadata, topic, partition);
  if (brokerId === undefined || partition !== undefined) return placements;
  const hosted = placements.filter(({ replicas }) => replicas.includes(brokerId));
  if (hosted.length > 0 || metadata.brokers.has(brokerId)) return hosted;
  const live = [...metadata.brokers.keys()].join(', ');
  throw new AdminError('BROKER_ID_NOT_REGISTERED', `there is no live broker ${brokerId}, only ${live}`);
}

/** Groups partitions by the broker to ask. One with no leader stands alone, to fail by name. */
function batches(placements: Placement[], brokerId?: number): Placement[][] {
  const all: Placement[][] = [];
  const filling = new Map<number, Placement[]>();
  for (const placement of placements) {
    const id = brokerId ?? placement.leaderId;
    let batch = filling.get(id);
    if (!batch || id < 0 || batch.length === PARTITIONS_PER_REQUEST) {
      batch = [];
      filling.set(id, batch);
      all.push(batch);
    }
    batch.push(placement);
  }
  return all;
}

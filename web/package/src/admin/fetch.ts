// Reads a topic with Metadata, ListOffsets and Fetch alone, so nothing in the cluster changes.
import type { Subject } from '../find/subject.js';
import type { LogRecord, Status } from '../log/index.js';
import { logModule } from '../log/module.js';
import { Tape } from '../log/tape.js';
import { groupBy } from '../runtime/group-by.js';
import { earlier, later } from '../runtime/offsets.js';
import type { FetchedHandle } from '../wasm/log.js';
import { AdminError, answered, asFailure, checkCode, unreachable } from './errors.js';
import {
  brokerFor,
  fetchMetadata,
  findReplica,
  type Placement,
  partitionName,
  placementsOf,
} from './lookup.js';
import type { Broker } from './network/address.js';
import { type Client, Operation } from './operation.js';
import { endOffsetsAt } from './partitions.js';
import type { TopicPartition } from './types.js';

const FETCH_BYTES = 4 << 20;
const FETCH_WAIT_MS = 200;
const OFFSET_OUT_OF_RANGE = 1;

interface Ends {
  logStartOffset: bigint;
  lastStableOffset: bigint;
  highWatermark: bigint;
}

interface Fetched {
  records: Uint8Array;
  /** Producer ids and first offsets, in turn. */
  aborted: BigInt64Array;
  /** Later than the offset asked for, if the broker has deleted that since. */
  from: bigint;
}

export interface LiveTopic {
  subjects: Subject[];
  /** Partitions that gave no answer. */
  failures: AdminError[];
  isInternal: boolean;
}

/** Each partition is read up to the high watermark that it has now. */
export async function liveTopic(client: Client, topic: string, numbers?: number[]): Promise<LiveTopic> {
  const metadata = await Operation.run(client, (it) => it.retry(() => fetchMetadata(it, [topic])));
  const placements = (numbers ?? [undefined]).flatMap((number) => placementsOf(metadata, topic, number));
  const byLeader = groupBy(placements, ({ leaderId }) => leaderId);

  const together = (led: Placement[]) =>
    Operation.run(client, async (operation) => {
      const leader = brokerFor(metadata, led[0]);
      const ends = await endsAt(operation, leader, led);
      return led.map((it, index) => new LivePartition(client, it, leader, ends[index]));
    });
  const alone = (place: Placement) =>
    Operation.run(client, (operation) =>
      operation.retry(async () => {
        const leader = await findReplica(operation, place);
        return new LivePartition(client, place, leader, (await endsAt(operation, leader, [place]))[0]);
      }),
    ).catch((error) => {
      const { code, message } = asFailure(error);
      return new AdminError(code, `${partitionName(place)} was not searched: ${message}`);
    });
  const opening = Array.from(byLeader.values(), (led) =>
    together(led).catch(() => Promise.all(led.map(alone))),
  );
  const all = (await Promise.all(opening)).flat();
  return {
    subjects: all.filter((it) => it instanceof LivePartition).sort((a, b) => a.partition - b.partition),
    failures: all.filter((it) => it instanceof AdminError),
    isInternal: metadata.topics.some((it) => it.name === topic && it.isInternal),
  };
}

async function endsAt(operation: Operation, leader: Broker, places: TopicPartition[]): Promise<Ends[]> {
  const ask = (end: keyof Ends) => endOffsetsAt(operation, leader, places, end);
  const [start, before, high] = [
    await ask('logStartOffset'),
    await ask('lastStableOffset'),
    await ask('highWatermark'),
  ];
  // If records came between the two questions, a last stable offset that had not moved would pass for a block.
  const isBehind = before.some((offset, index) => offset < high[index]);
  const stable = isBehind ? await ask('lastStableOffset') : before;
  return places.map((_, index) => ({
    logStartOffset: start[index],
    lastStableOffset: earlier(stable[index], high[index]),
    highWatermark: high[index],
  }));
}

class LivePartition implements Subject {
  readonly topic: string;
  readonly partition: number;
  readonly startOffset: bigint;
  readonly endOffset: bigint;
  readonly blockedAt: bigint | null;
  readonly remarks: string[] = [];
  readonly #client: Client;
  readonly #handle: FetchedHandle;
  #leader: Broker | undefined;
  /** The markers before this offset are known. */
  #followed = 0n;

  constructor(client: Client, { topic, partition }: TopicPartition, leader: Broker, ends: Ends) {
    this.topic = topic;
    this.partition = partition;
    this.startOffset = ends.logStartOffset;
    this.endOffset = ends.highWatermark;
    this.blockedAt = ends.lastStableOffset < ends.highWatermark ? ends.lastStableOffset : null;
    this.#client = client;
    this.#leader = leader;
    this.#handle = new logModule.exports.FetchedHandle(ends.lastStableOffset, ends.highWatermark);
  }

  async *tapes(fromOffset: bigint, endOffset: bigint, fromTime?: number): AsyncGenerator<Tape> {
    let next =
      fromTime === undefined || fromTime < 0 ? fromOffset : later(fromOffset, await this.#offsetAt(fromTime));
    while (next < endOffset) {
      const stableEnd = this.blockedAt ?? this.endOffset;
      const isStable = next < stableEnd;
      const end = isStable ? earlier(stableEnd, endOffset) : endOffset;
      const { records, aborted, from } = await this.#fetch(next, end, isStable);
      if (from > next) this.remarks.push(`offsets ${next} to ${from - 1n} were deleted during the search`);
      // An answer with no records and no later start means that compaction has left nothing more.
      next = records.length === 0 && from === next ? end : from;
      for (let isFull = records.length > 0; isFull; ) {
        const [page, after] = this.#checked(next, () => this.#handle.rows(records, aborted, next, end));
        if (next === from && after <= from) throw this.#badRecords(from, 'none reaches that offset');
        [next, isFull] = [after, page[2]];
        yield new Tape(page[0], page[1]);
      }
    }
  }

  /** Reads on until the producer's next marker. Records must come in the order of their offsets. */
  async resolveStatus(record: LogRecord): Promise<void> {
    if (record.status !== 'open') return;
    const outcome = (): Status | null => this.#handle.outcome(record.producerId, record.offset);
    this.#followed = later(this.#followed, record.offset);
    while (outcome() === null && this.#followed < this.endOffset) {
      const { records, from } = await this.#fetch(this.#followed, this.endOffset, false);
      const next = this.#checked(from, () => this.#handle.follow(records, from));
      this.#followed = next > this.#followed ? next : this.endOffset;
    }
    record.status = outcome() ?? 'open';
    if (record.status === 'aborted') record.hidden.read_committed = 'aborted';
  }

  #checked<T>(offset: bigint, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!Array.isArray(error)) throw error;
      throw this.#badRecords(offset, error[1]);
    }
  }

  #badRecords(offset: bigint, why: string): AdminError {
    return new AdminError(
      'BAD_RESPONSE',
      `the batches of ${partitionName(this)} from offset ${offset} are bad: ${why}`,
    );
  }

  /** Each request has the client's timeout to itself, since a search may take hours. */
  #ask<T>(request: (operation: Operation, leader: Broker) => Promise<T>): Promise<T> {
    return Operation.run(this.#client, (operation) =>
      operation.retry(async () => {
        const leader = this.#leader ?? (await findReplica(operation, this));
        this.#leader = undefined;
        const answer = await request(operation, leader);
        this.#leader = leader;
        return answer;
      }),
    );
  }

  /** The first offset whose record is at least so late. */
  #offsetAt(timestamp: number): Promise<bigint> {
    return this.#ask(async (operation, leader) => {
      const partitions = [{ partitionIndex: this.partition, timestamp }];
      const { topics } = await operation.send(leader, 'ListOffsets', {
        replicaId: -1,
        topics: [{ name: this.topic, partitions }],
      });
      const { errorCode, offset } = answered(topics.at(0)?.partitions.at(0), leader, partitionName(this));
      checkCode(errorCode, `${leader.label} did not look up a time in ${partitionName(this)}`);
      return offset < 0n ? this.endOffset : offset;
    });
  }

  #fetch(fetchOffset: bigint, end: bigint, isReadCommitted: boolean): Promise<Fetched> {
    const { topic, partition } = this;
    const name = partitionName(this);
    return this.#ask(async (operation, leader) => {
      const { errorCode, responses, throttleTimeMs } = await operation.send(leader, 'Fetch', {
        maxWaitMs: FETCH_WAIT_MS,
        minBytes: 1,
        isolationLevel: Number(isReadCommitted),
        topics: [{ topic, partitions: [{ partition, fetchOffset, partitionMaxBytes: FETCH_BYTES }] }],
      });
      checkCode(errorCode, `${leader.label} did not give the records of ${name}`);
      if (throttleTimeMs > 0) await operation.pause(throttleTimeMs);
      if (responses.length === 0 && throttleTimeMs > 0)
        throw unreachable(`a quota of ${leader.label} slows the search`);
      const answer = answered(responses.at(0)?.partitions.at(0), leader, name);
      if (answer.errorCode === OFFSET_OUT_OF_RANGE) {
        const [from] = await endOffsetsAt(operation, leader, [this], 'logStartOffset');
        if (from > fetchOffset) return { records: new Uint8Array(), aborted: new BigInt64Array(), from };
      }
      checkCode(
        answer.errorCode,
        `${leader.label} did not give the records of ${name} from offset ${fetchOffset}`,
      );
      const records = answer.records ?? new Uint8Array();
      // A new leader learns its high watermark from its followers.
      if (records.length === 0 && (isReadCommitted ? answer.lastStableOffset : answer.highWatermark) < end)
        throw unreachable(`${leader.label} has less of ${name} than the leader had when the search began`);
      const aborted = (answer.abortedTransactions ?? []).flatMap((it) => [it.producerId, it.firstOffset]);
      return { records, aborted: BigInt64Array.from(aborted), from: fetchOffset };
    });
  }
}

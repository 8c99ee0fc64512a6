// What a broker knows and does for the partitions that it holds. Answers follow the order asked.
import { type Batch, decodeBatches } from '../batches/index.js';
import { groupBy } from '../runtime/group-by.js';
import { AdminError, answered, checkCode } from './errors.js';
import { partitionName } from './lookup.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';
import type { AbortMarker, ProducerState, TopicPartition } from './types.js';

const LATEST_TIMESTAMP = -1;
const EARLIEST_TIMESTAMP = -2;
/** Who must ask to be told each end. Only the "debugging replica", -2, is told of unreplicated records. */
const ENDS = {
  logStartOffset: { replicaId: -1, isolationLevel: 0 },
  lastStableOffset: { replicaId: -1, isolationLevel: 1 },
  highWatermark: { replicaId: -1, isolationLevel: 0 },
  logEndOffset: { replicaId: -2, isolationLevel: 0 },
};
const FETCH_BYTES = 1 << 20;
const FETCH_WAIT_MS = 200;

/** An open transaction as a partition shows it, before any verdict. */
export interface Sighting extends TopicPartition, ProducerState {
  startOffset: bigint;
}

interface PartitionAnswer {
  partitionIndex: number;
  errorCode: number;
  errorMessage?: string | null;
}

export function byTopic(partitions: TopicPartition[]): { name: string; partitionIndexes: number[] }[] {
  const topics = groupBy(partitions, ({ topic }) => topic);
  return Array.from(topics, ([name, all]) => ({ name, partitionIndexes: all.map((it) => it.partition) }));
}

/** Picks out each partition's answer, and fails if any is an error. */
function inOrder<Answer extends PartitionAnswer>(
  broker: Broker,
  asked: TopicPartition[],
  topics: { name: string; partitions: Answer[] }[],
  action: string,
): Answer[] {
  const answers = new Map<string, Answer>();
  for (const { name, partitions } of topics) {
    for (const answer of partitions) {
      answers.set(partitionName({ topic: name, partition: answer.partitionIndex }), answer);
    }
  }
  return asked.map(partitionName).map((name) => {
    const answer = answered(answers.get(name), broker, name);
    checkCode(answer.errorCode, `${broker.label} did not ${action} ${name}`, answer.errorMessage);
    return answer;
  });
}

export async function producersAt(
  operation: Operation,
  broker: Broker,
  partitions: TopicPartition[],
): Promise<ProducerState[][]> {
  const { topics } = await operation.send(broker, 'DescribeProducers', { topics: byTopic(partitions) });
  return inOrder(broker, partitions, topics, 'describe the producers of').map(({ activeProducers }) =>
    activeProducers
      .map((producer) => ({
        producerId: producer.producerId,
        producerEpoch: producer.producerEpoch,
        coordinatorEpoch: producer.coordinatorEpoch,
        lastSequence: producer.lastSequence,
        lastTimestamp: producer.lastTimestamp,
        startOffset: producer.currentTxnStartOffset < 0n ? null : producer.currentTxnStartOffset,
      }))
      .sort((a, b) => Number(a.producerId - b.producerId)),
  );
}

/** The transactions open on each of `partitions`, earliest first. */
export async function openAt(
  operation: Operation,
  broker: Broker,
  partitions: TopicPartition[],
): Promise<Sighting[][]> {
  const producers = await producersAt(operation, broker, partitions);
  return partitions.map(({ topic, partition }, index) =>
    producers[index]
      .flatMap(({ startOffset, ...producer }) =>
        startOffset === null ? [] : [{ topic, partition, ...producer, startOffset }],
      )
      .sort((a, b) => Number(a.startOffset - b.startOffset)),
  );
}

export function hasWrittenSince(earlier: Sighting, later: Sighting): boolean {
  return later.lastSequence !== earlier.lastSequence || later.producerEpoch !== earlier.producerEpoch;
}

/** Any replica gives its log end offset. Only a leader gives the others. */
export async function endOffsetsAt(
  operation: Operation,
  broker: Broker,
  partitions: TopicPartition[],
  end: keyof typeof ENDS,
): Promise<bigint[]> {
  const timestamp = end === 'logStartOffset' ? EARLIEST_TIMESTAMP : LATEST_TIMESTAMP;
  const { topics } = await operation.send(broker, 'ListOffsets', {
    ...ENDS[end],
    topics: byTopic(partitions).map(({ name, partitionIndexes }) => ({
      name,
      partitions: partitionIndexes.map((partitionIndex) => ({ partitionIndex, timestamp })),
    })),
  });
  return inOrder(broker, partitions, topics, 'give the end offset of').map(({ offset }) => offset);
}

/** One fetch of what has been replicated from `fetchOffset` on, whatever its transactions' outcomes. */
export async function recordsAt(
  operation: Operation,
  leader: Broker,
  place: TopicPartition,
  fetchOffset: bigint,
): Promise<Uint8Array> {
  const { topic, partition } = place;
  const { responses } = await operation.send(leader, 'Fetch', {
    maxWaitMs: FETCH_WAIT_MS,
    minBytes: 1,
    topics: [{ topic, partitions: [{ partition, fetchOffset, partitionMaxBytes: FETCH_BYTES }] }],
  });
  const topics = responses.map(({ topic, partitions }) => ({ name: topic, partitions }));
  const [{ records }] = inOrder(leader, [place], topics, 'give the records of');
  return records ?? new Uint8Array();
}

/** The same, decoded. */
export async function batchesAt(
  operation: Operation,
  leader: Broker,
  place: TopicPartition,
  fetchOffset: bigint,
): Promise<Batch[]> {
  const records = await recordsAt(operation, leader, place, fetchOffset);
  try {
    return decodeBatches(records).batches;
  } catch (error) {
    const message = `${leader.label} sent bad records of ${partitionName(place)}: ${(error as Error).message}`;
    throw new AdminError('BAD_RESPONSE', message);
  }
}

export async function writeAbortMarker(
  operation: Operation,
  leader: Broker,
  marker: AbortMarker,
): Promise<void> {
  const { producerId, producerEpoch, coordinatorEpoch } = marker;
  const { markers } = await operation.send(leader, 'WriteTxnMarkers', {
    markers: [
      { producerId, producerEpoch, coordinatorEpoch, transactionResult: false, topics: byTopic([marker]) },
    ],
  });
  inOrder(leader, [marker], markers[0]?.topics ?? [], 'write the abort marker to');
}

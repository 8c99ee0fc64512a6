// What a broker knows and does for the partitions that it holds. Answers follow the order asked.
import { answered, checkCode } from './errors.js';
import { partitionName } from './lookup.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';
import type { AbortMarker, ProducerState, TopicPartition } from './types.js';

const CONSUMER_REPLICA_ID = -1;
const LATEST_TIMESTAMP = -1;
const ISOLATION_LEVELS = { read_uncommitted: 0, read_committed: 1 };

interface PartitionAnswer {
  partitionIndex: number;
  errorCode: number;
  errorMessage?: string | null;
}

function byTopic(partitions: TopicPartition[]): { name: string; partitionIndexes: number[] }[] {
  const indexes = new Map(partitions.map(({ topic }): [string, number[]] => [topic, []]));
  for (const { topic, partition } of partitions) indexes.get(topic)?.push(partition);
  return Array.from(indexes, ([name, partitionIndexes]) => ({ name, partitionIndexes }));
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

/** Where a consumer stops: the last stable offset for `read_committed`, else the high watermark. */
export async function endOffsetsAt(
  operation: Operation,
  broker: Broker,
  partitions: TopicPartition[],
  isolation: keyof typeof ISOLATION_LEVELS,
): Promise<bigint[]> {
  const { topics } = await operation.send(broker, 'ListOffsets', {
    replicaId: CONSUMER_REPLICA_ID,
    isolationLevel: ISOLATION_LEVELS[isolation],
    topics: byTopic(partitions).map(({ name, partitionIndexes }) => ({
      name,
      partitions: partitionIndexes.map((partitionIndex) => ({ partitionIndex, timestamp: LATEST_TIMESTAMP })),
    })),
  });
  return inOrder(broker, partitions, topics, 'give the end offset of').map(({ offset }) => offset);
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

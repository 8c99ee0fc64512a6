import { judge, openAt } from './diagnosis.js';
import { AdminError } from './errors.js';
import { findReplica, partitionName } from './lookup.js';
import type { Operation } from './operation.js';
import { writeAbortMarker } from './partitions.js';
import type { AbortMarker, AbortResult, OpenTransaction, TopicPartition } from './types.js';

function markerFor({
  topic,
  partition,
  producerId,
  producerEpoch,
  coordinatorEpoch,
}: AbortMarker): AbortMarker {
  // A partition that has seen no marker from this producer reports -1, which no marker may carry.
  return { topic, partition, producerId, producerEpoch, coordinatorEpoch: Math.max(coordinatorEpoch, 0) };
}

export function abortByProducer(
  operation: Operation,
  target: AbortMarker,
  dryRun: boolean,
): Promise<AbortResult> {
  const marker = markerFor(target);
  return operation.retry(async () => {
    const leader = await findReplica(operation, marker);
    if (!dryRun) await writeAbortMarker(operation, leader, marker);
    return { ...marker, dryRun };
  });
}

export function abortByOffset(
  operation: Operation,
  place: TopicPartition,
  startOffset: bigint,
  dryRun: boolean,
): Promise<AbortResult> {
  let sent: AbortMarker | undefined;
  // Each attempt looks again: repeating a marker whose answer was lost could abort the producer's next transaction.
  return operation.retry(async () => {
    const leader = await findReplica(operation, place);
    const open = await openAt(operation, leader, [place]);
    const found = open.find((transaction) => transaction.startOffset === startOffset);
    if (!found && sent) return { ...sent, dryRun };
    if (!found) throw nothingOpenAt(place, startOffset, open);
    if (dryRun) {
      const [judged] = await judge(operation, leader, [found], []);
      if (!judged)
        throw nothingOpenAt(
          place,
          startOffset,
          open.filter((other) => other !== found),
        );
      return { ...markerFor(found), dryRun, verdict: judged.verdict };
    }
    sent = markerFor(found);
    await writeAbortMarker(operation, leader, sent);
    return { ...sent, dryRun };
  });
}

function nothingOpenAt(place: TopicPartition, startOffset: bigint, open: OpenTransaction[]): AdminError {
  const offsets = open.slice(0, 10).map((transaction) => transaction.startOffset);
  const others = offsets.length > 0 ? `open ones start at ${offsets.join(', ')}` : 'it has none open';
  const message = `no open transaction starts at offset ${startOffset} of ${partitionName(place)}; ${others}`;
  return new AdminError('NO_SUCH_TRANSACTION', message);
}

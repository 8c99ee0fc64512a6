// Where partitions start and end, from their leaders. One that fails does not cost the others.
import type { Ends } from '../../generated/groups.js';
import { later } from '../../runtime/offsets.js';
import { AdminError, asFailure, isRetriable } from '../errors.js';
import { batches } from '../gather.js';
import {
  brokerFor,
  fetchMetadata,
  type Metadata,
  type Placement,
  partitionName,
  placementsOf,
} from '../lookup.js';
import type { Broker } from '../network/address.js';
import type { Operation } from '../operation.js';
import { endOffsetsAt } from '../partitions.js';
import type { TopicPartition } from '../types.js';

/** A leader that stays away must not hold up the answer for the other partitions. */
export const PATIENCE_MS = 5000;
/** Asked in this order, the last three cannot differ merely because records arrive meanwhile. */
const ASKED = ['logStartOffset', 'logEndOffset', 'highWatermark', 'lastStableOffset'] as const;

export interface Located {
  place: TopicPartition;
  leader: Broker;
  ends: Ends;
  logEndOffset: bigint;
}

/** By partition name. */
export type Locations = Map<string, Located | AdminError>;

export async function locate(operation: Operation, places: TopicPartition[]): Promise<Locations> {
  const found: Locations = new Map();
  let pending = places;
  const attempt = async (brief: Operation): Promise<void> => {
    const metadata = await fetchMetadata(brief, [...new Set(pending.map(({ topic }) => topic))]);
    const placements = placed(metadata, pending, found);
    await Promise.all(batches(placements).map((batch) => ask(brief, metadata, batch, found)));
    // An election may take longer than anyone would wait here.
    const led = placements.filter(({ leaderId }) => leaderId >= 0);
    pending = led.filter((place) => isRetriable(found.get(partitionName(place))));
    if (pending.length > 0) throw found.get(partitionName(pending[0]));
  };
  if (places.length === 0) return found;
  const failure = await operation
    .within(PATIENCE_MS, (brief) => brief.retry(() => attempt(brief)))
    .catch(asFailure);
  for (const name of places.map(partitionName)) if (failure && !found.has(name)) found.set(name, failure);
  return found;
}

/** Notes in `found` those that the cluster does not show. */
function placed(metadata: Metadata, places: TopicPartition[], found: Locations): Placement[] {
  const shown = new Map<string, Placement>();
  const refusals = new Map<string, AdminError>();
  for (const topic of new Set(places.map((place) => place.topic))) {
    try {
      for (const placement of placementsOf(metadata, topic)) shown.set(partitionName(placement), placement);
    } catch (error) {
      refusals.set(topic, asFailure(error));
    }
  }
  return places.flatMap((place) => {
    const name = partitionName(place);
    const placement = shown.get(name);
    if (placement) return placement;
    found.set(
      name,
      refusals.get(place.topic) ?? new AdminError('UNKNOWN_TOPIC_OR_PARTITION', `${name} does not exist`),
    );
    return [];
  });
}

async function ask(
  operation: Operation,
  metadata: Metadata,
  batch: Placement[],
  found: Locations,
): Promise<void> {
  try {
    const leader = brokerFor(metadata, batch[0]);
    const [start, end, high, stable] = await Promise.all(
      ASKED.map((it) => endOffsetsAt(operation, leader, batch, it)),
    );
    for (const [index, { topic, partition }] of batch.entries()) {
      const lastStableOffset = stable[index];
      // It was read first, and has since risen to the last stable offset at least.
      const highWatermark = later(high[index], lastStableOffset);
      const ends = { logStartOffset: start[index], lastStableOffset, highWatermark };
      const place = { topic, partition };
      found.set(partitionName(place), { place, leader, ends, logEndOffset: end[index] });
    }
  } catch (error) {
    for (const place of batch) found.set(partitionName(place), asFailure(error));
  }
}

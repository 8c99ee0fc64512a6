// Groups' recent past, from the end of their partition of __consumer_offsets. It only fetches.
import { decodeBatches } from '../../batches/decode.js';
import type { GroupFacts } from '../../generated/groups.js';
import { openFiles, Reader } from '../../log/files.js';
import { logModule } from '../../log/module.js';
import { CodecError, rethrow } from '../../runtime/errors.js';
import { later } from '../../runtime/offsets.js';
import { AdminError, answered } from '../errors.js';
import { type Metadata, partitionName, placementsOf } from '../lookup.js';
import { rules } from '../module.js';
import type { Operation } from '../operation.js';
import { recordsAt } from '../partitions.js';
import type { TopicPartition } from '../types.js';
import { type Located, PATIENCE_MS } from './ends.js';

export const OFFSETS_TOPIC = '__consumer_offsets';
const MOST_BYTES = 64 << 20;

export type Wanted = { group: string } | { producerId: bigint; transactionalId: string | null };

/** The partition that holds a group. Fails if the user may not see the topic. */
export function offsetsPartitionOf(metadata: Metadata, group: string): TopicPartition {
  const count = placementsOf(metadata, OFFSETS_TOPIC).length;
  const partition = rules.exports.coordinatorPartition(group, count);
  return { topic: OFFSETS_TOPIC, partition: answered(partition, { label: 'the cluster' }, OFFSETS_TOPIC) };
}

/** Where the last `count` offsets begin. */
export function tailStart({ ends }: Located, count: bigint): bigint {
  return later(ends.highWatermark - count, ends.logStartOffset);
}

/** The batches from `from` until `count` offsets later, or the high watermark. */
export function fetchStretch(
  operation: Operation,
  log: Located,
  from: bigint,
  count: bigint,
): Promise<Uint8Array> {
  return operation.within(PATIENCE_MS, async (brief) => {
    const parts: Uint8Array[] = [];
    let size = 0;
    for (let next = from; next < log.ends.highWatermark && next < from + count; ) {
      const records = await recordsAt(brief, log.leader, log.place, next);
      const { batches, bytesRead } = asBadResponse(log, () => decodeBatches(records));
      const last = batches.at(-1);
      size += bytesRead;
      if (!last || last.lastOffset < next) throw badRecords(log, `none came from offset ${next}`);
      if (size > MOST_BYTES)
        throw badRecords(log, `the last ${count} offsets take over ${MOST_BYTES >> 20} MiB`);
      parts.push(records.subarray(0, bytesRead));
      next = last.lastOffset + 1n;
    }
    return Buffer.concat(parts);
  });
}

/** What a stretch holds of the wanted groups. `metadata` names the topics that it has only ids for. */
export async function replay(
  log: Located,
  bytes: Uint8Array,
  wanted: Wanted,
  metadata: Metadata,
): Promise<GroupFacts[]> {
  if (bytes.length === 0) return [];
  const names = Object.fromEntries(
    metadata.topics.flatMap(({ topicId, name }) => (name ? [[topicId, name]] : [])),
  );
  const files = await openFiles([{ name: `${partitionName(log.place)}/fetched.log`, data: bytes }]);
  try {
    return await logModule.exports.replayGroups(new Reader(files, {}), wanted, names).catch(rethrow);
  } catch (error) {
    throw error instanceof CodecError ? badRecords(log, error.message) : error;
  }
}

function badRecords({ leader, place }: Located, problem: string): AdminError {
  return new AdminError(
    'BAD_RESPONSE',
    `cannot use the records of ${partitionName(place)} from ${leader.label}: ${problem}`,
  );
}

export function asBadResponse<T>(log: Located, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw error instanceof CodecError ? badRecords(log, error.message) : error;
  }
}

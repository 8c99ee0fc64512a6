// What a member would be given next in each partition. It only fetches.
import { type Batch, type BatchRecord, decodeBatches } from '../../batches/index.js';
import type { Next } from '../../generated/groups.js';
import { committedRecords } from '../../isolation.js';
import { groupBy } from '../../runtime/group-by.js';
import { later } from '../../runtime/offsets.js';
import { type AdminError, answered, asFailure, checkCode } from '../errors.js';
import { partitionName } from '../lookup.js';
import type { ResponseBody } from '../network/connection.js';
import type { Operation } from '../operation.js';
import { type Located, PATIENCE_MS } from './ends.js';
import { asBadResponse } from './history.js';

/** Most answers are in the first batch, so fetches start small. */
const FIRST_BYTES = 32 << 10;
const MOST_BYTES = 2 << 20;
const RESPONSE_BYTES = 16 << 20;
const MOST_KEPT_BYTES = 256 << 20;

type Fetched = ResponseBody<'Fetch'>['responses'][number]['partitions'][number];

/** One partition's search, from the group's position. */
export interface Search {
  at: Located;
  position: bigint;
  next: Next;
  /** Missing if there was no room left to keep it. */
  record?: BatchRecord;
  failure?: AdminError;
}

interface Cursor {
  search: Search;
  offset: bigint;
  limit: bigint;
  latestTimestamp: bigint;
  /** What all the searches may still keep of their records. */
  room: { bytes: number };
}

/** A group that is past the last stable offset reads uncommitted. */
const readsUncommitted = ({ at, position }: Search): boolean => position > at.ends.lastStableOffset;

/** Fills in each search that is still `unread`. One that fails stays so, with its failure. */
export async function findNext(operation: Operation, searches: Search[]): Promise<void> {
  const cursors: Cursor[] = [];
  const room = { bytes: MOST_KEPT_BYTES };
  for (const { record } of searches) if (record) room.bytes -= sizeOf(record);
  for (const search of searches.filter(({ next }) => next === 'unread')) {
    const { ends } = search.at;
    const limit = readsUncommitted(search) ? ends.highWatermark : ends.lastStableOffset;
    if (search.position >= limit) search.next = 'nothing';
    else if (search.position >= ends.logStartOffset)
      cursors.push({ search, offset: search.position, limit, latestTimestamp: -1n, room });
  }
  const fetches = groupBy(cursors, ({ search }) => `${search.at.leader.id} ${readsUncommitted(search)}`);
  await operation.within(PATIENCE_MS, (brief) =>
    Promise.all(Array.from(fetches.values(), (it) => follow(brief, it))),
  );
}

async function follow(operation: Operation, all: Cursor[]): Promise<void> {
  const [{ search: first }] = all;
  let cursors = all;
  try {
    for (let bytes = FIRST_BYTES; cursors.length > 0; bytes = Math.min(8 * bytes, MOST_BYTES)) {
      const { errorCode, responses } = await operation.send(first.at.leader, 'Fetch', {
        maxBytes: RESPONSE_BYTES,
        isolationLevel: readsUncommitted(first) ? 0 : 1,
        topics: cursors.map(({ search, offset }) => ({
          topic: search.at.place.topic,
          partitions: [
            { partition: search.at.place.partition, fetchOffset: offset, partitionMaxBytes: bytes },
          ],
        })),
      });
      checkCode(errorCode, `${first.at.leader.label} refused a fetch`);
      const answers = new Map<string, Fetched>();
      for (const { topic, partitions } of responses)
        for (const it of partitions) answers.set(partitionName({ topic, partition: it.partitionIndex }), it);
      cursors = cursors.filter((it) => goesOn(it, answers.get(partitionName(it.search.at.place))));
    }
  } catch (error) {
    for (const { search } of cursors) search.failure = asFailure(error);
  }
}

function goesOn(cursor: Cursor, answer: Fetched | undefined): boolean {
  const { search } = cursor;
  const { leader, place } = search.at;
  try {
    const fetched = answered(answer, leader, partitionName(place));
    checkCode(fetched.errorCode, `${leader.label} did not give the records of ${partitionName(place)}`);
    asBadResponse(search.at, () => advance(cursor, fetched));
  } catch (error) {
    search.failure = asFailure(error);
  }
  return search.next === 'unread' && !search.failure;
}

function advance(cursor: Cursor, fetched: Fetched): void {
  const { search } = cursor;
  const { records, nextOffset } = committedRecords(fetched, { fetchOffset: cursor.offset });
  const record = records.at(0);
  const { batches } = decodeBatches(fetched.records ?? new Uint8Array());
  const own = batches.find(({ lastOffset }) => record && record.offset <= lastOffset);
  // A producer may set any timestamp, but a record was not readable before earlier batches or its marker.
  const isMarker = (it: Batch) => own?.isTransactional && it.isControl && it.producerId === own.producerId;
  const marker = batches.find((it) => isMarker(it) && own && it.baseOffset > own.baseOffset);
  for (const it of batches) {
    const isBefore = !own || it.baseOffset <= own.baseOffset || it === marker;
    if (isBefore) cursor.latestTimestamp = later(cursor.latestTimestamp, it.maxTimestamp);
  }
  cursor.offset = record?.offset ?? nextOffset ?? cursor.offset;
  if (cursor.offset >= cursor.limit) search.next = 'nothing';
  else if (record && own) {
    const isMidBatch = own.baseOffset < search.position;
    search.next = { record: { offset: record.offset, readableAt: cursor.latestTimestamp, isMidBatch } };
    const size = sizeOf(record);
    if (size > cursor.room.bytes) return;
    cursor.room.bytes -= size;
    search.record = copyOf(record);
  }
}

/** A header costs memory even if it is empty. */
function sizeOf({ key, value, headers }: BatchRecord): number {
  const start = (key?.length ?? 0) + (value?.length ?? 0);
  return headers.reduce((sum, it) => sum + 256 + it.key.length + (it.value?.length ?? 0), start);
}

/** A decoded record is a view, which would keep its whole batch in memory. */
function copyOf({ offset, timestamp, key, value, headers }: BatchRecord): BatchRecord {
  const copy = (bytes: Uint8Array | null) => bytes && new Uint8Array(bytes);
  const copies = headers.map((header) => ({
    ...header,
    value: copy(header.value),
    ...(header.keyBytes && { keyBytes: new Uint8Array(header.keyBytes) }),
  }));
  return { offset, timestamp, key: copy(key), value: copy(value), headers: copies };
}

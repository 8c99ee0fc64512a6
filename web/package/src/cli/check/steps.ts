// Which exchanges are a pipeline's steps, and what each does in plain words.
import { decodeBatches } from '../../batches/index.js';
import { errorCodes } from '../../messages/tables.js';
import type { DecodedRequest, DecodedResponse } from '../../messages/types.js';
import { formatCount, plural, shortened } from '../../text/index.js';
import { quoted } from '../support/quoted.js';
import { READS } from './report.js';

export const STEP_APIS = [
  'InitProducerId',
  'SyncGroup',
  ...READS,
  'AddPartitionsToTxn',
  'Produce',
  'AddOffsetsToTxn',
  'TxnOffsetCommit',
  'EndTxn',
  'OffsetCommit',
];

const SHOWN_ITEMS = 3;
const SHOWN_CHARACTERS = 60;

type Data = Uint8Array | null;
/** Newer versions name a topic by its id. */
export type TopicNamer = (topic: { name?: string; topic?: string; topicId?: string }) => string;

let errorNames: Map<number, string> | undefined;

/** The name of the first error code at any depth of a response. */
export function errorIn(body: unknown): string | undefined {
  if (typeof body !== 'object' || body === null || body instanceof Uint8Array) return undefined;
  for (const [name, value] of Object.entries(body)) {
    errorNames ??= new Map(errorCodes().map(({ code, name }) => [code, name]));
    const error = /errorCode$/i.test(name) ? value !== 0 && errorNames.get(value) : errorIn(value);
    if (error) return error;
  }
  return undefined;
}

export function listed(items: string[]): string {
  const more = items.length - SHOWN_ITEMS;
  return items.slice(0, SHOWN_ITEMS).join(', ') + (more > 0 ? ` and ${formatCount(more)} more` : '');
}

export function recordText({ key, value }: { key: Data; value: Data }): string {
  const text = (data: Data): string => shortened(quoted(data), SHOWN_CHARACTERS);
  return key === null ? text(value) : `${text(key)}=${text(value)}`;
}

function recordsIn(bytes: Data) {
  try {
    return bytes
      ? decodeBatches(bytes).batches.flatMap((batch) => (batch.isControl ? [] : batch.records))
      : [];
  } catch {
    // The broker refuses such a batch, and its error goes into the story.
    return [];
  }
}

function offsetsText(
  topics: { name: string; partitions: { partitionIndex: number; committedOffset: bigint }[] }[],
  nameOf: TopicNamer,
): string {
  return listed(
    topics.flatMap((topic) =>
      topic.partitions
        .filter(({ committedOffset }) => committedOffset >= 0n)
        .map((it) => `offset ${it.committedOffset} of ${nameOf(topic)}-${it.partitionIndex}`),
    ),
  );
}

/** What a request asks for, if it is a step that changes something. */
export function writeAction({ api, body }: DecodedRequest, nameOf: TopicNamer): string | undefined {
  switch (api) {
    case 'InitProducerId':
      return body.transactionalId === null
        ? undefined
        : `claim the transactional id ${quoted(body.transactionalId)}`;
    case 'SyncGroup':
      return `join the group in generation ${body.generationId}`;
    case 'AddPartitionsToTxn':
      return `add ${listed(body.v3AndBelowTopics.map(({ name }) => name))} to its transaction`;
    case 'Produce': {
      const writes = body.topicData.map((topic) => {
        const records = topic.partitionData.flatMap(({ records }) => recordsIn(records));
        return `${listed(records.map(recordText))} to ${nameOf(topic)}`;
      });
      return `write ${writes.join(', and ')}${body.transactionalId === null ? '' : ' in its transaction'}`;
    }
    case 'AddOffsetsToTxn':
      return 'add the group to its transaction';
    case 'TxnOffsetCommit':
      return `put ${offsetsText(body.topics, nameOf)} in its transaction`;
    case 'EndTxn':
      return `${body.committed ? 'commit' : 'abort'} its transaction`;
    case 'OffsetCommit':
      return `commit ${offsetsText(body.topics, nameOf) || 'no offsets'}`;
    default:
      return undefined;
  }
}

/** What a response tells, if it is a step: the group's offsets, or records of the input. */
export function readAction(
  { api, body }: DecodedResponse,
  input: string,
  nameOf: TopicNamer,
): string | undefined {
  if (api === 'OffsetFetch') {
    const offsets = offsetsText([...body.topics, ...body.groups.flatMap(({ topics }) => topics)], nameOf);
    return offsets ? `learn that the group is at ${offsets}` : 'ask where the group is';
  }
  if (api !== 'Fetch') return undefined;
  const ranges = body.responses
    .filter((topic) => nameOf(topic) === input)
    .flatMap(({ partitions }) => partitions)
    .flatMap(({ partitionIndex, records: bytes }) => {
      const records = recordsIn(bytes);
      if (records.length === 0) return [];
      return `${plural(records.length, 'record')} from offset ${records[0].offset} of ${input}-${partitionIndex}`;
    });
  return ranges.length > 0 ? `read ${listed(ranges)}` : undefined;
}

// One round of questions about a group: to its coordinator, and then to its partitions' leaders.
import type { BatchRecord } from '../../batches/index.js';
import type { GroupFacts, History, PartitionFacts, Sample } from '../../generated/groups.js';
import { logModule } from '../../log/module.js';
import { AdminError, asFailure, asRefusal } from '../errors.js';
import { fetchMetadata, findCoordinator, partitionName, placementsOf } from '../lookup.js';
import type { Operation } from '../operation.js';
import type { TopicPartition } from '../types.js';
import { addBlockers, addPending, gapText } from './blockers.js';
import { describeGroup } from './describe.js';
import { type Located, locate } from './ends.js';
import { OFFSETS_TOPIC, offsetsPartitionOf } from './history.js';
import { findNext, type Search } from './next-record.js';
import { offsetsAt, pendingAt } from './offsets.js';
import { pastOf } from './past.js';

/** What `__consumer_offsets` showed, or why it showed nothing. */
interface Past {
  home: TopicPartition | AdminError;
  history: History | null;
  gap: string | null;
}

export interface Sampled {
  /** When the coordinator gave the offsets, by `performance.now()` and in milliseconds since 1970. */
  takenAt: number;
  now: bigint;
  facts: GroupFacts;
  partitions: PartitionFacts[];
  gaps: string[];
  historyGap: string | null;
}

/** Asks about one group again and again, and remembers what need not be asked twice. */
export class Sampler {
  readonly #group: string;
  readonly #firsts = new Map<string, Sample>();
  #searches = new Map<string, Search>();
  #past: Past | undefined;

  constructor(group: string) {
    this.#group = group;
  }

  /** The record that the latest sample found next in this partition. */
  nextRecord(place: TopicPartition): BatchRecord | undefined {
    return this.#searches.get(partitionName(place))?.record;
  }

  /** Reads the group's past only the first time, and if `rereadsPast`. */
  async take(operation: Operation, rereadsPast: boolean): Promise<Sampled> {
    const group = this.#group;
    const { described, offsets } = await operation.retry(async () => {
      const coordinator = await findCoordinator(operation, group, 'group');
      const described = await describeGroup(operation, coordinator, group).catch(asRefusal);
      return { described, offsets: await offsetsAt(operation, coordinator, group) };
    });
    const [takenAt, now] = [performance.now(), BigInt(Date.now())];
    const isRefused = described instanceof AdminError;
    const description = isRefused ? null : described;
    const known = [...offsets, ...(description?.members.flatMap(({ partitions }) => partitions) ?? [])];
    if (!this.#past || rereadsPast) this.#past = await readPast(operation, group, known);
    const { home, history, gap } = this.#past;
    const facts = { group, description, history };
    // The coordinator has the last word on what is committed.
    const others = logModule.exports.groupPlaces({
      ...facts,
      history: history && { ...history, commits: [] },
    });
    const places = distinct([...offsets, ...others]);
    const pending = await findPending(operation, group, places, history);

    const committed = new Map(offsets.map((it) => [partitionName(it), it.committedOffset]));
    const partitions = await this.#examine(operation, distinct([...places, ...pending]), committed);
    const held = new Set(pending.map(partitionName));
    this.#rememberFirsts(partitions, facts, held);
    const standing = partitions.filter((it) => held.has(partitionName(it.place)) && !hasMoved(it));
    await Promise.all([
      addBlockers(
        operation,
        partitions.filter((it) => this.#needsDiagnosis(it)),
      ),
      addPending(operation, group, home, history?.pending ?? [], standing),
    ]);
    const gaps = isRefused ? [`Its members are unknown. ${gapText(described)}`] : [];
    return { takenAt, now, facts, partitions, gaps, historyGap: gap };
  }

  async #examine(
    operation: Operation,
    places: TopicPartition[],
    committed: Map<string, bigint>,
  ): Promise<PartitionFacts[]> {
    const locations = await locate(operation, places);
    const searches = new Map<string, Search>();
    for (const [name, at] of locations) {
      if (!(at instanceof AdminError)) searches.set(name, this.#search(name, at, committed.get(name)));
    }
    await findNext(operation, [...searches.values()]);
    this.#searches = searches;
    return places.flatMap((place) => {
      const name = partitionName(place);
      const at = locations.get(name);
      const search = searches.get(name);
      const committedOffset = committed.get(name) ?? null;
      const failure = at instanceof AdminError ? at : search?.failure;
      // A Streams task has the same number in each of its topics, though some may have fewer partitions.
      if (committedOffset === null && failure?.code === 'UNKNOWN_TOPIC_OR_PARTITION') return [];
      return {
        place,
        committedOffset,
        ends: search?.at.ends ?? null,
        next: search?.next ?? 'unread',
        first: null,
        writtenAt: null,
        blocker: null,
        pending: null,
        unreplicated: null,
        checkpoint: null,
        gaps: failure ? [gapText(failure)] : [],
      };
    });
  }

  #search(name: string, at: Located, position = at.ends.logStartOffset): Search {
    const earlier = this.#searches.get(name);
    return earlier?.position === position && typeof earlier.next === 'object'
      ? { ...earlier, at }
      : { at, position, next: 'unread' };
  }

  #rememberFirsts(partitions: PartitionFacts[], { description }: GroupFacts, held: Set<string>): void {
    const holders = new Map<string, string>();
    for (const { memberId, partitions } of description?.members ?? [])
      for (const place of partitions) holders.set(partitionName(place), memberId);
    for (const facts of partitions) {
      const name = partitionName(facts.place);
      const { committedOffset, ends } = facts;
      const memberId = holders.get(name) ?? null;
      facts.first = this.#firsts.get(name) ?? { committedOffset, ends, memberId, isPending: held.has(name) };
      this.#firsts.set(name, facts.first);
    }
  }

  /** Whether a transaction or a slow follower may keep the group from the end of the leader's log. */
  #needsDiagnosis(facts: PartitionFacts): boolean {
    const search = this.#searches.get(partitionName(facts.place));
    if (!search) return false;
    const { ends, logEndOffset } = search.at;
    const isAtLimit = facts.next === 'nothing';
    const isHeld = ends.lastStableOffset < ends.highWatermark && search.position <= ends.lastStableOffset;
    return isHeld ? isAtLimit || !hasMoved(facts) : isAtLimit && ends.highWatermark < logEndOffset;
  }
}

const hasMoved = ({ first, committedOffset }: PartitionFacts): boolean =>
  (committedOffset ?? -1n) > (first?.committedOffset ?? -1n);

function distinct(places: TopicPartition[]): TopicPartition[] {
  return [
    ...new Map(
      places.map(({ topic, partition }) => [partitionName({ topic, partition }), { topic, partition }]),
    ).values(),
  ];
}

async function readPast(operation: Operation, group: string, places: TopicPartition[]): Promise<Past> {
  let home: Past['home'] | undefined;
  try {
    const topics = [...new Set([OFFSETS_TOPIC, ...places.map(({ topic }) => topic)])];
    const metadata = await operation.retry(() => fetchMetadata(operation, topics));
    home = offsetsPartitionOf(metadata, group);
    return { home, history: await pastOf(operation, group, home, metadata), gap: null };
  } catch (error) {
    const failure = asFailure(error);
    const remedy =
      failure.code === 'TOPIC_AUTHORIZATION_FAILED'
        ? ' An ACL that allows Read on that topic would show it.'
        : '';
    return {
      home: home ?? failure,
      history: null,
      gap: `The group's past could not be read. ${gapText(failure)}${remedy}`,
    };
  }
}

/** A coordinator tells of a pending offset only if asked for that partition, or if it has an older one. */
function findPending(
  operation: Operation,
  group: string,
  places: TopicPartition[],
  history: History | null,
): Promise<TopicPartition[]> {
  return operation.retry(async () => {
    const asked = places.length > 0 || history ? places : await everyPartition(operation);
    return pendingAt(operation, await findCoordinator(operation, group, 'group'), group, asked);
  });
}

async function everyPartition(operation: Operation): Promise<TopicPartition[]> {
  const metadata = await fetchMetadata(operation, null);
  return placementsOf({ ...metadata, topics: metadata.topics.filter(({ errorCode }) => errorCode === 0) });
}

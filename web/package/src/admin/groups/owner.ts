// Gathers the groups that may show whose a transaction is.
import type { Blocker, GroupFacts, OwnerEvidence, TransactionOwner } from '../../generated/groups.js';
import { logModule } from '../../log/module.js';
import { AdminError, asFailure } from '../errors.js';
import { askPartitions } from '../gather.js';
import { fetchMetadata, findCoordinator, type Metadata } from '../lookup.js';
import type { Operation } from '../operation.js';
import { producersAt } from '../partitions.js';
import type { TopicPartition } from '../types.js';
import { describeGroup } from './describe.js';
import { type Located, locate, PATIENCE_MS } from './ends.js';
import {
  fetchStretch,
  OFFSETS_TOPIC,
  offsetsPartitionOf,
  replay,
  tailStart,
  type Wanted,
} from './history.js';

/** An owner may have been evicted long ago, so this looks further back than for a group's pace. */
const SEARCHED_OFFSETS = 200_000n;

/** Null if nothing that this user may see shows it. */
export async function ownerOf(operation: Operation, blocker: Blocker): Promise<TransactionOwner | null> {
  const { producerId, transactionalId, startedAt } = blocker;
  if (producerId === null) return null;
  const application =
    transactionalId === null ? undefined : logModule.exports.streamsApplication(transactionalId);
  const conclude = async (found: GroupFacts[]): Promise<TransactionOwner | null> => {
    const groups = await Promise.all(found.map((facts) => described(operation, facts)));
    const evidence: OwnerEvidence = { producerId, transactionalId, startedAt, groups };
    return logModule.exports.findOwner(evidence);
  };
  const present = application && (await conclude([{ group: application, description: null, history: null }]));
  if (present) return present;
  const past = await inOffsetsLogs(operation, { producerId, transactionalId }, application).catch(asFailure);
  return past instanceof AdminError ? null : conclude(past);
}

async function described(operation: Operation, facts: GroupFacts): Promise<GroupFacts> {
  const describe = async (brief: Operation) =>
    describeGroup(brief, await findCoordinator(brief, facts.group, 'group'), facts.group);
  const description = await operation.within(PATIENCE_MS, describe).catch(asFailure);
  return description instanceof AdminError ? facts : { ...facts, description };
}

async function inOffsetsLogs(
  operation: Operation,
  wanted: Wanted & { producerId: bigint },
  application: string | undefined,
): Promise<GroupFacts[]> {
  const metadata = await fetchMetadata(operation, [OFFSETS_TOPIC]);
  const { results: places } = await operation.within(PATIENCE_MS, (brief) =>
    askPartitions<TopicPartition>(brief, { topic: OFFSETS_TOPIC }, async (leader, partitions) => {
      const producers = await producersAt(brief, leader, partitions);
      return partitions.filter((_, index) =>
        producers[index].some((it) => it.producerId === wanted.producerId),
      );
    }),
  );
  const home = application === undefined ? undefined : offsetsPartitionOf(metadata, application);
  if (home && !places.some(({ partition }) => partition === home.partition)) places.push(home);
  const logs = [...(await locate(operation, places)).values()].filter(
    (it): it is Located => !(it instanceof AdminError),
  );
  return (await Promise.all(logs.map((log) => inLog(operation, log, wanted, metadata)))).flat();
}

async function inLog(
  operation: Operation,
  log: Located,
  wanted: Wanted,
  metadata: Metadata,
): Promise<GroupFacts[]> {
  const bytes = await fetchStretch(operation, log, tailStart(log, SEARCHED_OFFSETS), SEARCHED_OFFSETS);
  // Newer groups' assignments hold topic ids, and only the commits say which topics to look up.
  const commits = (await replay(log, bytes, wanted, metadata)).flatMap(
    ({ history }) => history?.producers ?? [],
  );
  const topics = [...new Set(commits.map(({ place }) => place.topic))];
  return replay(log, bytes, wanted, await fetchMetadata(operation, topics));
}

// Samples a group until the judge has seen enough, or time is up.
import { setTimeout as sleep } from 'node:timers/promises';
import type { BatchRecord } from '../../batches/index.js';
import type { GroupEvidence, GroupJudgement, GroupReport, TransactionOwner } from '../../generated/groups.js';
import { logModule } from '../../log/module.js';
import { AdminError } from '../errors.js';
import { partitionName } from '../lookup.js';
import { type Client, Operation } from '../operation.js';
import type { TopicPartition } from '../types.js';
import { listGroups } from './describe.js';
import { Sampler } from './sample.js';

const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 1000;
/** For how many transactions an owner is sought. */
const OWNERS = 10;

export interface WatchOptions {
  /** The longest to watch. With 0 it takes one sample. */
  watchMs: number;
  /** The flags that aim a suggested command at this cluster. */
  flags: string;
  /** Called if one sample is not enough. */
  onWatch(): void;
}

export interface Watched {
  report: GroupReport;
  /** The first record that the group has not committed in a partition. */
  nextRecord(place: TopicPartition): BatchRecord | undefined;
}

const judge = (evidence: GroupEvidence): GroupJudgement => logModule.exports.judgeGroup(evidence);

/** It only asks and fetches: it never joins the group or commits. Fails if there is no such group. */
export async function watchGroup(client: Client, group: string, options: WatchOptions): Promise<Watched> {
  const { watchMs, flags, onWatch } = options;
  const sampler = new Sampler(group);
  let startedAt: number | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    const isLast = startedAt === undefined ? watchMs === 0 : performance.now() - startedAt >= watchMs;
    const { takenAt, ...sample } = await Operation.run(client, (operation) =>
      sampler.take(operation, isLast),
    );
    startedAt ??= takenAt;
    const watchedMs = watchMs > 0 ? Math.round(takenAt - startedAt) : null;
    const partitions =
      watchMs > 0 ? sample.partitions : sample.partitions.map((it) => ({ ...it, first: null }));
    const evidence = { ...sample, partitions, origin: { cluster: { flags, watchedMs } } };
    const { report, watchOn } = judge(evidence);
    if (!watchOn || isLast) {
      const isComplete = partitions.length > 0 && report.partitions.every((it) => !it.transaction);
      if (!isComplete) await Operation.run(client, (operation) => complete(operation, evidence, report));
      return {
        report: isComplete ? report : judge(evidence).report,
        nextRecord: (place) => sampler.nextRecord(place),
      };
    }
    if (pauseMs === FIRST_PAUSE_MS) onWatch();
    await sleep(Math.max(1, Math.min(pauseMs, startedAt + watchMs - performance.now() + 1)));
  }
}

/** Adds what is worth asking only once, and only for the answer that is given. */
async function complete(operation: Operation, evidence: GroupEvidence, report: GroupReport): Promise<void> {
  const { facts, partitions, gaps } = evidence;
  if (partitions.length === 0 && !facts.description && gaps.length === 0) {
    const listed = await listGroups(operation);
    const isShare = listed.some((it) => it.groupId === facts.group && it.groupType.toLowerCase() === 'share');
    const names = listed.map(({ groupId }) => groupId);
    if (!isShare)
      throw new AdminError('GROUP_ID_NOT_FOUND', logModule.exports.unknownGroup(facts.group, names));
    facts.description = { groupType: 'share', state: '', members: [], hasAssignments: false };
  }
  const { ownerOf } = await import('./owner.js');
  const blocked = new Set(report.partitions.filter(({ transaction }) => transaction).map(partitionName));
  const owners = new Map<bigint | null, TransactionOwner | null>();
  for (const { place, pending, blocker } of partitions) {
    for (const it of blocked.has(partitionName(place)) ? [pending, blocker] : []) {
      if (!it) continue;
      if (!owners.has(it.producerId) && owners.size < OWNERS)
        owners.set(it.producerId, await ownerOf(operation, it));
      it.owner = owners.get(it.producerId) ?? null;
    }
  }
}

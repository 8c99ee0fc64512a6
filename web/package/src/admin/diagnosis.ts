// What holds partitions back: their leaders' answers, and the verdicts on what is open there.
import type { PartitionEvidence, PartitionVerdict } from '../generated/live.js';
import { later } from '../runtime/offsets.js';
import { AdminError, distinctFailures } from './errors.js';
import { askPartitions } from './gather.js';
import { Investigation, type Judged } from './investigation.js';
import { byPartition, type Placement, partitionName } from './lookup.js';
import { rules } from './module.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';
import { endOffsetsAt, openAt, type Sighting } from './partitions.js';
import { pendingGroups } from './pending-offsets.js';
import type { Diagnosis, HangingSearch, HangingTransactions, PartitionDiagnosis } from './types.js';

const DEFAULT_MAX_TRANSACTION_TIMEOUT_MS = 15 * 60_000;
const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 300;
/** How often a partition is started afresh because the transaction that held it has ended. */
const MAX_RESTARTS = 2;

export async function findHanging(operation: Operation, search: HangingSearch): Promise<HangingTransactions> {
  const quietMs = search.maxTransactionTimeoutMs ?? DEFAULT_MAX_TRANSACTION_TIMEOUT_MS;
  const investigation = new Investigation(operation);
  const { results, failures } = await askPartitions(operation, search, async (broker, partitions) => {
    const open = (await openAt(operation, broker, partitions)).flat();
    const quiet = open.filter(({ lastTimestamp }) => Date.now() - Number(lastTimestamp) > quietMs);
    const judged = await investigation.judge(quiet, search.brokerId === undefined ? undefined : broker);
    return judged.filter((it) => it !== null);
  });
  // Scripts abort whatever is listed, so what is not proven is named among the failures instead.
  const unproven = results.flatMap(({ open, failure }) => {
    if (!failure) return [];
    const subject = `the transaction at offset ${open.startOffset} of ${partitionName(open)}`;
    return new AdminError(
      failure.code,
      `${subject} is ${open.verdict}. ${failure.message}`,
      failure.retriable,
    );
  });
  const hanging = results.map(({ open }) => open).filter(({ verdict }) => verdict === 'hanging');
  return { transactions: hanging.sort(byPartition), failures: [...failures, ...unproven] };
}

/** A leader's latest answers about one partition. */
interface Reading {
  place: Placement;
  evidence: PartitionEvidence;
  open: Sighting[];
  /** When the last stable offset was first seen where it is. */
  since: number;
}

interface Examined {
  reading: Reading;
  judged: Judged[];
}

export async function diagnose(
  operation: Operation,
  scope: { topic: string; partition?: number },
): Promise<Diagnosis> {
  const investigation = new Investigation(operation);
  const { results, failures } = await askPartitions(operation, scope, (leader, partitions) =>
    examine(operation, investigation, leader, partitions, MAX_RESTARTS),
  );
  const doubts = results.flatMap(({ judged }) => judged.flatMap(({ failure }) => failure ?? []));
  return {
    partitions: results.map(toDiagnosis).sort(byPartition),
    failures: distinctFailures([...failures, ...doubts]),
  };
}

async function examine(
  operation: Operation,
  investigation: Investigation,
  leader: Broker,
  partitions: Placement[],
  restarts: number,
): Promise<Examined[]> {
  const examined = await Promise.all(
    (await watch(operation, leader, partitions)).map(async (reading) => {
      const groups = await pendingGroups(operation, leader, reading.open);
      const judged = await investigation.judge(reading.open);
      for (const it of judged) if (it && groups) it.open.groups = groups.get(it.open.producerId);
      return { reading, judged: judged.filter((it) => it !== null), isStale: judged[0] === null };
    }),
  );
  const stale = examined.filter(({ isStale }) => isStale).map(({ reading }) => reading.place);
  if (stale.length === 0 || restarts === 0 || operation.isOver) return examined;
  const fresh = await examine(operation, investigation, leader, stale, restarts - 1);
  return [...examined.filter(({ isStale }) => !isStale), ...fresh];
}

/** Reads the partitions until each one's last stable offset is explained, or has stood still too long. */
async function watch(operation: Operation, leader: Broker, partitions: Placement[]): Promise<Reading[]> {
  const latest = new Map<Placement, Reading>();
  let pending = partitions;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    const logEnd = await endOffsetsAt(operation, leader, pending, 'logEndOffset');
    const high = await endOffsetsAt(operation, leader, pending, 'highWatermark');
    const askedAt = performance.now();
    const stable = await endOffsetsAt(operation, leader, pending, 'lastStableOffset');
    const open = await openAt(operation, leader, pending);
    pending = pending.filter((place, index) => {
      const earlier = latest.get(place);
      const stands = earlier?.evidence.lastStableOffset === stable[index];
      const since = stands ? earlier.since : performance.now();
      const evidence = {
        logEndOffset: logEnd[index],
        highWatermark: high[index],
        lastStableOffset: stable[index],
        firstOpenOffset: open[index].at(0)?.startOffset ?? null,
        readings: (earlier?.evidence.readings ?? 0) + 1,
        standingMs: stands ? Math.floor(askedAt - since) : 0,
        hasMoved: earlier !== undefined && (earlier.evidence.hasMoved || !stands),
      };
      latest.set(place, { place, evidence, open: open[index], since });
      return judgePartition(evidence).askAgain;
    });
    if (pending.length === 0) return [...latest.values()];
    await operation.pause(pauseMs);
  }
}

function judgePartition(evidence: PartitionEvidence): PartitionVerdict {
  return rules.exports.judgePartition(evidence) as PartitionVerdict;
}

function toDiagnosis({ reading: { place, evidence }, judged }: Examined): PartitionDiagnosis {
  const openTransactions = judged.map(({ open }) => open);
  const firstOpenOffset = openTransactions.at(0)?.startOffset ?? null;
  const own = judgePartition({ ...evidence, firstOpenOffset });
  const { verdict, certain, doubts, explanation } = own.verdict
    ? { ...own, verdict: own.verdict, certain: true, doubts: [] }
    : openTransactions[0];
  const { lastStableOffset, highWatermark } = evidence;
  return {
    topic: place.topic,
    partition: place.partition,
    leader: place.leaderId,
    lastStableOffset,
    // It was read first, and has since risen to the last stable offset at least.
    highWatermark: later(highWatermark, lastStableOffset),
    verdict,
    certain,
    doubts,
    explanation,
    replicas: place.replicas,
    inSyncReplicas: place.inSyncReplicas,
    openTransactions,
  };
}

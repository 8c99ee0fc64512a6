// One round of questions about open transactions: to every coordinator, and then to their leaders.
import type { LiveGapKind, TransactionEvidence, TransactionVerdict } from '../generated/live.js';
import { groupBy } from '../runtime/group-by.js';
import { describeAt, listAt } from './coordinators.js';
import { AdminError, asFailure } from './errors.js';
import { batches } from './gather.js';
import { brokerFor, byPartition, type Metadata, partitionName, placementsOf } from './lookup.js';
import { rules } from './module.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';
import { endOffsetsAt, hasWrittenSince, openAt, type Sighting } from './partitions.js';
import { checkEveryIdShown } from './probes.js';
import { Survey } from './survey.js';
import type { TopicPartition, TransactionDescription } from './types.js';

interface Gap {
  kind: LiveGapKind;
  error: AdminError;
}

/** What is known of one open transaction. */
export interface Facts extends Pick<TransactionEvidence, 'rounds' | 'quietRounds'> {
  sighting: Sighting;
  /** Where it was found, if that may be a follower. */
  replica?: Broker;
  transaction: TransactionDescription | null;
  gaps: Gap[];
}

export const NO_ROUNDS = { rounds: 0, quietRounds: 0 };

/** A transaction as a broker shows it now: null if it has ended. */
type Reading = Sighting | null | Gap;

export function verdictOf({ sighting, transaction, gaps, rounds, quietRounds }: Facts): TransactionVerdict {
  const evidence: TransactionEvidence = {
    ...sighting,
    owner: transaction && { ...transaction, includesPartition: includes(transaction, sighting) },
    gaps: gaps.map(({ kind, error }) => ({ kind, message: error.message })),
    rounds,
    quietRounds,
    now: BigInt(Date.now()),
  };
  return rules.exports.judgeTransaction(evidence) as TransactionVerdict;
}

function includes({ partitions }: TransactionDescription, place: TopicPartition): boolean {
  return partitions.some((other) => byPartition(other, place) === 0);
}

function toGap(thrown: unknown, ifRefused: LiveGapKind = 'refused'): Gap {
  const error = asFailure(thrown);
  if (error.code === 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED') return { kind: 'ids-hidden', error };
  return { kind: error.retriable ? 'unavailable' : ifRefused, error };
}

/** Gives the facts after one more round, or null for a transaction that has ended. */
export async function askCluster(
  operation: Operation,
  known: Facts[],
  patienceMs: number,
): Promise<(Facts | null)[]> {
  const producerIds = [...new Set(known.map(({ sighting }) => sighting.producerId))];
  const topics = known.map(({ sighting }) => sighting.topic);
  let survey: Survey<TransactionDescription>;
  try {
    const describeOwners = async (asking: Operation, broker: Broker): Promise<TransactionDescription[]> => {
      const ids = (await listAt(asking, broker, { producerIds })).map((it) => it.transactionalId);
      return ids.length > 0 ? describeAt(asking, broker, [...new Set(ids)]) : [];
    };
    survey = await Survey.take(operation, describeOwners, { topics, patienceMs });
  } catch (error) {
    return known.map((facts) => ({ ...facts, transaction: null, gaps: [toGap(error)], ...NO_ROUNDS }));
  }
  return operation.within(2 * patienceMs, async (asking) => {
    const asked = await withOwners(asking, survey, known);
    // One that ended just before its coordinator was asked looks hanging too, until it is read again.
    const suspects = asked.filter((facts) => !verdictOf({ ...facts, ...NO_ROUNDS }).certain);
    const readings = await readAgain(asking, survey.metadata, suspects);
    return asked.map((facts) => {
      const reading = readings.get(facts);
      return reading === undefined ? facts : reading && withReading(facts, reading);
    });
  });
}

async function withOwners(
  operation: Operation,
  survey: Survey<TransactionDescription>,
  known: Facts[],
): Promise<Facts[]> {
  const owners = groupBy(survey.results, ({ producerId }) => producerId);
  const isAnyMissing = known.some(({ sighting }) => !owners.has(sighting.producerId));
  const gapsIfMissing = isAnyMissing ? await gapsInAbsence(operation, survey) : [];
  return known.map((facts) => {
    // While a coordinator moves, two brokers may answer for one id.
    const claims = owners.get(facts.sighting.producerId) ?? [];
    const transaction = claims.find((it) => includes(it, facts.sighting)) ?? claims.at(0) ?? null;
    const gaps = transaction ? survey.gapsFor(transaction).map((error) => toGap(error)) : gapsIfMissing;
    return { ...facts, transaction, gaps };
  });
}

/** Why a producer that no broker listed could have a coordinator all the same. */
async function gapsInAbsence(operation: Operation, survey: Survey<unknown>): Promise<Gap[]> {
  const gaps = survey.gaps();
  if (gaps.length > 0) return gaps.map((error) => toGap(error));
  const brokers = [...survey.metadata.brokers.values()];
  return Promise.all(brokers.map((broker) => checkEveryIdShown(operation, broker))).then(
    () => [],
    (error) => [toGap(error, 'acls-unreadable')],
  );
}

function withReading(facts: Facts, reading: Sighting | Gap): Facts {
  const isGap = 'kind' in reading;
  const gaps = isGap ? [...facts.gaps, reading] : facts.gaps;
  const next = { ...facts, gaps, sighting: isGap ? facts.sighting : reading };
  if (gaps.some(({ kind }) => kind === 'unavailable')) return { ...next, ...NO_ROUNDS };
  const isQuiet = !isGap && !hasWrittenSince(facts.sighting, reading);
  return { ...next, rounds: facts.rounds + 1, quietRounds: isQuiet ? facts.quietRounds + 1 : 0 };
}

/** Reads the transactions at their current leaders: only there is a marker that was sent sure to show. */
async function readAgain(
  operation: Operation,
  metadata: Metadata,
  suspects: Facts[],
): Promise<Map<Facts, Reading>> {
  const shown = new Map<string, Sighting[] | Gap>();
  const wanted = new Set(suspects.map(({ sighting }) => partitionName(sighting)));
  const present = { ...metadata, topics: metadata.topics.filter(({ errorCode }) => errorCode === 0) };
  const placements = placementsOf(present).filter((it) => wanted.has(partitionName(it)));
  const reads = batches(placements).map(async (batch) => {
    try {
      const leader = brokerFor(metadata, batch[0]);
      const open = await openAt(operation, leader, batch);
      // A follower describes its producers too, but refuses this.
      await endOffsetsAt(operation, leader, batch, 'highWatermark');
      for (const [index, place] of batch.entries()) shown.set(partitionName(place), open[index]);
    } catch (error) {
      for (const place of batch) shown.set(partitionName(place), toGap(error));
    }
  });
  await Promise.all(reads);

  const read = async (facts: Facts): Promise<[Facts, Reading]> => {
    const name = partitionName(facts.sighting);
    const open =
      shown.get(name) ?? toGap(new AdminError('UNKNOWN_TOPIC_OR_PARTITION', `${name} is gone`, true));
    if (!Array.isArray(open)) return [facts, open];
    return [facts, sameIn(open, facts.sighting) ?? (await onFollower(operation, facts))];
  };
  return new Map(await Promise.all(suspects.map(read)));
}

function sameIn(open: Sighting[], { producerId, startOffset }: Sighting): Sighting | undefined {
  return open.find((it) => it.producerId === producerId && it.startOffset === startOffset);
}

async function onFollower(operation: Operation, { replica, sighting }: Facts): Promise<Gap | null> {
  try {
    if (!replica || !sameIn((await openAt(operation, replica, [sighting]))[0], sighting)) return null;
    return {
      kind: 'only-on-follower',
      error: new AdminError('NOT_PROVEN', `only ${replica.label} has it open`),
    };
  } catch (error) {
    return toGap(error);
  }
}

// What transaction coordinators know and do.
import { AdminError, answered, checkCode, isRetriable, unlessUnsupported } from './errors.js';
import { byPartition, findCoordinator } from './lookup.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';
import { TRANSACTIONAL_ID_NOT_FOUND } from './probes.js';
import { Survey } from './survey.js';
import type {
  ListFilters,
  TerminateResult,
  TransactionDescription,
  TransactionList,
  TransactionListing,
} from './types.js';

const INVALID_REGULAR_EXPRESSION = 128;
/** Long enough for a broker that has just started to take up its coordinators. */
const BLANK_PATIENCE_MS = 3000;
/** InitProducerId must name a timeout, though no transaction of ours will use it. */
const PLACEHOLDER_TIMEOUT_MS = 30_000;

export async function listTransactions(operation: Operation, filters: ListFilters): Promise<TransactionList> {
  const blankUntil = performance.now() + BLANK_PATIENCE_MS;
  let survey: Survey<TransactionListing> | undefined;
  try {
    await operation.retry(async () => {
      const next = await Survey.take(operation, (asking, broker) => listAt(asking, broker, filters), {
        earlier: survey,
      });
      // One that the deadline cut short says less than the one before.
      if (!survey || !operation.isOver) survey = next;
      if (survey.isBlank && performance.now() > blankUntil) return;
      for (const gap of survey.gaps().filter(isRetriable)) throw gap;
    });
  } catch (error) {
    if (!isRetriable(error) || !survey) throw error;
  }
  return toList(operation, survey as Survey<TransactionListing>);
}

function toList(operation: Operation, survey: Survey<TransactionListing>): TransactionList {
  const transactions = survey.results.sort(
    (a, b) => a.coordinator - b.coordinator || (a.transactionalId < b.transactionalId ? -1 : 1),
  );
  // Waiting mends neither a refusal nor a cluster that has no transactions, so these are no failures.
  const isFailure = (gap: AdminError): boolean => gap.retriable && !survey.isBlank;
  const gaps = survey.gaps();
  const failures = gaps.filter(isFailure).map((gap) => operation.gaveUp(gap));
  const doubts = gaps.filter((gap) => !isFailure(gap)).map(({ message }) => message);
  return { transactions, failures, ...(doubts.length > 0 && { doubts }) };
}

export async function listAt(
  operation: Operation,
  broker: Broker,
  filters: ListFilters,
): Promise<TransactionListing[]> {
  const pattern = filters.transactionalIdPattern || null;
  const duration = filters.durationFilterMs ?? -1;
  const response = await operation.send(broker, 'ListTransactions', (version) => {
    const tooOld = (filter: string, needed: string): AdminError =>
      new AdminError(
        'UNSUPPORTED_VERSION',
        `${broker.label} supports ListTransactions up to v${version}, and ${filter} needs ${needed}`,
      );
    if (pattern !== null && version < 2) throw tooOld('a transactional id pattern', 'v2 (Kafka 4.1)');
    if (duration >= 0 && version < 1) throw tooOld('a duration filter', 'v1 (Kafka 3.8)');
    return {
      stateFilters: [...(filters.states ?? [])],
      producerIdFilters: [...(filters.producerIds ?? [])],
      durationFilter: duration < 0 ? -1 : duration,
      transactionalIdPattern: pattern,
    };
  });
  const isBadPattern = response.errorCode === INVALID_REGULAR_EXPRESSION;
  const detail = isBadPattern ? `"${pattern}" is not an RE2/J expression` : null;
  checkCode(response.errorCode, `${broker.label} did not list its transactions`, detail);
  if (response.unknownStateFilters.length > 0) {
    const unknown = response.unknownStateFilters.join('", "');
    throw new AdminError('INVALID_VALUE', `${broker.label} knows no transaction state "${unknown}"`);
  }
  return response.transactionStates.map(({ transactionalId, producerId, transactionState }) => ({
    transactionalId,
    coordinator: broker.id,
    producerId,
    state: transactionState,
  }));
}

/** Describes ids at their coordinator, leaving out those that it does not know. */
export async function describeAt(
  operation: Operation,
  broker: Broker,
  transactionalIds: string[],
): Promise<TransactionDescription[]> {
  const { transactionStates } = await operation.send(broker, 'DescribeTransactions', { transactionalIds });
  const states = new Map(transactionStates.map((state) => [state.transactionalId, state]));
  return transactionalIds.flatMap((transactionalId) => {
    const found = answered(states.get(transactionalId), broker, `"${transactionalId}"`);
    if (found.errorCode === TRANSACTIONAL_ID_NOT_FOUND) return [];
    checkCode(found.errorCode, `${broker.label} did not describe "${transactionalId}"`);
    return {
      transactionalId,
      coordinator: broker.id,
      producerId: found.producerId,
      producerEpoch: found.producerEpoch,
      state: found.transactionState,
      timeoutMs: found.transactionTimeoutMs,
      startTimeMs: found.transactionStartTimeMs < 0n ? null : found.transactionStartTimeMs,
      partitions: found.topics
        .flatMap(({ topic, partitions }) => partitions.map((partition) => ({ topic, partition })))
        .sort(byPartition),
    };
  });
}

export function describeTransaction(
  operation: Operation,
  transactionalId: string,
): Promise<TransactionDescription> {
  return operation.retry(async () => {
    const coordinator = await findCoordinator(operation, transactionalId);
    const [description] = await describeAt(operation, coordinator, [transactionalId]);
    if (description) return description;
    const message = `its coordinator, ${coordinator.label}, knows no transactional id "${transactionalId}"`;
    throw new AdminError('TRANSACTIONAL_ID_NOT_FOUND', message);
  });
}

export async function forceTerminate(
  operation: Operation,
  transactionalId: string,
  dryRun: boolean,
): Promise<TerminateResult> {
  // InitProducerId alone would create a misspelt id and report success.
  const before = await describeTransaction(operation, transactionalId).catch(unlessUnsupported);
  if (!dryRun) {
    const transactionTimeoutMs = Math.min(
      before?.timeoutMs || Number.POSITIVE_INFINITY,
      PLACEHOLDER_TIMEOUT_MS,
    );
    // While it aborts, the coordinator answers CONCURRENT_TRANSACTIONS; success means that it is done.
    await operation.retry(async () => {
      const broker = await findCoordinator(operation, transactionalId);
      const { errorCode } = await operation.send(broker, 'InitProducerId', {
        transactionalId,
        transactionTimeoutMs,
      });
      checkCode(errorCode, `${broker.label} has not finished terminating "${transactionalId}"`);
    });
  }
  return { transactionalId, dryRun, before };
}

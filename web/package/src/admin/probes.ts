// What ListTransactions keeps quiet about. It gives no error for coordinator partitions that a broker
// has yet to take up, nor for ids that the user may not describe. DescribeTransactions does, even for
// an id that does not exist, so these probes describe made-up ids. They create nothing.

import { answered, brokerError, checkCode, unlessUnsupported } from './errors.js';
import { rules } from './module.js';
import type { Broker } from './network/address.js';
import type { Operation } from './operation.js';

export const TRANSACTIONAL_ID_NOT_FOUND = 105;
const NOT_COORDINATOR = 16;
const TRANSACTIONAL_ID_AUTHORIZATION_FAILED = 53;
const SECURITY_DISABLED = 54;

const ANY = 1;
const TRANSACTIONAL_ID_RESOURCE = 5;
const PREFIXED_PATTERN = 4;

/** The error code for each id. Fails if the user may not describe one of them. */
async function describeCodes(operation: Operation, broker: Broker, ids: string[]): Promise<number[]> {
  if (ids.length === 0) return [];
  const response = await operation.send(broker, 'DescribeTransactions', { transactionalIds: ids });
  const codes = new Map(response.transactionStates.map((state) => [state.transactionalId, state.errorCode]));
  return ids.map((id) => {
    const code = answered(codes.get(id), broker, `"${id}"`);
    if (code !== TRANSACTIONAL_ID_AUTHORIZATION_FAILED) return code;
    throw brokerError(code, 'brokers hide some transactional ids from this user, who lacks Describe on them');
  });
}

/** Which of these partitions of the transaction log the broker coordinates, and has loaded. */
export async function loadedAt(
  operation: Operation,
  broker: Broker,
  partitions: number[],
): Promise<number[]> {
  const codes = await describeCodes(operation, broker, partitions.map(rules.exports.probeId));
  return partitions.filter((_, index) => {
    const code = codes[index] === TRANSACTIONAL_ID_NOT_FOUND ? 0 : codes[index];
    if (code !== NOT_COORDINATOR) checkCode(code, `${broker.label} is not ready to coordinate transactions`);
    return code === 0;
  });
}

/**
 * Fails unless the broker lets this user describe every transactional id.
 *
 * One allowed id proves little: an ACL on a prefix can hide others. But ids that match the same ACLs
 * are treated alike, so one id for each ACL's pattern, and one that matches none, stand for all.
 */
export async function checkEveryIdShown(operation: Operation, broker: Broker): Promise<void> {
  const patterns = await aclPatterns(operation, broker);
  const names = new Set(patterns.map(({ name }) => name));
  const justPast = (prefix: string): string => {
    let code = '!'.charCodeAt(0);
    while (names.has(prefix + String.fromCharCode(code))) code++;
    return prefix + String.fromCharCode(code);
  };
  const ids = patterns.map(({ name, isPrefix }) => (isPrefix ? justPast(name) : name));
  await describeCodes(operation, broker, [...new Set([justPast(''), ...ids])]);
}

async function aclPatterns(
  operation: Operation,
  broker: Broker,
): Promise<{ name: string; isPrefix: boolean }[]> {
  try {
    const { errorCode, resources } = await operation.send(broker, 'DescribeAcls', {
      resourceTypeFilter: TRANSACTIONAL_ID_RESOURCE,
      resourceNameFilter: null,
      patternTypeFilter: ANY,
      principalFilter: null,
      hostFilter: null,
      operation: ANY,
      permissionType: ANY,
    });
    if (errorCode !== SECURITY_DISABLED) checkCode(errorCode, 'the brokers would not list their ACLs');
    return resources.map(({ resourceName, patternType }) => ({
      name: resourceName,
      isPrefix: patternType === PREFIXED_PATTERN,
    }));
  } catch (error) {
    // Kafka always offers this API. A broker that does not has no ACLs.
    return unlessUnsupported(error) ?? [];
  }
}

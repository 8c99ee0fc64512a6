import type { Delivery, DeliveryEvidence } from '../generated/groups.js';
import type { LogRecord } from '../log/index.js';
import { logModule } from '../log/module.js';

/** Null if the group has committed nothing there, and undefined if its offsets are not known. */
export type Committed = bigint | null | undefined;

export function deliveryOf(record: LogRecord, blockedAt: bigint | null, committed: Committed): Delivery {
  return logModule.exports.deliveryOf({
    offset: record.offset,
    status: record.status,
    isDeleted: record.hidden.read_committed === 'deleted',
    blockedAt,
    knowsOffsets: committed !== undefined,
    committedOffset: committed ?? null,
  } satisfies DeliveryEvidence);
}

/** What became of a record, as a sentence. */
export function statusText({ status, producerId, uncertain, hidden }: LogRecord): string {
  const transaction = `The transaction of producer ${producerId}`;
  const sentence = {
    plain: 'It was written outside any transaction.',
    committed: `${transaction} committed.`,
    aborted: `${transaction} aborted, so only read_uncommitted consumers get it.`,
    open: `${transaction} is still open.`,
    unknown: `${transaction} ended, but these files do not show how.`,
    marker: 'It is a marker.',
  }[status];
  const deleted =
    hidden.read_committed === 'deleted' ? ' It lies before the log start, so it is deleted.' : '';
  return sentence + deleted + (uncertain ? ' Damage or a missing segment could change that.' : '');
}

/** What it meant for the group, as a sentence. */
export function deliveryText(
  record: LogRecord,
  blockedAt: bigint | null,
  committed: Committed,
  group: string,
): string {
  const position =
    typeof committed === 'bigint'
      ? `its committed offset is ${committed}`
      : 'it has committed no offset here';
  const name = `Group "${group}"`;
  return {
    never:
      record.status === 'aborted'
        ? `${name} never gets it, if it reads with read_committed.`
        : `${name} never gets it: it was deleted, and ${position}.`,
    passed: `${name} has committed past it, and will not get it again: ${position}.`,
    blocked: `${name} cannot get it with read_committed until the transaction open at offset ${blockedAt} ends.`,
    ahead: `${name} has not committed past it: ${position}.`,
    unknown: `The offsets of group "${group}" are not known.`,
  }[deliveryOf(record, blockedAt, committed)];
}

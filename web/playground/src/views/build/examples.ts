import { describeMessage } from 'kafka-xray';
import { type Draft, type Kind, messageName } from './draft';
import { BLANK_MARKER, BLANK_RECORD } from './fields';

export interface Example {
  label: string;
  draft: Draft;
  compareWith?: number;
}

const CLIENT = { correlationId: 1, clientId: 'demo' };

function request(name: string, version: number, body: Draft['body']): Draft {
  return { kind: 'request', name, version, header: CLIENT, body };
}

export const OPENING = request('InitProducerId', 2, {
  transactionalId: 'payments-1',
  transactionTimeoutMs: 60_000,
});

export const EXAMPLES: Example[] = [
  { label: 'InitProducerId v1 and v2', draft: OPENING, compareWith: 1 },
  {
    label: 'ListTransactions v0 and v1',
    draft: request('ListTransactions', 1, { stateFilters: ['Ongoing'] }),
    compareWith: 0,
  },
  {
    label: 'ListTransactions v1 and v2',
    draft: request('ListTransactions', 2, { durationFilter: 60_000n }),
    compareWith: 1,
  },
  {
    label: 'A pattern that v1 cannot carry',
    draft: request('ListTransactions', 2, { transactionalIdPattern: 'payments-.*' }),
    compareWith: 1,
  },
];

/** A draft of defaults, at the latest version. */
export function blankDraft(kind: Kind, name: string): Draft {
  const message = messageName({ kind, name });
  if (!message) {
    const body = kind === 'marker' ? BLANK_MARKER : { batches: [{ records: [BLANK_RECORD] }] };
    return { kind, name: '', version: 0, header: {}, body };
  }
  const header = { request: CLIENT, response: { correlationId: 1 } }[kind as string] ?? {};
  return { kind, name, version: describeMessage(message).versions.max, header, body: {} };
}

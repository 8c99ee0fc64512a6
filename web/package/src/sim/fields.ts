// A frame or a batch as text, for a page that has no codec.

import type { SimEvent } from '../generated/sim.js';
import { type ApiName, type Batch, decodeBatches, decodeRequest, decodeResponse, toJson } from '../index.js';
import { shortened } from '../text/index.js';

const MAX_ITEMS = 100;
const MAX_RECORDS = 5;
const MAX_LINE = 200;

/** The decoded fields of what an event sends or stores, one on each line. */
export function fieldsOf(event: SimEvent): string | undefined {
  if (event.kind === 'append') return linesOf('batches', batchesOf(event.batch), '').join('\n');
  if (event.kind !== 'message') return undefined;
  const { api, apiVersion, direction, frame } = event;
  const { body } =
    direction === 'request'
      ? decodeRequest(frame)
      : decodeResponse(frame, { api: api as ApiName, apiVersion });
  return membersOf(body, '').join('\n');
}

function batchesOf(bytes: Uint8Array): Partial<Batch>[] {
  return decodeBatches(bytes, { eager: true }).batches.map((batch) => {
    const { baseOffset, lastOffset, producerId, producerEpoch, baseSequence, isTransactional, records } =
      batch;
    return { baseOffset, lastOffset, producerId, producerEpoch, baseSequence, isTransactional, records };
  });
}

function membersOf(object: object, indent: string): string[] {
  return Object.entries(object).flatMap(([name, value]) =>
    name === 'records' && value instanceof Uint8Array
      ? linesOf('batches', batchesOf(value), indent)
      : linesOf(name, value, indent),
  );
}

function linesOf(name: string, value: unknown, indent: string): string[] {
  const inner = `${indent}  `;
  if (!isStructure(value)) return [`${indent}${name}: ${shortened(toJson(value), MAX_LINE)}`];
  if (!Array.isArray(value)) return [`${indent}${name}`, ...membersOf(value, inner)];
  const most = name === 'records' || name === 'batches' ? MAX_RECORDS : MAX_ITEMS;
  const shown = value.slice(0, most).flatMap((item, index) => linesOf(`${name}[${index}]`, item, indent));
  return value.length > most ? [...shown, `${indent}and ${value.length - most} more`] : shown;
}

function isStructure(value: unknown): value is object {
  if (Array.isArray(value)) return value.some(isStructure);
  return typeof value === 'object' && value !== null && !(value instanceof Uint8Array);
}

import type { Summary } from 'kafka-xray/log';
import type { WorkerClient } from '../../lib/worker';
import type { Handlers } from './log.worker';

/** One partition, and the worker that holds it open. */
export interface Session {
  worker: WorkerClient<Handlers>;
  partition: number;
  summary: Summary;
}

export function partitionName({ topic, partition, directory, segments }: Summary): string {
  if (topic !== null && partition !== null) return `${topic}-${partition}`;
  return directory || (segments[0]?.file ?? '');
}

/** A whole number that is not negative, or nothing. */
export function parseOffset(text: string): bigint | undefined {
  const digits = text.replace(/[\s,_]/g, '');
  return /^\d+$/.test(digits) && BigInt(digits) < 2n ** 63n ? BigInt(digits) : undefined;
}

export function offsetError(text: string): string | undefined {
  return text.trim() !== '' && parseOffset(text) === undefined ? 'Enter a whole number' : undefined;
}

import type { Bound, Summary } from 'kafka-xray/log';
import { bounded, formatCount } from '../../lib/format';
import { useKept } from '../../lib/work';
import type { WorkerClient } from '../../lib/worker';
import type { Handlers } from './log.worker';

/** One partition, and the worker that holds it open. */
export interface Session {
  worker: WorkerClient<Handlers>;
  partition: number;
  summary: Summary;
  name: string;
  isExample: boolean;
}

/** A selection or filter that each partition keeps for itself. */
export function useKeptIn<Value>({ partition }: Session, name: string, initial: Value) {
  return useKept(`${name} ${partition}`, initial);
}

export function boundedCount(count: number, bound: Bound): string {
  return bounded(bound, formatCount(count));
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

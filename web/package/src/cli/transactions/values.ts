// Flags as typed values.
import { bigintFlag, integerFlag, UsageError } from '../support/command.js';
import type { FlagName, Flags } from './flags.js';

const MAX_INT32 = 2 ** 31 - 1;

type TextFlag = { [Name in FlagName]: Flags[Name] extends string | undefined ? Name : never }[FlagName];

export function required<T>(value: T | undefined, name: FlagName): T {
  if (value === undefined || value === '') throw new UsageError(`--${name} is required`);
  return value;
}

export function integer(flags: Flags, name: TextFlag, min = 0, max = MAX_INT32): number | undefined {
  const text = flags[name];
  return text === undefined ? undefined : integerFlag(name, text, min, max);
}

export function int64(flags: Flags, name: TextFlag): bigint | undefined {
  const text = flags[name];
  return text === undefined ? undefined : bigintFlag(name, text);
}

/** An empty entry is refused: an unset shell variable must not widen a filter to everything. */
export function list(flags: Flags, name: 'state' | 'producer-id'): string[] {
  const entries = (flags[name] ?? []).flatMap((text) => text.split(',')).map((entry) => entry.trim());
  if (entries.includes('')) throw new UsageError(`--${name} has an empty value`);
  return entries;
}

export function producerIds(flags: Flags): bigint[] {
  return list(flags, 'producer-id').map((text) => bigintFlag('producer-id', text));
}

export function topicPartition(flags: Flags): { topic: string; partition: number } {
  return {
    topic: required(flags.topic, 'topic'),
    partition: required(integer(flags, 'partition'), 'partition'),
  };
}

/** Kafka's tool spells this flag one way for describe and another for forceTerminateTransaction. */
export function transactionalId(flags: Flags): string {
  if (flags['transactional-id'] !== undefined && flags.transactionalId !== undefined) {
    throw new UsageError('give --transactional-id or --transactionalId, not both');
  }
  return required(flags['transactional-id'] ?? flags.transactionalId, 'transactional-id');
}

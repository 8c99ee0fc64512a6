import { SOURCE_FLAGS } from '../source/flags.js';
import type { FlagValues } from '../support/command.js';

export const FLAGS = {
  ...SOURCE_FLAGS,
  'bootstrap-server': { value: 'HOST:PORT', help: 'A broker, or several joined by commas (required)' },
  json: { help: 'Print one JSON object per line' },
  'transactional-id-pattern': { value: 'REGEX', help: 'An RE2/J expression that the whole id must match' },
  'duration-filter': { value: 'MS', help: 'Only ids whose latest transaction began longer ago than this' },
  state: {
    value: 'STATE',
    multiple: true,
    help: 'Only these states, such as Ongoing; repeat it or use commas',
  },
  'producer-id': { value: 'ID', multiple: true, help: 'The producer; for list, repeat it or use commas' },
  'transactional-id': { value: 'ID', help: 'The transactional id' },
  transactionalId: { value: 'ID', help: 'The same as --transactional-id' },
  topic: { value: 'TOPIC', help: 'The topic' },
  partition: { value: 'N', help: 'The partition' },
  'broker-id': { value: 'N', help: "Ask this broker's replicas instead of the leaders" },
  'max-transaction-timeout': {
    value: 'MINUTES',
    help: 'Skip transactions written to within this time (default: 15)',
  },
  'start-offset': { value: 'OFFSET', help: 'The first offset of the transaction to abort' },
  'producer-epoch': { value: 'N', help: "The marker's producer epoch, for brokers before 3.0" },
  'coordinator-epoch': { value: 'N', help: "The marker's coordinator epoch, for brokers before 3.0" },
  'if-hanging': { help: 'Abort only if the transaction is proven to hang, judging again just before' },
  'dry-run': { help: 'Say what would be done, and change nothing' },
  list: { help: 'The same as the subcommand list' },
} as const;

export type Flags = FlagValues<typeof FLAGS>;
export type FlagName = keyof typeof FLAGS;

export const COMMON_FLAGS: FlagName[] = ['bootstrap-server', 'command-config', 'timeout', 'json', 'list'];

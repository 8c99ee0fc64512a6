// The two subcommands that change the cluster.
import type { AbortResult, AbortTarget, TerminateResult } from '../../admin/index.js';
import { partitionName } from '../../admin/lookup.js';
import { UsageError } from '../support/command.js';
import { notice, printJson, printLine } from '../support/output.js';
import { escapeText } from '../support/terminal.js';
import type { Flags } from './flags.js';
import type { Subcommand } from './subcommand.js';
import * as values from './values.js';

const NOT_HANGING = 'A marker written behind its back could split a transaction that then commits.';
const ADVICE = {
  hanging: 'It is hanging: no coordinator will end it.',
  open: `It is not hanging: its coordinator knows it. ${NOT_HANGING} Use forceTerminateTransaction.`,
  ending: `It is not hanging: its coordinator is ending it. ${NOT_HANGING}`,
  unknown: 'It may not be hanging: a coordinator did not answer.',
};

/** Like Kafka's tool, a real run prints nothing to standard output. */
function report(flags: Flags, result: { dryRun: boolean }, text: string): [] {
  if (flags.json) printJson(result);
  else if (result.dryRun) printLine(escapeText(`Dry run: ${text}`));
  else notice(escapeText(text));
  return [];
}

function abortTarget(flags: Flags): AbortTarget {
  const place = values.topicPartition(flags);
  const startOffset = values.int64(flags, 'start-offset');
  const [producerId, ...others] = values.producerIds(flags);
  const producerEpoch = values.integer(flags, 'producer-epoch', 0, 2 ** 15 - 1);
  const coordinatorEpoch = values.integer(flags, 'coordinator-epoch', -1);
  if (startOffset !== undefined && (producerId ?? producerEpoch ?? coordinatorEpoch) === undefined) {
    return { ...place, startOffset };
  }
  if (startOffset !== undefined || producerId === undefined || others.length > 0) {
    throw new UsageError(
      'abort needs either --start-offset, or one --producer-id with --producer-epoch and --coordinator-epoch',
    );
  }
  return {
    ...place,
    producerId,
    producerEpoch: values.required(producerEpoch, 'producer-epoch'),
    coordinatorEpoch: values.required(coordinatorEpoch, 'coordinator-epoch'),
  };
}

function describeAbort(result: AbortResult): string {
  const { producerId, producerEpoch, coordinatorEpoch, verdict, dryRun } = result;
  const marker = `an abort marker for producer ${producerId} (epoch ${producerEpoch}, coordinator epoch ${coordinatorEpoch})`;
  const advice = verdict ? ` ${ADVICE[verdict]}` : '';
  return `${dryRun ? 'would write' : 'Wrote'} ${marker} to ${partitionName(result)}.${advice}`;
}

export const abort: Subcommand = {
  usage: [
    '--topic TOPIC --partition N --start-offset OFFSET [--dry-run]',
    '--topic TOPIC --partition N --producer-id ID --producer-epoch N --coordinator-epoch N [--dry-run]',
  ],
  summary: 'Clear a hanging transaction from one partition',
  flags: [
    'topic',
    'partition',
    'start-offset',
    'producer-id',
    'producer-epoch',
    'coordinator-epoch',
    'dry-run',
  ],
  async run(admin, flags) {
    const result = await admin.abortTransaction(abortTarget(flags), { dryRun: flags['dry-run'] });
    return report(flags, result, describeAbort(result));
  },
};

function describeTermination({ transactionalId, before, dryRun }: TerminateResult): string {
  const fenced = `${dryRun ? 'would fence' : 'Fenced'} the producer of "${transactionalId}"`;
  if (!before) return `${fenced}, ending any transaction it had open.`;
  if (before.state !== 'Ongoing')
    return `${fenced}. It was in the state ${before.state}, with nothing to abort.`;
  const partitions = before.partitions.map(partitionName).join(', ');
  return `${fenced} and ${dryRun ? 'abort' : 'aborted'} its transaction on ${partitions}.`;
}

export const forceTerminate: Subcommand = {
  usage: ['--transactionalId ID [--dry-run]'],
  summary: "Fence an id's producer and abort its open transaction",
  flags: ['transactionalId', 'transactional-id', 'dry-run'],
  async run(admin, flags) {
    const result = await admin.forceTerminateTransaction(values.transactionalId(flags), {
      dryRun: flags['dry-run'],
    });
    return report(flags, result, describeTermination(result));
  },
};

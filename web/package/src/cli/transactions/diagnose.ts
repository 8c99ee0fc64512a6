import type { OpenTransaction, PartitionDiagnosis } from '../../admin/index.js';
import { partitionName } from '../../admin/lookup.js';
import { escapeText } from '../../text/index.js';
import { printJson, printLine } from '../support/output.js';
import { printTable } from '../support/table.js';
import type { Flags } from './flags.js';
import type { Subcommand } from './subcommand.js';
import { suggestedCommand, withCommand } from './suggestion.js';
import * as values from './values.js';

/** The open transaction that lends the partition its verdict. None does if an ended one still holds it. */
function holderOf({ openTransactions, explanation }: PartitionDiagnosis): OpenTransaction | undefined {
  const first = openTransactions.at(0);
  return first?.explanation === explanation ? first : undefined;
}

function headline({ groups, producerId, startOffset }: OpenTransaction, isHolder: boolean): string {
  const transaction = `a transaction of producer ${producerId}`;
  if (!groups) {
    const who = isHolder ? 'read_committed consumers stop' : 'they will next stop';
    return `${who} at offset ${startOffset}, where ${transaction} begins.`;
  }
  const names = groups.map((group) => `"${group}"`).join(', ');
  const who =
    groups.length > 1
      ? `the groups ${names} cannot fetch their offsets`
      : `${groups.length === 1 ? `the group ${names}` : 'a group'} cannot fetch its offsets`;
  return `${who}: they are pending in ${transaction}, which begins at offset ${startOffset}.`;
}

function printParagraph(heading: string, lines: string[]): void {
  printLine('');
  printLine(escapeText(heading));
  for (const line of lines) printLine(`  ${escapeText(line)}`);
}

function printAdvice(partition: PartitionDiagnosis, flags: Flags): void {
  const { verdict, replicas, inSyncReplicas } = partition;
  const name = partitionName(partition);
  const holder = holderOf(partition);
  const replication = `Its replicas are on broker ${replicas.join(', ')}; the cluster lists ${inSyncReplicas.join(', ') || 'none'} as in sync.`;
  if (!holder && verdict !== 'clear') {
    printParagraph(`${name}: the last stable offset is held at ${partition.lastStableOffset}.`, [
      partition.explanation,
      replication,
    ]);
  }
  for (const open of partition.openTransactions) {
    // Later transactions that are under way are routine. The others may block next.
    if (open !== holder && (open.verdict === 'open' || open.verdict === 'ending')) continue;
    // A partition under its minimum of in-sync replicas refuses markers.
    const mayRefuseMarker = open.verdict === 'ending' && inSyncReplicas.length < replicas.length;
    printParagraph(`${name}: ${headline(open, open === holder)}`, [
      open.explanation,
      ...open.doubts,
      ...(mayRefuseMarker ? [replication] : []),
      ...(open.remedy ? [`${open.remedy.purpose}:`, `  ${suggestedCommand(open, flags)}`] : []),
    ]);
  }
}

export const diagnose: Subcommand = {
  usage: ['--topic TOPIC [--partition N]'],
  summary: 'Say what holds back read_committed consumers, and how to clear it',
  flags: ['topic', 'partition'],
  async run(admin, flags) {
    const topic = values.required(flags.topic, 'topic');
    const { partitions, failures } = await admin.diagnose({
      topic,
      partition: values.integer(flags, 'partition'),
    });
    if (flags.json) {
      for (const row of partitions) {
        printJson({ ...row, openTransactions: row.openTransactions.map((open) => withCommand(open, flags)) });
      }
      return failures;
    }
    printTable<PartitionDiagnosis>(
      {
        Topic: (row) => row.topic,
        Partition: (row) => row.partition,
        Leader: (row) => row.leader,
        LastStableOffset: (row) => row.lastStableOffset,
        HighWatermark: (row) => row.highWatermark,
        Verdict: (row) => row.verdict,
        ProducerId: (row) => holderOf(row)?.producerId ?? null,
        TransactionalId: (row) => holderOf(row)?.transaction?.transactionalId ?? null,
      },
      partitions,
    );
    for (const partition of partitions) printAdvice(partition, flags);
    return failures;
  },
};

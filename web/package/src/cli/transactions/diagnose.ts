import type { OpenTransaction, PartitionDiagnosis } from '../../admin/index.js';
import { partitionName } from '../../admin/lookup.js';
import { printLine } from '../support/output.js';
import { escapeText, shellQuote } from '../support/terminal.js';
import type { FlagName, Flags } from './flags.js';
import { printRows, type Subcommand } from './subcommand.js';
import * as values from './values.js';

/** A value that starts with a dash is joined to its flag, or it would read as a flag itself. */
function flagText(name: FlagName, value: string | number | bigint | undefined): string[] {
  if (value === undefined) return [];
  return [`--${name}${String(value).startsWith('-') ? '=' : ' '}${shellQuote(String(value))}`];
}

/** The command that clears a transaction; null if it is ending anyway, or too little is known. */
function clearingCommand(open: OpenTransaction, flags: Flags): string | null {
  const { verdict, topic, partition, startOffset, transaction } = open;
  if (verdict !== 'hanging' && verdict !== 'open') return null;
  const action =
    verdict === 'hanging'
      ? [
          'abort',
          flagText('topic', topic),
          flagText('partition', partition),
          flagText('start-offset', startOffset),
        ]
      : ['forceTerminateTransaction', flagText('transactionalId', transaction?.transactionalId)];
  const cluster = (['bootstrap-server', 'command-config'] as const).map((name) =>
    flagText(name, flags[name]),
  );
  return ['kafka-xray transactions', ...cluster, ...action].flat().join(' ');
}

function seconds(ms: number): string {
  return `${Math.max(0, Math.round(ms / 1000))} s`;
}

function explanation({ verdict, transaction }: OpenTransaction): string {
  if (verdict === 'unknown') return 'Whether it hangs is unknown: a broker that could tell did not answer.';
  if (!transaction) {
    return 'It is hanging: no coordinator reports this producer, so it will never time out. (Brokers hide the ids that you may not describe.)';
  }
  const { transactionalId, state, startTimeMs, timeoutMs } = transaction;
  const id = `"${transactionalId}" is ${state}`;
  if (verdict === 'hanging') return `It is hanging: ${id} without this partition, so it will never time out.`;
  if (verdict === 'ending') return `It is ending: ${id}, and its marker is on the way.`;
  const age = startTimeMs === null ? '' : `, ${seconds(Date.now() - Number(startTimeMs))} old`;
  return `It is merely open: ${id}${age}. It ends when its producer says so, or times out at ${seconds(timeoutMs)}.`;
}

function printAdvice({ openTransactions }: PartitionDiagnosis, flags: Flags): void {
  // Later open transactions are routine. Later hanging ones will block next.
  for (const open of openTransactions.filter(({ verdict }, index) => index === 0 || verdict === 'hanging')) {
    const role = open === openTransactions[0] ? 'read_committed consumers stop' : 'they will next stop';
    const command = clearingCommand(open, flags);
    printLine('');
    printLine(
      escapeText(
        `${partitionName(open)}: ${role} at offset ${open.startOffset}, where a transaction of producer ${open.producerId} begins.`,
      ),
    );
    printLine(`  ${escapeText(explanation(open))}`);
    if (command === null) continue;
    printLine(open.verdict === 'hanging' ? '  To clear it:' : '  To abort it now, and fence its producer:');
    printLine(`    ${command}`);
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
    const rows = partitions.map(({ openTransactions, ...partition }) => ({
      ...partition,
      verdict: openTransactions.at(0)?.verdict ?? 'clear',
      openTransactions: openTransactions.map((open) => ({ ...open, command: clearingCommand(open, flags) })),
    }));
    printRows(
      flags,
      {
        Topic: (row) => row.topic,
        Partition: (row) => row.partition,
        Leader: (row) => row.leader,
        LastStableOffset: (row) => row.lastStableOffset,
        HighWatermark: (row) => row.highWatermark,
        Verdict: (row) => row.verdict,
        ProducerId: (row) => row.openTransactions.at(0)?.producerId ?? null,
        TransactionalId: (row) => row.openTransactions.at(0)?.transaction?.transactionalId ?? null,
      },
      rows,
    );
    if (!flags.json) for (const partition of partitions) printAdvice(partition, flags);
    return failures;
  },
};

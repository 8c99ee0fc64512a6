import { type LogPartition, openLog, type RecordFilter, type Status } from '../../log/index.js';
import { STATUSES } from '../../log/tape.js';
import { filesUnder } from '../log/paths.js';
import {
  countsText,
  damageLines,
  hiddenText,
  recordText,
  summaryText,
  transactionText,
} from '../log/text.js';
import { bigintFlag, defineCommand, type FlagValues, integerFlag, UsageError } from '../support/command.js';
import { flush, notice, printJson, printLine, progress } from '../support/output.js';
import { escapeText } from '../support/terminal.js';

const FLAGS = {
  json: { help: 'Print one JSON object per line' },
  isolation: {
    value: 'LEVEL',
    choices: ['read_committed', 'read_uncommitted'],
    help: 'Only what a consumer at this level gets',
  },
  'from-offset': { value: 'N', help: 'The first offset' },
  'to-offset': { value: 'N', help: 'The last offset, inclusive' },
  'producer-id': { value: 'N', help: "Only this producer's" },
  status: { value: 'LIST', multiple: true, help: `Only these: ${STATUSES.join(', ')}` },
  text: { value: 'TEXT', help: 'Only records with this in the key, value or a header' },
  'high-watermark': { value: 'N', help: "The broker's high watermark (default: the log end)" },
  'log-start-offset': { value: 'N', help: "The broker's log start offset (default: the first segment's)" },
  topic: { value: 'NAME', help: "The topic, if the directory's name does not give it" },
  partition: { value: 'N', help: 'The partition number, likewise' },
  deep: { help: 'Decompress every batch to check it, not only the first 32 MiB' },
} as const;

type Flags = FlagValues<typeof FLAGS>;
type Action = (partitions: LogPartition[], filter: RecordFilter, json: boolean) => Promise<void>;

const onProgress = (done: number, total: number): void => progress('Reading', done, total);

const ACTIONS: Record<string, { run: Action; refuses: (keyof Flags)[] }> = {
  summary: { run: summarise, refuses: [] },
  records: {
    run: (all, filter, json) =>
      list(only(all).records({ ...filter, onProgress }), json ? undefined : recordText),
    refuses: [],
  },
  transactions: {
    run: (all, filter, json) => list(only(all).transactions(filter), json ? undefined : transactionText),
    refuses: ['isolation', 'text'],
  },
  hidden: {
    run: (all, { isolation = 'read_committed', ...range }, json) =>
      list(only(all).hidden(isolation, { ...range, onProgress }), json ? undefined : hiddenText),
    refuses: ['producer-id', 'status', 'text'],
  },
};

async function summarise(partitions: LogPartition[], filter: RecordFilter, json: boolean): Promise<void> {
  for (const [index, partition] of partitions.entries()) {
    const matching =
      Object.keys(filter).length > 0 ? await partition.count({ ...filter, onProgress }) : undefined;
    if (json) printJson({ ...partition.summary, matching });
    else {
      if (partitions.length > 1)
        printLine(`${index > 0 ? '\n' : ''}== ${escapeText(partition.summary.directory)} ==\n`);
      printLine(summaryText(partition.summary));
      if (matching) printLine(`\nRecords that pass the filters: ${countsText(matching)}`);
    }
    await flush();
  }
}

async function list<T>(items: AsyncIterable<T> | Iterable<T>, text?: (item: T) => string): Promise<void> {
  for await (const item of items) {
    if (!(text ? printLine(text(item)) : printJson(item))) await flush();
  }
}

function only(partitions: LogPartition[]): LogPartition {
  if (partitions.length === 1) return partitions[0];
  const names = partitions.slice(0, 5).map(({ summary }) => `\n${escapeText(summary.directory)}`);
  throw new UsageError(
    `these paths hold ${partitions.length} partitions; give one, such as:${names.join('')}`,
  );
}

function offsetFlag(
  flags: Flags,
  name: `${string}-${'offset' | 'watermark'}` & keyof Flags,
): bigint | undefined {
  const text = flags[name];
  if (text?.startsWith('-')) throw new UsageError(`--${name} must not be negative`);
  return text === undefined ? undefined : bigintFlag(name, text);
}

function statusFlag(text: string): Status {
  const status = STATUSES.find((known) => known === text);
  if (!status) throw new UsageError(`--status must be among ${STATUSES.join(', ')}, not "${text}"`);
  return status;
}

function filterOf(flags: Flags): RecordFilter {
  const producer = flags['producer-id'];
  const filter: RecordFilter = {
    isolation: flags.isolation,
    fromOffset: offsetFlag(flags, 'from-offset'),
    toOffset: offsetFlag(flags, 'to-offset'),
    producerId: producer === undefined ? undefined : bigintFlag('producer-id', producer),
    statuses: flags.status?.flatMap((names) => names.split(',')).map(statusFlag),
    text: flags.text,
  };
  return Object.fromEntries(Object.entries(filter).filter(([, value]) => value !== undefined));
}

async function open(paths: string[], flags: Flags): Promise<LogPartition[]> {
  const options = {
    highWatermark: offsetFlag(flags, 'high-watermark'),
    logStartOffset: offsetFlag(flags, 'log-start-offset'),
    topic: flags.topic,
    partition:
      flags.partition === undefined ? undefined : integerFlag('partition', flags.partition, 0, 2 ** 31 - 1),
    deep: flags.deep,
    onProgress,
  };
  if (paths.length === 0 && process.stdin.isTTY) throw new UsageError('give a partition directory or a file');
  const { partitions, ignored } = await openLog(await filesUnder(paths.length > 0 ? paths : ['-']), options);
  const notes = [...ignored, ...partitions.flatMap(({ summary }) => summary.notices)];
  for (const { file, message } of notes) notice(escapeText(`${file}: ${message}`));
  return partitions;
}

export const command = defineCommand({
  usage: Object.keys(ACTIONS).map((name) => `log ${name} PATH... [FLAGS]`),
  description: `Reads a partition directory, segments, or the text of kafka-dump-log.sh. It never writes to them.

  summary       Says who blocks read_committed consumers, and what each isolation level gets
  records       Lists records and what became of them
  transactions  Lists each transaction's producer, range and outcome
  hidden        Gives the reason for every offset that a consumer does not get (default: read_committed)

Add the __transaction_state directories to learn whether an open transaction is hanging.`,
  flags: FLAGS,
  async run(flags, [name, ...paths]) {
    if (!Object.hasOwn(ACTIONS, name)) {
      throw new UsageError(
        `log needs one of ${Object.keys(ACTIONS).join(', ')}${name ? `, not "${name}"` : ''}`,
      );
    }
    const refused = ACTIONS[name].refuses.find((flag) => flag in flags);
    if (refused) throw new UsageError(`log ${name} takes no --${refused}`);
    const filter = filterOf(flags);
    const all = await open(paths, flags);
    // Beside other partitions, the coordinator's log is evidence rather than a subject.
    const others = all.filter(({ summary }) => summary.internalTopic !== 'transactionState');
    const subjects = others.length > 0 ? others : all;
    await ACTIONS[name].run(subjects, filter, flags.json ?? false);
    const isShown = (partition: LogPartition) =>
      name === 'summary' && !flags.json && subjects.includes(partition);
    for (const { summary } of all.filter((partition) => !isShown(partition))) {
      for (const line of damageLines(summary)) notice(escapeText(line));
    }
    return all.some(({ summary }) => summary.damage.length > 0) ? 1 : 0;
  },
});

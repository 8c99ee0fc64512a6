import {
  type LogFile,
  type LogPartition,
  openLog,
  type RecordFilter,
  type Summary,
} from '../../log/index.js';
import { STATUSES } from '../../log/tape.js';
import { holdsSchemas } from '../../payload/registry.js';
import { escapeText } from '../../text/index.js';
import { offsetFlag, statusesFlag } from '../log/flags.js';
import { printDamage, printNotices, showReading } from '../log/notices.js';
import { bySeverity, hasProblem, namer, overviewText } from '../log/overview.js';
import { listRecords } from '../log/records.js';
import { countsText, hiddenText, summaryText, transactionText } from '../log/text.js';
import { filesUnder } from '../log/walk.js';
import { bigintFlag, defineCommand, type FlagValues, integerFlag, UsageError } from '../support/command.js';
import { flush, printJson, printLine } from '../support/output.js';
import { SCHEMA_FLAGS } from '../values/flags.js';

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
  topic: { value: 'NAME', help: 'The topic to choose among several, or that of a directory named otherwise' },
  partition: { value: 'N', help: 'The partition number, likewise' },
  'show-secrets': { help: 'Print the credentials in KRaft metadata' },
  deep: { help: 'Decompress every batch to check it, not only the first 32 MiB' },
  ...SCHEMA_FLAGS,
} as const;

type Flags = FlagValues<typeof FLAGS>;
type Action = (
  partitions: LogPartition[],
  filter: RecordFilter,
  json: boolean,
  given: { flags: Flags; files: LogFile[] },
) => Promise<void>;

const OF_RECORDS = ['show-secrets', ...Object.keys(SCHEMA_FLAGS)] as (keyof Flags)[];

const DETAILED_PARTITIONS = 3;

const ACTIONS: Record<string, { run: Action; refuses: (keyof Flags)[] }> = {
  summary: { run: summarise, refuses: OF_RECORDS },
  records: {
    run: (all, filter, _, { flags, files }) =>
      listRecords(only(without(all, holdsSchemas)), { ...filter, onProgress: showReading }, flags, files),
    refuses: [],
  },
  transactions: {
    run: (all, filter, json) => list(only(all).transactions(filter), json ? undefined : transactionText),
    refuses: ['isolation', 'text', ...OF_RECORDS],
  },
  hidden: {
    run: (all, { isolation = 'read_committed', ...range }, json) =>
      list(only(all).hidden(isolation, { ...range, onProgress: showReading }), json ? undefined : hiddenText),
    refuses: ['producer-id', 'status', 'text', ...OF_RECORDS],
  },
};

/** Those whose whole summary is printed. The rest are only in the overview. */
function detailed(partitions: LogPartition[], isFiltered: boolean): LogPartition[] {
  const sorted = [...partitions].sort((a, b) => bySeverity(a.summary, b.summary));
  if (isFiltered || sorted.length <= DETAILED_PARTITIONS) return sorted;
  return sorted.slice(0, 1).filter(({ summary }) => hasProblem(summary));
}

async function summarise(partitions: LogPartition[], filter: RecordFilter, json: boolean): Promise<void> {
  const isFiltered = Object.keys(filter).length > 0;
  const summaries = partitions.map(({ summary }) => summary);
  const hasOverview = !json && partitions.length > 1;
  const shown = json ? partitions : detailed(partitions, isFiltered);
  const name = namer(summaries);
  if (hasOverview) printLine(overviewText(summaries));
  if (shown.length < partitions.length)
    printLine("\nAdd --topic NAME --partition N for one partition's summary, or --json for all of them.");
  for (const partition of shown) {
    const matching = isFiltered ? await partition.count({ ...filter, onProgress: showReading }) : undefined;
    if (json) printJson({ ...partition.summary, matching });
    else {
      if (hasOverview) printLine(`\n== ${name(partition.summary)} ==\n`);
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

/** Beside other partitions, some are evidence rather than a subject. */
function without(all: LogPartition[], isEvidence: (summary: Summary) => boolean): LogPartition[] {
  const others = all.filter(({ summary }) => !isEvidence(summary));
  return others.length > 0 ? others : all;
}

function only(all: LogPartition[]): LogPartition {
  // Beside another partition, KRaft metadata is there to name topic ids.
  const others = all.filter(({ summary }) => summary.internalTopic !== 'clusterMetadata');
  const partitions = others.length === 1 ? others : all;
  if (partitions.length === 1) return partitions[0];
  const names = partitions.slice(0, 5).map(({ summary }) => `\n${escapeText(summary.directory)}`);
  throw new UsageError(
    `these paths hold ${partitions.length} partitions; give one, or choose it with --topic and --partition. Among them:${names.join('')}`,
  );
}

function filterOf(flags: Flags): RecordFilter {
  const producer = flags['producer-id'];
  const filter: RecordFilter = {
    isolation: flags.isolation,
    fromOffset: offsetFlag('from-offset', flags['from-offset']),
    toOffset: offsetFlag('to-offset', flags['to-offset']),
    producerId: producer === undefined ? undefined : bigintFlag('producer-id', producer),
    statuses: statusesFlag(flags.status, STATUSES),
    text: flags.text,
    showSecrets: flags['show-secrets'],
  };
  return Object.fromEntries(Object.entries(filter).filter(([, value]) => value !== undefined));
}

async function open(paths: string[], flags: Flags): Promise<[LogPartition[], LogFile[]]> {
  const options = {
    highWatermark: offsetFlag('high-watermark', flags['high-watermark']),
    logStartOffset: offsetFlag('log-start-offset', flags['log-start-offset']),
    topic: flags.topic,
    partition:
      flags.partition === undefined ? undefined : integerFlag('partition', flags.partition, 0, 2 ** 31 - 1),
    deep: flags.deep,
    onProgress: showReading,
  };
  if (paths.length === 0 && process.stdin.isTTY)
    throw new UsageError('give a partition directory, an archive or a file');
  const files = await filesUnder(paths.length > 0 ? paths : ['-']);
  const { partitions, ignored } = await openLog(files, options);
  printNotices(
    ignored,
    partitions.map(({ summary }) => summary),
  );
  return [partitions, files];
}

export const command = defineCommand({
  usage: Object.keys(ACTIONS).map((name) => `log ${name} PATH... [FLAGS]`),
  description: `Reads a partition directory, a broker's log directory, segments, or the text of kafka-dump-log.sh,
also inside zip, tar and gzip archives. It never writes to them.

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
    const [all, files] = await open(paths, flags);
    const subjects = without(all, ({ internalTopic }) => internalTopic === 'transactionState');
    await ACTIONS[name].run(subjects, filter, flags.json ?? false, { flags, files });
    const isText = name === 'summary' && !flags.json;
    const shown = new Set(isText ? detailed(subjects, Object.keys(filter).length > 0) : []);
    printDamage(all.filter((partition) => !shown.has(partition)).map(({ summary }) => summary));
    return all.some(({ summary }) => summary.damage.length > 0) ? 1 : 0;
  },
});

import { isUtf8 } from 'node:buffer';
import type { GroupPartition } from '../../log/index.js';
import type { Readings } from '../../payload/types.js';
import type { Values } from '../../payload/values.js';
import { isoTime, shortened } from '../../text/index.js';
import { SOURCE_FLAGS, withSource } from '../source/flags.js';
import { defineCommand, type FlagValues, integerFlag, UsageError } from '../support/command.js';
import { flush, printJson, printLine } from '../support/output.js';
import { remedyFor, SCHEMA_FLAGS, valuesOf } from '../values/flags.js';
import { readableFields, shownText, ValueNotices } from '../values/output.js';
import type { Answer, StoppingRecord } from '../why/answer.js';
import { reportText } from '../why/text.js';

/** Just over the 5 s between most consumers' commits. */
const WATCH_SECONDS = 6;
const LONGEST_WATCH_SECONDS = 3600;
/** Of how many partitions the record is shown, and how much of it in text. */
const SHOWN_RECORDS = 100;
const SHOWN_CHARS = 400;

const FLAGS = {
  group: { value: 'ID', help: 'The consumer group, or Streams application (required)' },
  ...SOURCE_FLAGS,
  watch: { value: 'SECONDS', help: `The longest to watch a live group (default: ${WATCH_SECONDS})` },
  'no-watch': { help: 'Answer from one look' },
  ...SCHEMA_FLAGS,
  json: { help: 'Print one JSON object per partition' },
} as const;

function watchMs(flags: FlagValues<typeof FLAGS>): number {
  if (flags.watch === undefined) return flags['no-watch'] ? 0 : 1000 * WATCH_SECONDS;
  if (flags['no-watch']) throw new UsageError('give --watch or --no-watch, not both');
  if (flags['bootstrap-server'] === undefined) throw new UsageError('--watch needs --bootstrap-server');
  return 1000 * integerFlag('watch', flags.watch, 0, LONGEST_WATCH_SECONDS);
}

type Shown = [StoppingRecord, Readings];

/** Schema Registry's framing starts with a zero, and may be valid UTF-8 all the same. */
const isText = (bytes: Uint8Array | null): boolean => bytes === null || (bytes[0] !== 0 && isUtf8(bytes));

async function stoppingRecords(
  { report, recordAt }: Answer,
  { given, open }: { given?: Values; open(): Promise<Values> },
): Promise<Map<GroupPartition, Shown>> {
  let values = given;
  const records = new Map<GroupPartition, Shown>();
  for (const partition of report.partitions) {
    if (partition.stoppedAt === null || records.size === SHOWN_RECORDS) continue;
    const record = await recordAt(partition, partition.stoppedAt);
    if (!record) continue;
    const { offset, timestamp, key, value, headers } = record;
    if (!isText(key) || !isText(value)) values ??= await open();
    const readings = (await values?.readBoth(record)) ?? { key: null, value: null };
    records.set(partition, [{ offset, timestamp, key, value, headers }, readings]);
  }
  return records;
}

function recordLine([{ offset, timestamp, key, value }, readings]: Shown): string {
  const cut = (text: string) => shortened(text, SHOWN_CHARS);
  return `offset=${offset} ${isoTime(timestamp)} key=${cut(shownText(key, readings.key))} value=${cut(shownText(value, readings.value))}`;
}

export const command = defineCommand({
  usage: [
    'why --group ID --bootstrap-server HOST:PORT [--command-config FILE] [FLAGS]',
    'why --group ID PATH... [FLAGS]',
  ],
  description: `Says why a consumer group is stuck, or that it is not: each partition's position, lag and cause, the
members, who owns a blocking transaction, and what to do.

PATH is a broker's log directory, partition directories, or an archive of them. It needs the group's
partition of __consumer_offsets. On a live cluster it only asks and fetches, and never joins the group.`,
  flags: FLAGS,
  async run(flags, paths) {
    const { group } = flags;
    if (!group) throw new UsageError('--group is required');
    const longest = watchMs(flags);
    const [values, answer] = await withSource(flags, paths, async (source) => {
      const open = () => valuesOf(flags, 'files' in source ? source.files : []);
      // A bad schema is reported before the watch, and with none given the reader may never be needed.
      const given = Object.keys(SCHEMA_FLAGS).some((name) => name in flags) ? await open() : undefined;
      const answer =
        'client' in source
          ? await (await import('../why/cluster.js')).fromCluster(source.client, group, flags, longest)
          : await (await import('../why/files.js')).fromFiles(source.files, group);
      return [{ given, open }, answer] as const;
    });
    const { report } = answer;
    if (report.partitions.length === 0) throw new Error([report.headline, ...report.doubts].join('\n'));
    const records = await stoppingRecords(answer, values);
    const notices = new ValueNotices();
    for (const [{ topic, partition }, [{ offset }, { value }]] of records) {
      notices.note(value);
      notices.count(value, () => `offset ${offset} of ${topic}-${partition}`);
    }
    if (!flags.json) {
      printLine(reportText(report, new Map(Array.from(records, ([at, record]) => [at, recordLine(record)]))));
      notices.print(remedyFor(flags, paths.length > 0));
      return 0;
    }
    const { groupType, state } = report;
    for (const partition of report.partitions) {
      const doubts = [...partition.doubts, ...report.doubts];
      const shown = records.get(partition);
      const record = shown ? { ...shown[0], ...readableFields(shown[1]) } : null;
      const line = { group, ...partition, doubts, groupType, state, record };
      if (!printJson(line)) await flush();
    }
    return 0;
  },
});

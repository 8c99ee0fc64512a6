// The partitions to search, from either kind of source.
import { liveTopic } from '../../admin/fetch.js';
import { storedSubjects } from '../../find/stored.js';
import type { Subject } from '../../find/subject.js';
import { type LogFile, type LogPartition, openLog } from '../../log/index.js';
import { CodecError } from '../../runtime/errors.js';
import { printDamage, printNotices, showReading } from '../log/notices.js';
import { worded } from '../source/cluster.js';
import type { Source } from '../source/flags.js';
import { UsageError } from '../support/command.js';

const LISTED_TOPICS = 12;

export interface Topic {
  subjects: Subject[];
  caveats: string[];
  failures: string[];
  isDamaged: boolean;
}

const internal = (topic: string) =>
  new UsageError(`Kafka itself writes ${topic}; log records decodes it, and has --text`);

export async function topicIn(source: Source, topic: string, numbers: number[] | undefined): Promise<Topic> {
  if ('files' in source) return storedTopic(source.files, topic, numbers);
  const { subjects, failures, isInternal } = await liveTopic(source.client, topic, numbers);
  if (isInternal) throw internal(topic);
  return { subjects, caveats: [], failures: failures.map(worded), isDamaged: false };
}

/** The topic that a path's last directory or name gives, as in `orders-0`. */
const topicOf = (directory: string): string | undefined => /([^/\\]+)-\d+$/.exec(directory)?.[1];

function noSuchTopic(topic: string, files: LogFile[], opened: LogPartition[]): Error {
  const segments = files.filter(({ name }) => name.endsWith('.log'));
  const directories = [
    ...segments.map(({ name }) => name.replace(/[/\\][^/\\]*$/, '')),
    ...opened.map(({ summary }) => summary.directory),
  ];
  const names = [...new Set(directories.map(topicOf))].filter((it) => it && !it.startsWith('__'));
  const more = names.length > LISTED_TOPICS ? ', and more' : '';
  const offer = names.length > 0 ? `; they hold ${names.slice(0, LISTED_TOPICS).join(', ')}${more}` : '';
  return new Error(`these paths hold no partition of the topic "${topic}"${offer}`);
}

async function storedTopic(files: LogFile[], topic: string, numbers: number[] | undefined): Promise<Topic> {
  const { partitions, ignored } = await openLog(files, { topic, onProgress: showReading }).catch((error) => {
    // With no directory of that name, the option names the only partition, and fails among several.
    throw error instanceof CodecError && error.code === 'INVALID_VALUE'
      ? noSuchTopic(topic, files, [])
      : error;
  });
  const own = partitions.filter(
    ({ summary }) => summary.topic === topic && (topicOf(summary.directory) ?? topic) === topic,
  );
  if (own.length === 0) throw noSuchTopic(topic, files, partitions);
  if (own.some(({ summary }) => summary.internalTopic)) throw internal(topic);
  const chosen = own.filter(({ summary }) => !numbers || numbers.includes(summary.partition ?? numbers[0]));
  const present = [...new Set(own.map(({ summary }) => summary.partition ?? '?'))].sort((a, b) => +a - +b);
  const lacking = numbers?.find((number) => !present.includes(number) && !present.includes('?'));
  if (lacking !== undefined)
    throw new Error(`these paths hold no partition ${lacking} of "${topic}", only ${present.join(', ')}`);

  const summaries = chosen.map(({ summary }) => summary);
  printNotices(
    ignored.filter(({ message }) => !message.includes('a topic was chosen')),
    summaries,
  );
  printDamage(summaries);
  const held = present.includes('?')
    ? 'one partition'
    : `partition${present.length > 1 ? 's' : ''} ${runsOf(present as number[])}`;
  return {
    subjects: storedSubjects(topic, chosen),
    caveats: numbers ? [] : [`These files hold ${held}. The topic may have more, on other brokers.`],
    failures: [],
    isDamaged: summaries.some(({ damage }) => damage.length > 0),
  };
}

/** "0 to 3, 7". */
function runsOf(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first} to ${last}`)).join(', ');
}

import { type CaptureReport, type FrameFilter, frameMatcher } from '../../capture/index.js';
import { eventsOf, reportOf } from '../../capture/read.js';
import { defineCommand, UsageError } from '../support/command.js';
import { fileArgument } from '../support/files.js';
import { flush, notice, printJson, printLine } from '../support/output.js';
import { escapeText } from '../support/terminal.js';
import { FILTER_FLAGS, filterFromFlags } from './capture/flags.js';
import { frameJson, frameLines } from './capture/frames.js';
import { readPath } from './capture/input.js';
import { narrow, storyLines } from './capture/stories.js';

export const command = defineCommand({
  usage: ['capture [FILE] [FILTERS] [--json]', 'capture [FILE] --summary [--json]'],
  description: `Reads Kafka traffic from a pcap or pcapng file, gzipped or not, on any port.
Prints each frame, then the story of each producer and group member. With a filter, prints only frames.
To record a file: tcpdump -i any -s 0 -w kafka.pcap port 9092`,
  flags: {
    json: { help: 'Print a JSON object for each frame, with its body, and no stories' },
    summary: { help: 'Print only the stories; takes --client-id and --transactional-id' },
    ...FILTER_FLAGS,
  },
  async run(flags, positionals) {
    const path = fileArgument(positionals);
    const filter = filterFromFlags(flags);
    if (path === '-' && process.stdin.isTTY) throw new UsageError('expected a capture file');
    const print = flags.summary ? printSummary : printFrames;
    return conclude(await print(path, filter, flags.json ?? false));
  },
});

async function printFrames(path: string, filter: FrameFilter, json: boolean): Promise<CaptureReport> {
  const [matches, lineOf] = [frameMatcher(filter), json ? frameJson : frameLines()];
  const isFiltered = Object.keys(filter).length > 0;
  let printed = 0;
  for await (const batch of readPath(path, json ? 'bytes' : 'facts')) {
    for (const event of eventsOf(batch)) {
      if (event.type === 'notice') {
        notice(`${event.connection === null ? '' : `Connection ${event.connection}: `}${event.message}`);
      } else if (event.type === 'report') {
        const { report } = event;
        if (isFiltered && printed === 0 && report.totals.requests > 0) notice('No frame matches the filter.');
        if (!json && !isFiltered && printed > 0) await printStories(report, ['']);
        return report;
      } else if (matches(event)) {
        printed++;
        if (!printLine(lineOf(event))) await flush();
      }
    }
  }
  throw new Error('the capture ended without a report');
}

async function printSummary(
  path: string,
  { clientId, transactionalId, ...others }: FrameFilter,
  json: boolean,
): Promise<CaptureReport> {
  if (Object.keys(others).length > 0) {
    throw new UsageError('--summary takes no filters but --client-id and --transactional-id');
  }
  const report = narrow(await reportOf(readPath(path, 'report')), { clientId, transactionalId });
  if (json) printJson(report);
  else await printStories(report);
  return report;
}

async function printStories(report: CaptureReport, first: string[] = []): Promise<void> {
  for (const line of [...first, ...storyLines(report)]) if (!printLine(escapeText(line))) await flush();
}

function conclude({ totals, damage, omissions }: CaptureReport): number {
  for (const omission of omissions) notice(omission);
  if (totals.kafkaConnections === 0) {
    notice(
      `No Kafka request was found. Packets: ${totals.packets}; TLS connections: ${totals.tlsConnections}; other TCP connections: ${totals.otherConnections}.`,
    );
  }
  if (damage) notice(`kafka-xray: ${damage.code}: ${damage.message}. Everything before that was read.`);
  return damage ? 1 : 0;
}

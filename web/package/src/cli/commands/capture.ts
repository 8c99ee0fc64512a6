import { statSync } from 'node:fs';
import {
  type CapturedFrame,
  type CaptureReport,
  type FrameFilter,
  readCapture,
  summarizeCapture,
} from '../../capture/index.js';
import { defineCommand, UsageError } from '../support/command.js';
import { fileArgument, streamFile } from '../support/files.js';
import { flush, notice, printJson, printLine, progress } from '../support/output.js';
import { escapeText } from '../support/terminal.js';
import { FILTER_FLAGS, filterFromFlags } from './capture/flags.js';
import { frameJson, frameLines } from './capture/frames.js';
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
    return conclude(await print(withProgress(path), filter, flags.json ?? false));
  },
});

async function* withProgress(path: string): AsyncGenerator<Uint8Array> {
  let done = 0;
  for await (const chunk of streamFile(path)) {
    yield chunk;
    done += chunk.length;
    // The input may be a capture that is still running, whose next bytes take a while.
    await flush();
    if (path !== '-') progress(path, done, statSync(path, { throwIfNoEntry: false })?.size);
  }
}

async function printFrames(
  input: AsyncIterable<Uint8Array>,
  filter: FrameFilter,
  json: boolean,
): Promise<CaptureReport> {
  const lines = frameLines();
  const print = (frame: CapturedFrame) => (json ? printJson(frameJson(frame)) : printLine(lines(frame)));
  let printed = 0;
  for await (const event of readCapture(input, { filter })) {
    if (event.type === 'frame') {
      printed++;
      if (!print(event)) await flush();
    } else if (event.type === 'notice') {
      notice(`${event.connection === null ? '' : `Connection ${event.connection}: `}${event.message}`);
    } else {
      const { report } = event;
      const isFiltered = Object.keys(filter).length > 0;
      if (isFiltered && printed === 0 && report.totals.requests > 0) notice('No frame matches the filter.');
      if (!json && !isFiltered && printed > 0) await printStories(report, ['']);
      return report;
    }
  }
  throw new Error('the capture ended without a report');
}

async function printSummary(
  input: AsyncIterable<Uint8Array>,
  { clientId, transactionalId, ...others }: FrameFilter,
  json: boolean,
): Promise<CaptureReport> {
  if (Object.keys(others).length > 0) {
    throw new UsageError('--summary takes no filters but --client-id and --transactional-id');
  }
  const report = narrow(await summarizeCapture(input), { clientId, transactionalId });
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

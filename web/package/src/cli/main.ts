#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import '../node/disk.js';
import { CodecError } from '../runtime/errors.js';
import { type Command, definitionList, helpText, parseCommandLine, UsageError } from './support/command.js';
import { clearProgress, flush, notice, printLine } from './support/output.js';

type Listing = [summary: string, load: () => Promise<{ command: Command }>];

const USES: Record<string, Record<string, Listing>> = {
  'Explore and diagnose': {
    playground: ['Serve the playground on this machine', () => import('./commands/playground.js')],
    why: [
      'Say why a consumer group is stuck, from a live cluster or its files',
      () => import('./commands/why.js'),
    ],
    find: [
      'Search a topic by field, key or text, and say what became of each match',
      () => import('./commands/find.js'),
    ],
    transactions: [
      'List, diagnose and abort transactions on a live cluster',
      () => import('./commands/transactions.js'),
    ],
    log: [
      "Show a partition's records and transactions, and what each consumer gets",
      () => import('./commands/log.js'),
    ],
    'dump-log': ['Print log files as kafka-dump-log.sh does', () => import('./commands/dump-log.js')],
    capture: [
      'Read Kafka traffic from a pcap or pcapng file, also under TLS',
      () => import('./commands/capture.js'),
    ],
    proxy: [
      'Watch and record your clients on their way to a real cluster, with no root',
      () => import('./commands/proxy.js'),
    ],
    decode: [
      'Explain a frame, batch or fragment, however it was pasted',
      () => import('./commands/decode.js'),
    ],
  },
  Teach: {
    sim: [
      'Run, export or grade a lesson or scenario in the transaction simulator',
      () => import('./commands/sim.js'),
    ],
    check: [
      'Find out whether a program is exactly-once, by crashing it at every step',
      () => import('./commands/check.js'),
    ],
  },
  'Build and test': {
    broker: [
      'Run a Kafka broker for tests and teaching, with faults on demand',
      () => import('./commands/broker.js'),
    ],
    encode: ['Turn the JSON that decode prints back into bytes', () => import('./commands/encode.js')],
  },
};
const LISTINGS = new Map(Object.values(USES).flatMap(Object.entries<Listing>));
const COMMANDS = [...LISTINGS.keys()];

const NAME_WIDTH = Math.max(...COMMANDS.map((name) => name.length));
const sections = Object.entries(USES).map(([use, commands]) => {
  const rows = Object.entries(commands).map(([name, [summary]]): [string, string] => [name, summary]);
  return `${use}:\n${definitionList(rows, NAME_WIDTH)}`;
});

const OVERVIEW = `Usage: kafka-xray COMMAND [FLAGS]

${sections.join('\n\n')}

Run kafka-xray COMMAND --help for a command's flags.
Exit codes: 0 success, 1 damaged input or a failed operation, 2 wrong usage.`;

/**
 * How much a wasm function runs before V8 optimises it. Node cannot exit while it does that, which at V8's own budget
 * takes longer than a short command's work.
 */
const TIERING_BUDGET = 100_000_000;

function print(text: string): number {
  printLine(text);
  return 0;
}

async function dispatch(name: string | undefined, args: string[]): Promise<number> {
  if (name === undefined) {
    notice(OVERVIEW);
    return 2;
  }
  if (name === 'help' && args.length > 0) return dispatch(args[0], ['--help']);
  if (['help', '--help', '-h'].includes(name)) return print(OVERVIEW);
  if (['--version', '-V'].includes(name)) {
    return print(JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version);
  }
  const [, load] = LISTINGS.get(name) ?? [];
  if (!load) throw new UsageError(`unknown command "${name}"; use one of ${COMMANDS.join(', ')}`);
  const { command } = await load();
  const { flags, positionals, help } = parseCommandLine(command.flags, args);
  if (!command.serves)
    (await import('node:v8')).setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
  return help ? print(helpText(command)) : command.run(flags, positionals);
}

function report(error: unknown, name: string): number {
  // Indented, so that a line break in a file's name or a JSON key cannot pass for a message of ours.
  const message = (error instanceof Error ? error.message : String(error)).replaceAll('\n', '\n  ');
  if (error instanceof UsageError) {
    const topic = COMMANDS.includes(name) ? `${name} ` : '';
    notice(`kafka-xray: ${message}\nRun kafka-xray ${topic}--help for usage.`);
    return 2;
  }
  notice(`kafka-xray: ${error instanceof CodecError ? `${error.code}: ` : ''}${message}`);
  return 1;
}

// A reader such as `head` may leave early, which is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && stream === process.stdout)
      notice(`kafka-xray: cannot write: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? (process.exitCode ?? 0) : 1);
  });
}

const [name, ...args] = process.argv.slice(2);
process.exitCode = await dispatch(name, args).catch((error: unknown) => report(error, name));
clearProgress();
await flush();

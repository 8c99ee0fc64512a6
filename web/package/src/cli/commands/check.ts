import { once } from 'node:events';
import type { RecordInput } from '../../batches/types.js';
import { readAtMost } from '../../node/read.js';
import { CodecError } from '../../runtime/errors.js';
import { fileText } from '../../text/file.js';
import { formatBytes, formatDuration } from '../../text/index.js';
import { check, checkRunName } from '../check/check.js';
import { copyExercises } from '../check/exercises.js';
import { COMPARISONS, type Job } from '../check/job.js';
import { printJsonVerdict, printVerdict, serveReport } from '../check/output.js';
import { type CheckReport, Obstacle, type RunReport } from '../check/report.js';
import { generatedRecords, MAX_RECORDS, MAX_SEED_BYTES, parseSeed, partitioned } from '../check/seed.js';
import { failedRuns, holds } from '../check/words.js';
import { defineCommand, type FlagValues, integerFlag, UsageError } from '../support/command.js';
import { streamFile } from '../support/files.js';
import { flush, notice, printJson, showProgress } from '../support/output.js';

const DEFAULT_RECORDS = 3;
const DEFAULT_BUDGET_S = 900;
const DEFAULT_PATIENCE_S = 40;
const MAX_SECONDS = 86_400;
const MAX_PARTITIONS = 64;
const INTERRUPTED = new Error('the check was interrupted');

const FLAGS = {
  input: { value: 'TOPIC[:PARTITIONS]', help: 'The topic that the program reads' },
  output: { value: 'TOPIC[:PARTITIONS]', multiple: true, help: 'A topic that it writes' },
  group: { value: 'ID', help: 'Its consumer group' },
  records: { value: 'N', help: `Make up this many input records (default: ${DEFAULT_RECORDS})` },
  seed: { value: 'FILE', help: 'Take the input from here: a value a line, or JSON with "key" and "value"' },
  compare: {
    value: 'BY',
    choices: COMPARISONS,
    help: 'What of the output must be the same (default: record)',
  },
  only: { value: 'RUN', multiple: true, help: 'Try only this run, such as kill-before:EndTxn:2, or freeze' },
  'fail-fast': { help: 'Stop at the first run that fails' },
  budget: { value: 'SECONDS', help: `Stop after this long (default: ${DEFAULT_BUDGET_S})` },
  patience: {
    value: 'SECONDS',
    help: `How long the program may get nowhere (default: ${DEFAULT_PATIENCE_S})`,
  },
  'transaction-version': { value: 'N', choices: ['0', '1', '2'], help: 'transaction.version (default: 2)' },
  ui: { help: 'Afterwards, serve a page with a diagram of each run' },
  json: { help: 'Print a line of JSON for each run, and last the verdict' },
  exercises: { value: 'DIR', help: 'Write the exercises to this directory, and check nothing' },
} as const;

type Flags = FlagValues<typeof FLAGS>;

export const command = defineCommand({
  usage: [
    'check --input TOPIC --output TOPIC --group ID [--records N | --seed FILE] [FLAGS] -- COMMAND...',
    'check --exercises DIR',
  ],
  description: `Finds out whether a program is exactly-once. It runs COMMAND on a broker of its own, whose address is in
KAFKA_BOOTSTRAP_SERVERS. At each protocol step it kills the program, freezes it or loses a response, and
compares the output with an undisturbed run's. It exits with 0 if that always held, and 1 if not.`,
  flags: FLAGS,
  async run(flags, positionals) {
    if (flags.exercises !== undefined) {
      if (!flags.exercises || positionals.length > 0 || Object.keys(flags).length > 1)
        throw new UsageError('--exercises takes a directory, and nothing else');
      copyExercises(flags.exercises);
      return 0;
    }
    const budgetMs = 1000 * integerFlag('budget', flags.budget ?? `${DEFAULT_BUDGET_S}`, 1, MAX_SECONDS);
    const only = (flags.only ?? []).map(checkRunName);
    const [stop, interrupt] = [new AbortController(), new AbortController()];
    const job = await jobOf(flags, positionals, stop.signal);
    const outOfTime = new Error(`the time budget of ${formatDuration(budgetMs)} ran out (--budget)`);
    setTimeout(() => stop.abort(outOfTime), budgetMs).unref();
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        stop.abort(INTERRUPTED);
        interrupt.abort();
      });
    }
    const onRun = ({ run, outcome, reason, anomalies }: RunReport): void => {
      if (!flags.json) return;
      printJson({ run, outcome, reason, kinds: anomalies.map(({ kind }) => kind) });
      flush();
    };

    let report: CheckReport;
    try {
      report = await check(job, { only, failFast: flags['fail-fast'] ?? false, onRun });
    } catch (error) {
      const tooSoon = new Obstacle(
        'out-of-time',
        `The undisturbed runs did not finish: ${outOfTime.message}.`,
      );
      const obstacle = error === outOfTime ? tooSoon : error;
      if (!(obstacle instanceof Obstacle)) throw blameTopicFlags(error);
      const { kind, message } = obstacle;
      notice(`Nothing was checked. ${message}`);
      if (flags.json) printJson({ holds: false, runs: 0, anomalies: [{ kind, message }] });
      return 1;
    }
    // A script must not take a check that was cut short for a pass.
    if (interrupt.signal.aborted && failedRuns(report.runs).length === 0) throw INTERRUPTED;

    const page = flags.ui && !interrupt.signal.aborted ? await serveReport(report, positionals) : undefined;
    (flags.json ? printJsonVerdict : printVerdict)(report, page?.address);
    await flush();
    if (page) {
      if (!flags.json) notice('Open that address to see each run. Press Ctrl+C to stop.');
      if (!interrupt.signal.aborted) await once(interrupt.signal, 'abort');
      page.close();
    }
    return holds(report) ? 0 : 1;
  },
});

async function jobOf(flags: Flags, command: string[], signal: AbortSignal): Promise<Job> {
  const { input, output, group, seed, records: count } = flags;
  if (!input || !output || !group) throw new UsageError('--input, --output and --group are all needed');
  if (!command[0]) throw new UsageError('name the program after --, as in: -- node worker.js');
  if (seed !== undefined && count !== undefined) throw new UsageError('give --records or --seed, not both');
  if (process.platform === 'win32')
    throw new Error('check freezes processes, which Windows cannot do; run it in WSL');
  const [inputTopic, partitions] = topicOf('input', input);
  const outputs = new Map(output.map((topic) => topicOf('output', topic)));
  if (outputs.has(inputTopic)) throw new UsageError('--input and --output must be different topics');
  const patienceMs =
    1000 * integerFlag('patience', flags.patience ?? `${DEFAULT_PATIENCE_S}`, 1, MAX_SECONDS);
  const records =
    seed === undefined
      ? generatedRecords(integerFlag('records', count ?? `${DEFAULT_RECORDS}`, 1, MAX_RECORDS))
      : await readSeed(seed);
  // The same in every run, since output may be made from it.
  const timestamp = Date.now();
  return {
    command,
    input: inputTopic,
    partitions: partitioned(
      records.map((record) => ({ ...record, timestamp })),
      partitions,
    ),
    outputs,
    group,
    compare: flags.compare ?? 'record',
    transactionVersion: Number(flags['transaction-version'] ?? 2) as Job['transactionVersion'],
    patienceMs,
    signal,
    onProgress: showProgress,
  };
}

function topicOf(flag: string, text: string): [name: string, partitions: number] {
  const [name, ...count] = text.split(':');
  const partitions = count.length > 0 ? count.join(':') : '1';
  return [name, integerFlag(`${flag} ${name}:PARTITIONS`, partitions, 1, MAX_PARTITIONS)];
}

function blameTopicFlags(error: unknown): unknown {
  const isAboutTopic = error instanceof CodecError && error.path?.startsWith('topics');
  return isAboutTopic ? new UsageError(error.message.replace(/^topics\.?/, 'the topic ')) : error;
}

async function readSeed(path: string): Promise<RecordInput[]> {
  try {
    const bytes = await readAtMost(streamFile(path), MAX_SEED_BYTES);
    if (!bytes) throw new CodecError('LIMIT_EXCEEDED', `it is larger than ${formatBytes(MAX_SEED_BYTES)}`);
    const text = fileText(bytes);
    if (text !== undefined) return parseSeed(text);
    throw new CodecError('MALFORMED', 'it is not UTF-8 or UTF-16; write binary data as {"base64": "…"}');
  } catch (error) {
    throw error instanceof CodecError ? new CodecError(error.code, `${path}: ${error.message}`) : error;
  }
}

// Plans the disturbed runs, carries them out in turn, and judges each.
import { formatDuration, plural } from '../../text/index.js';
import { UsageError } from '../support/command.js';
import { differences } from './compare.js';
import type { Job } from './job.js';
import type { Target } from './observer.js';
import { Pipeline } from './pipeline.js';
import {
  type Anomaly,
  type CheckReport,
  DISTURBANCES,
  type Difference,
  READS,
  type RunReport,
} from './report.js';
import { listed, recordText, STEP_APIS } from './steps.js';
import { Supervisor } from './supervisor.js';
import { type Baseline, learnBaseline, requireSameOutput } from './undisturbed.js';

/** Steps before the first record is read. They show least, and come last. */
const OPENING_APIS = ['SyncGroup', 'OffsetFetch'];
const ALONE =
  'a second instance could not work beside a frozen one, as with a shared port, lock or state directory';
const MAX_RUNS_ALONE = 2;

export interface Plan {
  /** Each is a run's name, or its start: `freeze`, `freeze:Produce` or `freeze:Produce:2`. */
  only: string[];
  failFast: boolean;
  onRun(run: RunReport): void;
}

export function checkRunName(name: string): string {
  const [disturbance, api = STEP_APIS[0], nth = '1', ...rest] = name.split(':');
  const wrong = (problem: string): UsageError => new UsageError(`--only ${name}: ${problem}`);
  if (!DISTURBANCES.some((known) => known === disturbance))
    throw wrong(`a run's name starts with one of ${DISTURBANCES.join(', ')}`);
  if (!STEP_APIS.includes(api)) throw wrong(`the step must be one of ${STEP_APIS.join(', ')}`);
  if (!/^[1-9]\d*$/.test(nth) || rest.length > 0) throw wrong('a whole name is like kill-before:EndTxn:2');
  return name;
}

export async function check(job: Job, plan: Plan): Promise<CheckReport> {
  const baseline = await learnBaseline(job);
  const runs = plannedRuns(baseline, plan.only);
  const done: RunReport[] = [];
  for (const planned of runs) {
    const failures = done.filter(({ outcome }) => outcome === 'failed').length;
    const progress = `Run ${done.length + 1} of ${runs.length}, ${failures} failed: ${planned.run}`;
    const reason = reasonToSkip(planned, done, job, plan);
    const isLossKnown = done.some(({ anomalies }) => anomalies.some(({ kind }) => kind === 'lost'));
    const attempt = (): Promise<Result> =>
      Pipeline.run(job, planned, (pipeline) =>
        runDisturbed(pipeline, planned, baseline, isLossKnown, () => job.onProgress(progress)),
      ).catch((error) => {
        if (error !== job.signal.reason) throw error;
        return untried(error.message);
      });
    let result = reason ? untried(reason) : await attempt();
    // Only a duplicate cannot come of bad timing. Anything else must happen twice to decide the verdict.
    const isDoubtful =
      result.outcome === 'failed' && !result.anomalies.some(({ kind }) => kind === 'duplicate');
    if (isDoubtful && failures === 0) {
      const [{ kind }, again] = [result.anomalies[0], await attempt()];
      if (again.outcome === 'held')
        result = untried(`${planned.run} failed (${kind}) and then held, so timing decides it`);
    }
    done.push({ ...planned, ...result });
    plan.onRun(done[done.length - 1]);
  }
  return { steps: baseline.steps, outputRecords: baseline.output.length, runs: done };
}

type Planned = Target & { run: string };
type Result = Omit<RunReport, keyof Planned>;

function plannedRuns({ steps }: Baseline, only: string[]): Planned[] {
  const apiOf = (step: string): string => step.split(':')[0];
  const round = ({ step }: Planned): number =>
    OPENING_APIS.includes(apiOf(step)) ? steps.length : Number(step.split(':')[1]);
  // Each kind of step gets every disturbance before any comes round again, so that a short budget sees most.
  const all = DISTURBANCES.flatMap((disturbance) =>
    steps
      .filter((step) => disturbance !== 'kill-before' || !READS.includes(apiOf(step)))
      .map((step) => ({ run: `${disturbance}:${step}`, disturbance, step })),
  ).sort((a, b) => round(a) - round(b));
  const selects = (name: string, { run }: Planned): boolean => `${run}:`.startsWith(`${name}:`);
  const unmatched = only.find((name) => !all.some((planned) => selects(name, planned)));
  if (unmatched)
    throw new UsageError(
      `--only ${unmatched} names no run of this program, whose steps are ${steps.join(' ')}`,
    );
  return all.filter((planned) => only.length === 0 || only.some((name) => selects(name, planned)));
}

function reasonToSkip({ disturbance }: Planned, done: RunReport[], job: Job, plan: Plan): string | undefined {
  if (job.signal.aborted) return job.signal.reason.message;
  if (plan.failFast && done.some(({ outcome }) => outcome === 'failed'))
    return '--fail-fast stopped the check';
  // Each of these would take the whole of the patience to say the same again.
  const alike = done.filter((run) => run.disturbance === disturbance);
  if (alike.some(({ anomalies }) => anomalies.some(({ kind }) => kind === 'stuck')))
    return `an earlier ${disturbance} run got stuck`;
  return alike.filter(({ reason }) => reason === ALONE).length >= MAX_RUNS_ALONE ? ALONE : undefined;
}

function untried(reason: string): Result {
  return { outcome: 'untried', reason, anomalies: [], events: [] };
}

async function runDisturbed(
  pipeline: Pipeline,
  { run, disturbance }: Planned,
  baseline: Baseline,
  isLossKnown: boolean,
  onTick: () => void,
): Promise<Result> {
  const { job, observer } = pipeline;
  const ending = await new Supervisor(pipeline, baseline, isLossKnown, onTick).run(disturbance);
  const output = await pipeline.finish();
  const differing = differences(baseline.output, output, job.compare);
  const missing = differing.filter(({ expected, found }) => found < expected);
  if (ending === 'unreached') {
    if (missing.length < differing.length) requireSameOutput(job, baseline.output, output);
    return untried('the program did not take that step again, or expected no response to it');
  }

  const lesson = lessonFor(pipeline, disturbance, baseline);
  const anomalies: Anomaly[] = [];
  const report = (
    kind: Anomaly['kind'],
    records: Difference[],
    say: (record: Difference) => string,
  ): void => {
    if (records.length === 0) return;
    const more = records.length > 1 ? ` The same goes for ${plural(records.length - 1, 'more record')}.` : '';
    anomalies.push({
      kind,
      run,
      message: `A read_committed consumer ${say(records[0])}.${more}`,
      lesson,
      records,
    });
  };
  const from = (record: Difference): string => `${recordText(record)} from ${record.topic}`;
  const howOften = (record: Difference): string =>
    `gets ${from(record)} ${times(record.found)} instead of ${times(record.expected)}`;
  const surplus = differing.filter(({ expected, found }) => found > expected);
  report(
    'duplicate',
    surplus.filter(({ expected }) => expected > 0),
    howOften,
  );
  if (ending === 'finished')
    report('lost', missing, (record) =>
      record.found === 0 ? `never gets ${from(record)}` : howOften(record),
    );
  report(
    'unexpected',
    surplus.filter(({ expected }) => expected === 0),
    (record) => `gets ${from(record)}, which no undisturbed run wrote`,
  );
  const { events } = observer;
  if (ending === 'stuck' && missing.length > 0) {
    const message = `The pipeline never finishes: it got no further in ${formatDuration(job.patienceMs)}, and ${listed(missing.map(from))} never came.`;
    const isBlocked = events.some(
      (event) => event.kind === 'step' && event.error === 'UNSTABLE_OFFSET_COMMIT',
    );
    anomalies.push({
      kind: 'stuck',
      run,
      message,
      lesson: isBlocked ? 'stuck-consumer' : 'init-timeout',
      records: missing,
    });
    const printed = pipeline.instances.map(({ processes }) => processes.tail()).findLast(Boolean);
    return { outcome: 'failed', anomalies, events, printed };
  }
  if (anomalies.length > 0) return { outcome: 'failed', anomalies, events };
  return ending === 'alone' ? { ...untried(ALONE), events } : { outcome: 'held', anomalies, events };
}

function times(count: number): string {
  return ['', 'once', 'twice'][count] || plural(count, 'time');
}

function lessonFor({ observer }: Pipeline, disturbance: Target['disturbance'], baseline: Baseline): string {
  const api = observer.struck?.api;
  if (disturbance === 'lose-response' && (api === 'Produce' || api === 'EndTxn')) return 'lost-ack';
  const commitsInTransaction = baseline.steps.includes('TxnOffsetCommit:1');
  return disturbance === 'freeze' && commitsInTransaction ? 'zombie-fencing' : 'exactly-once-pipeline';
}

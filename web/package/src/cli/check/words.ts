// A check's findings in plain words, for the terminal and the page.
import { formatCount, formatDuration, plural } from '../../text/index.js';
import { type CheckReport, READS, type RunEvent, type RunReport } from './report.js';

/** These say nothing that the steps around them do not, unless something happens to them. */
const MINOR_APIS = ['SyncGroup', 'AddPartitionsToTxn', 'AddOffsetsToTxn'];
const MAX_STORY_LINES = 30;

const LIMITS =
  'Each run had one disturbance, on this input. Effects outside Kafka, such as a database write or an email, are not seen.';

export const triedRuns = (runs: RunReport[]): RunReport[] =>
  runs.filter(({ outcome }) => outcome !== 'untried');

export const failedRuns = (runs: RunReport[]): RunReport[] =>
  runs.filter(({ outcome }) => outcome === 'failed');

/** The failed runs, from the one that is disturbed earliest and tells the shortest story. */
export function shortestFirst({ runs, steps }: CheckReport): RunReport[] {
  const length = ({ events }: RunReport): number => sentences(events).length;
  return failedRuns(runs).toSorted(
    (a, b) => length(a) - length(b) || steps.indexOf(a.step) - steps.indexOf(b.step),
  );
}

export function holds({ runs }: CheckReport): boolean {
  return triedRuns(runs).length > 0 && failedRuns(runs).length === 0;
}

export function verdictOf({ runs, outputRecords }: CheckReport): string {
  const [tried, failed] = [triedRuns(runs), failedRuns(runs)];
  if (tried.length === 0) return 'No verdict: no disturbed run was completed.';
  if (failed.length === 0)
    return `Exactly-once held in ${plural(tried.length, 'disturbed run')}: each gave the undisturbed run's ${plural(outputRecords, 'record')}.`;
  const kinds = counted(failed.flatMap(({ anomalies }) => anomalies.map(({ kind }) => kind)));
  const byKind = kinds.map(([kind, count]) => `${kind} in ${formatCount(count)}`).join(', ');
  return `Not exactly-once: ${formatCount(failed.length)} of ${plural(tried.length, 'disturbed run')} failed (${byKind}).`;
}

/** What the verdict does not cover. */
export function limitsOf({ runs }: CheckReport): string[] {
  const untried = counted(runs.flatMap(({ reason }) => reason ?? [])).map(
    ([reason, count]) => `${plural(count, 'run counts', 'runs count')} as untried: ${reason}.`,
  );
  return [...untried, LIMITS];
}

function counted(items: string[]): [string, number][] {
  return Array.from(new Set(items), (item) => [item, items.filter((other) => other === item).length]);
}

export function titleOf({ disturbance, step }: RunReport): string {
  const [api, nth] = step.split(':');
  const name = `${api} number ${nth}`;
  return {
    'kill-before': `killed before ${name} takes effect`,
    'kill-after': `killed after ${name} takes effect`,
    'lose-response': `the response to ${name} is lost`,
    freeze: `frozen at ${name}, replaced, and thawed`,
  }[disturbance];
}

/** A run's story, a sentence a line. A long one keeps its disturbance and what follows. */
export function storyOf({ events }: RunReport): string[] {
  const lines = sentences(events);
  if (lines.length <= MAX_STORY_LINES) return lines;
  const struck = events.findIndex((event) => event.kind === 'step' && event.fate);
  const start = Math.max(0, sentences(events.slice(0, struck)).length - MAX_STORY_LINES / 3);
  const after = lines.length - start - MAX_STORY_LINES;
  return [
    ...(start > 0 ? [`(${plural(start, 'earlier step')})`] : []),
    ...lines.slice(start, start + MAX_STORY_LINES),
    ...(after > 0 ? [`(${plural(after, 'later step')})`] : []),
  ];
}

function sentences(events: RunEvent[]): string[] {
  return events
    .filter((event) => event.kind !== 'step' || event.error || event.fate || !MINOR_APIS.includes(event.api))
    .map(sentence)
    .filter((line, index, all) => line !== all[index - 1]);
}

function sentence(event: RunEvent): string {
  if (event.kind === 'jump')
    return `The broker's clock jumps ${formatDuration(event.ms)}, and ${event.reason}.`;
  const who = `Instance ${event.instance}`;
  if (event.kind === 'exit') return `${who} exits with ${event.status}.`;
  if (event.kind !== 'step')
    return `${who} ${{ start: 'starts', kill: 'is killed', freeze: 'is frozen', thaw: 'wakes up' }[event.kind]}.`;
  const { action, error, fate, api } = event;
  if (fate === 'unsent' || fate === 'held') return `${who} is about to ${action}.`;
  if (error) return `${who} tries to ${action}, and gets ${error}.`;
  // An action starts with its verb.
  const does = action.replace(' ', 's ');
  if (fate !== 'unanswered') return `${who} ${does}.`;
  if (READS.includes(api)) return `${who} is about to ${action}, but the response never reaches it.`;
  return `${who} ${does}, but the response never reaches it.`;
}

import { CodecError } from '../runtime/errors.js';
import { checkKeys } from '../runtime/options.js';
import { escapeMarkup, formatBytes, formatCount } from '../text/index.js';
import { withParams } from './edits.js';
import { withoutAnswer } from './handout.js';
import { groupStateMachine, producerStateMachine } from './machines.js';
import { type Run, runScenario } from './run.js';
import type { Scenario } from './scenario.js';
import { defaultsOf, variantOf } from './settings.js';

const MAX_EVENTS = 50_000;
const MAX_BYTES = 32 << 20;
const MAX_SWITCHES = 32;

/**
 * Runs a scenario and each of its switches, and returns one HTML file that plays them with no network.
 * `withoutAnswer` leaves out what the function of that name does, and the outcome too.
 */
export async function exportHtml(
  scenario: Scenario | string,
  options: { withoutAnswer?: boolean } = {},
): Promise<string> {
  checkKeys(options, ['withoutAnswer'], 'options');
  let first = runScenario(scenario);
  if (options.withoutAnswer) first = runScenario({ ...withoutAnswer(first.scenario), outcome: undefined });
  const [{ playerPage }, { fieldsOf }, core] = await Promise.all([
    import('./player.js'),
    import('./fields.js'),
    import('../index.js'),
  ]);
  await core.init();

  const takes: string[] = [];
  let [events, bytes] = [0, 0];
  for (const run of withOtherEndings(first)) {
    events += run.events.length;
    if (events > MAX_EVENTS) throw tooLarge(`${formatCount(MAX_EVENTS)} events`);
    const machines = {
      java: producerStateMachine('java'),
      python: producerStateMachine('kafka-python'),
      classic: groupStateMachine('classic'),
      consumer: groupStateMachine('consumer'),
      coordinator: core.transactionStateMachine(run.transactionVersion),
    };
    const fields = run.events.map((event) => (event.routine ? undefined : fieldsOf(event)));
    // The run has the captions that are true of it, and the page needs nothing else of the script.
    const { story, steps, ...prose } = run.scenario;
    const json = JSON.stringify({ run: { ...run, scenario: prose }, machines, fields }, forPlayer);
    const take = json.replaceAll('<', '\\u003c');
    bytes += new Blob([take]).size;
    if (bytes > MAX_BYTES) throw tooLarge(formatBytes(MAX_BYTES));
    takes.push(take);
  }
  const { title, name = 'A scenario' } = first.scenario;
  return playerPage(escapeMarkup(title ?? name), `[${takes.join()}]`);
}

function* withOtherEndings(first: Run): Generator<Run> {
  yield first;
  const { scenario } = first;
  const { switches = [] } = scenario;
  if (switches.length === 0) return;
  if (switches.length > MAX_SWITCHES) throw tooLarge(`${MAX_SWITCHES} switches`);
  for (const changes of [{}, ...switches.map(({ set }) => set)]) {
    const other = withParams(scenario, { ...defaultsOf(scenario), ...changes });
    if (variantOf(other) !== variantOf(scenario)) yield runScenario(other);
  }
}

function forPlayer(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return { $bigint: String(value) };
  return value instanceof Uint8Array ? undefined : value;
}

function tooLarge(limit: string): CodecError {
  return new CodecError('LIMIT_EXCEEDED', `an HTML file holds at most ${limit}, over all its endings`);
}

import type { RunReport } from '../generated/sim.js';
import { CodecError, invalidValue } from '../runtime/errors.js';
import { withSimulator } from './module.js';
import type { ParamValue, Scenario } from './scenario.js';

/** Values for a scenario's parameters. `undefined` leaves one as it is. */
export type Params = Record<string, ParamValue | bigint | undefined>;

/** Everything that happened in one run. Offsets and producer ids are `bigint`s. */
export interface Run extends RunReport {
  /** The scenario with its parameters set. As JSON, it is a file that reproduces this run. */
  scenario: Scenario;
}

/** The names of the lessons, in teaching order. */
export function lessonNames(): string[] {
  return withSimulator((sim) => sim.lessonNames());
}

/** A fresh copy of a lesson, or of `sandbox`. */
export function lesson(name: string): Scenario {
  if (typeof name !== 'string') throw invalidValue('name', "a lesson's name", name);
  return JSON.parse(withSimulator((sim) => sim.lessonSource(name)));
}

/** Runs a lesson, with any of its parameters changed. */
export function runLesson(name: string, params?: Params): Run {
  return runScenario(lesson(name), params);
}

/** Runs a scenario, or the text of a scenario file. A bad one throws a `CodecError` with its `path`. */
export function runScenario(scenario: Scenario | string, params?: Params): Run {
  const text = scenarioText(scenario);
  const chosen = jsonOf(params ?? {}, 'params');
  const report: RunReport = withSimulator((sim) => sim.run(text, chosen));
  const copy: Scenario = JSON.parse(text.trimStart());
  if (chosen !== '{}') copy.set = { ...copy.set, ...JSON.parse(chosen) };
  const inDeclaredOrder = Object.keys(copy.outcome ?? {}).map((name) => [name, report.outcome[name]]);
  return { ...report, outcome: Object.fromEntries(inDeclaredOrder), scenario: copy };
}

export function scenarioText(scenario: Scenario | string): string {
  return typeof scenario === 'string' ? scenario : jsonOf(checkScenario(scenario), 'scenario');
}

/** Runs and scenarios are easily mixed up, as each edit takes one and gives the other. */
export function checkScenario(scenario: Scenario): Scenario {
  if (typeof scenario === 'object' && scenario !== null && !('events' in scenario && 'scenario' in scenario))
    return scenario;
  throw invalidValue('scenario', 'a scenario, such as lesson(name) or run.scenario', scenario);
}

export function checkRun(run: Run): void {
  if (!Array.isArray(run?.events)) throw invalidValue('run', 'what runLesson or runScenario returned', run);
}

function jsonOf(object: unknown, name: string): string {
  if (Object.prototype.toString.call(object) !== '[object Object]')
    throw invalidValue(name, 'an object', object);
  try {
    return JSON.stringify(object, exactly);
  } catch (error) {
    if (error instanceof CodecError) throw error;
    throw new CodecError('INVALID_VALUE', `${name} cannot be written as JSON: ${error}`, { path: name });
  }
}

/** Refuses the values that `JSON.stringify` would quietly change. */
function exactly(key: string, value: unknown): unknown {
  const number = typeof value === 'bigint' ? Number(value) : value;
  if (typeof number === 'number' && !(Math.abs(number) <= Number.MAX_SAFE_INTEGER))
    throw invalidValue(key, 'a whole number', value);
  if (typeof value === 'function' || value instanceof RegExp) throw invalidValue(key, 'a JSON value', value);
  return number;
}

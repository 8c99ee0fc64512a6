// A scenario's parameters. The page takes this file from the source too: it has no state, and is not public.
import type { ParamValue, Scenario } from './scenario.js';

type Values = Record<string, ParamValue>;

export function defaultsOf({ params = {} }: Scenario): Values {
  return Object.fromEntries(Object.entries(params).map(([name, param]) => [name, param.default]));
}

export function paramsOf(scenario: Scenario): Values {
  return { ...defaultsOf(scenario), ...scenario.set };
}

/** The lesson as told, one of its switches by number, or something that the user made. */
export type Variant = 'told' | number | 'own';

export function variantOf(scenario: Scenario): Variant {
  if (scenario.extraFaults?.length || scenario.stopScriptAtMs !== undefined) return 'own';
  const chosen = JSON.stringify(paramsOf(scenario));
  const gives = (changes: Values) => JSON.stringify({ ...defaultsOf(scenario), ...changes }) === chosen;
  if (gives({})) return 'told';
  const index = scenario.switches?.findIndex(({ set }) => gives(set)) ?? -1;
  return index < 0 ? 'own' : index;
}

/** A parameter's or a measure's value, for people. */
export function valueText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return (Array.isArray(value) ? value.join(', ') : String(value ?? '')) || 'none';
}

/** How a run differs from the one that the `intro` describes. Empty if it does not. */
export function differencesOf(scenario: Scenario): string {
  const chosen = paramsOf(scenario);
  const settings = Object.entries(scenario.params ?? {})
    .filter(([name, param]) => JSON.stringify(chosen[name]) !== JSON.stringify(param.default))
    .map(
      ([name, param]) => `${param.label}: ${valueText(chosen[name])} (as told: ${valueText(param.default)}).`,
    );
  const faults = scenario.extraFaults?.length ? ['Messages are dropped, delayed or cut off by hand.'] : [];
  const fork = scenario.stopScriptAtMs === undefined ? [] : ['The script is stopped part of the way.'];
  return [...settings, ...faults, ...fork].join(' ');
}

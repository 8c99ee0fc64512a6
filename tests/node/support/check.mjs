// Runs `kafka-xray check` on a program that reads `orders` and writes `results`, as the exercises do.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { MAIN } from './command.mjs';

export const exercise = (path) => fileURLToPath(new URL(`../../../exercises/${path}`, import.meta.url));

export function startCheck(flags, command, env = {}) {
  const topics = ['--input', 'orders', '--output', 'results', '--group', 'exercise'];
  return spawn(process.execPath, [MAIN, 'check', ...topics, ...flags, '--', ...command], {
    env: { ...process.env, ...env },
  });
}

export async function runCheck(flags, command, env) {
  const child = startCheck(flags, command, env);
  const [[code], stdout, stderr] = await Promise.all([
    once(child, 'exit'),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { code, stdout, stderr };
}

/** The last line of `--json`, with the exit code and the different kinds of anomaly. */
export async function verdictOf(flags, command, env) {
  const { code, stdout, stderr } = await runCheck(['--json', ...flags], command, env);
  if (!stdout) throw new Error(stderr);
  const verdict = JSON.parse(stdout.trim().split('\n').at(-1));
  return { ...verdict, code, kinds: [...new Set(verdict.anomalies.map(({ kind }) => kind))].sort() };
}

export const onlyFlags = (...runs) => runs.flatMap((run) => ['--only', run]);

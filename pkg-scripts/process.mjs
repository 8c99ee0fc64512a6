import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** Downloaded tools live here, outside version control. */
export const cache = join(root, '.cache');

/**
 * Runs a program from the repository root, and ends this script if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, args, env = process.env) {
  // Standard output stays clean for `npm pack`, which runs the build and then prints a file name.
  const output = process.env.npm_lifecycle_event === 'prepare' ? 2 : 1;
  const { status, error } = spawnSync(program, args, { cwd: root, env, stdio: [0, output, 2] });
  if (status !== 0) fail(`${[program, ...args].join(' ')} failed${error ? `: ${error.message}` : ''}`);
}

/**
 * Runs a program quietly.
 * @param {string} program
 * @param {string[]} args
 * @returns {string | undefined} Its output, or nothing if it is missing or fails.
 */
export function probe(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * Runs a script from an installed npm package.
 * @param {string} script A path under node_modules.
 * @param {string[]} args
 */
export function runTool(script, args) {
  run(process.execPath, [join(root, 'node_modules', script), ...args]);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

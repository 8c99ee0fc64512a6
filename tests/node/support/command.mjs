import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));

/** Runs the command to its end. */
export const cli = (args, input = '') =>
  spawnSync(process.execPath, [MAIN, ...args], { input, encoding: 'utf8' });

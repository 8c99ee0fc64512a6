import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cache, run } from './process.mjs';
import { requirePrograms } from './system.mjs';

/**
 * Installs a Python package under `.cache`, once.
 * @param {string} name
 * @param {string} version
 * @returns {string} The folder that holds its modules, with its programs in `bin`.
 */
export function pipFolder(name, version) {
  const folder = join(cache, `${name}-${version}`);
  if (existsSync(folder)) return folder;
  requirePrograms({ pip3: 'python3-pip' });
  const unfinished = `${folder}.unfinished`;
  rmSync(unfinished, { recursive: true, force: true });
  run('pip3', ['install', '--quiet', '--target', unfinished, `${name}==${version}`]);
  renameSync(unfinished, folder);
  return folder;
}

import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cache, fail, probe, run } from './process.mjs';

/**
 * Installs conda-forge packages under `.cache`, once.
 * @param {string} name The folder to install into.
 * @param {string[]} packages
 * @returns {string} The folder that holds their programs.
 */
export function condaBin(name, packages) {
  const prefix = join(cache, name);
  const complete = join(prefix, '.complete');
  if (!existsSync(complete)) {
    if (!probe('micromamba', ['--version'])) {
      fail(`installing ${packages.join(' ')} needs micromamba on PATH; see mamba.readthedocs.io`);
    }
    rmSync(prefix, { recursive: true, force: true });
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages]);
    writeFileSync(complete, '');
  }
  return join(prefix, 'bin');
}

// Folders under .cache/kafka that are built once, however many test processes ask at a time.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { waitFor } from './wait.mjs';

const CACHE = fileURLToPath(new URL('../../../.cache/kafka', import.meta.url));

/** Returns the folder for `name` and `inputs`, calling `build(emptyFolder)` if it is missing. */
export async function cachedFolder(name, inputs, build) {
  const digest = createHash('sha256').update(inputs.join('\0')).digest('hex').slice(0, 12);
  const folder = join(CACHE, `${name}-${digest}`);
  if (existsSync(folder)) return folder;

  mkdirSync(CACHE, { recursive: true });
  const lock = `${folder}.lock`;
  await waitFor(`the lock ${lock}`, () => tryLock(lock), { timeoutMs: 1_200_000 });
  const unfinished = `${folder}.${process.pid}`;
  try {
    if (existsSync(folder)) return folder;
    mkdirSync(unfinished, { recursive: true });
    await build(unfinished);
    if (!existsSync(folder)) renameSync(unfinished, folder);
    return folder;
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
    rmSync(lock, { force: true });
  }
}

function tryLock(lock) {
  try {
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
    if (holderHasDied(lock)) rmSync(lock, { force: true });
    return false;
  }
}

function holderHasDied(lock) {
  try {
    process.kill(Number(readFileSync(lock, 'utf8')), 0);
    return false;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}

// Finds the files under the paths given, in an order that suits a running broker.
import { existsSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { LogFile } from '../../log/index.js';
import { escapeText } from '../../text/index.js';
import { reading, reasonOf, unreadable } from '../support/files.js';
import { notice } from '../support/output.js';
import { fileAt, onDisk } from './paths.js';

const LOG_START_CHECKPOINT = 'log-start-offset-checkpoint';
const DEEPEST = 12;
const LARGEST_CHECKPOINT = 32 << 20;

type Found = Map<string, LogFile>;

const isCheckpoint = (path: string): boolean => path.endsWith('-checkpoint');

/**
 * Files grow while they are listed. Taken in this order, no checkpoint is newer than the segments,
 * and no coordinator's log is older than the partitions.
 */
function inOrder(paths: string[]): string[] {
  const rank = (path: string) => (isCheckpoint(path) ? 0 : path.includes('__transaction_state-') ? 2 : 1);
  return paths.sort((a, b) => rank(a) - rank(b));
}

/** The files that these paths name or hold, each once. */
export async function filesUnder(paths: string[]): Promise<LogFile[]> {
  const found: Found = new Map();
  const visited = new Set<string>();
  for (const given of inOrder([...paths])) {
    const path = resolve(given);
    if (given === '-') found.set(given, found.get(given) ?? (await fileAt(given, 'standard input')));
    else if (!reading(given, () => statSync(path)).isDirectory()) found.set(path, await fileAt(path));
    else {
      addLogStart(path, found);
      addDirectory(path, 1, found, visited);
    }
  }
  return [...found.values()];
}

function addDirectory(directory: string, depth: number, found: Found, visited: Set<string>): void {
  const paths = unlessGone(directory, () => {
    // A link may lead back to a directory above.
    const { dev, ino } = statSync(directory, { bigint: true });
    const identity = `${dev}:${ino || directory}`;
    const names = visited.has(identity) ? [] : readdirSync(directory).sort();
    visited.add(identity);
    return names.map((name) => join(directory, name));
  });
  for (const path of inOrder(paths ?? [])) {
    const stats = unlessGone(path, () => statSync(path));
    if (!stats || basename(path) === 'lost+found') continue;
    if (stats.isFile()) addFile(path, stats, found);
    else if (!stats.isDirectory())
      notice(`${escapeText(path)}: skipped: it is neither a file nor a directory`);
    else if (depth < DEEPEST) addDirectory(path, depth + 1, found, visited);
    else
      notice(`${escapeText(path)}: skipped: it is more than ${DEEPEST} directories deep; give it as a path`);
  }
}

/** A running broker deletes files and directories at any time. */
function unlessGone<T>(path: string, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw unreadable(path, error);
    notice(`${escapeText(path)}: skipped: it has just been deleted, or is a link to nothing`);
    return undefined;
  }
}

/** A broker replaces its checkpoints every few seconds, so they are read at once. */
function addFile(path: string, stats: Stats, found: Found): void {
  try {
    const isHeld = isCheckpoint(path) && stats.size <= LARGEST_CHECKPOINT;
    found.set(path, { name: path, data: isHeld ? readFileSync(path) : onDisk(path, stats) });
  } catch (error) {
    notice(`${escapeText(path)}: not used: ${reasonOf(error)}`);
  }
}

/** The log start only ever rises, so even a stale checkpoint of it is safe to use unasked. */
function addLogStart(directory: string, found: Found): void {
  const path = join(dirname(directory), LOG_START_CHECKPOINT);
  if (!/-\d+$/.test(basename(directory)) || found.has(path) || !existsSync(path)) return;
  const stats = unlessGone(path, () => statSync(path));
  if (stats) addFile(path, stats, found);
}

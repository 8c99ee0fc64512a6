// Lends files on disk to the log reader. They are only ever opened for reading.
import {
  closeSync,
  existsSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { LogFile, RandomAccess } from '../../log/index.js';
import { streamFile, unreadable } from '../support/files.js';
import { notice } from '../support/output.js';

const LOG_START_CHECKPOINT = 'log-start-offset-checkpoint';
/** A partition directory, the log directory above it, or a folder of those. */
const DEEPEST = 3;
const HELD_BYTES = 32 << 20;

/** Each read is copied into wasm before the next starts, so they can share a buffer. */
let buffer = new Uint8Array(0);
/** Only the latest file stays open: a partition can have thousands. */
let latest: { path: string; descriptor: number } | undefined;

function descriptorOf(path: string): number {
  if (latest?.path !== path) {
    const descriptor = openSync(path, 'r');
    if (latest) closeSync(latest.descriptor);
    latest = { path, descriptor };
  }
  return latest.descriptor;
}

function onDisk(path: string, size: number, open = () => descriptorOf(path)): RandomAccess {
  const read = (position: number, length: number): Uint8Array => {
    if (buffer.length < length) buffer = new Uint8Array(length);
    let filled = 0;
    for (let count = -1; filled < length && count !== 0; filled += count) {
      count = readSync(open(), buffer, filled, length - filled, position + filled);
    }
    return buffer.subarray(0, filled);
  };
  return { size, read: (position, length) => attempt(path, () => read(position, length)) };
}

function attempt<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** A pipe can be read only once, so a long one is kept in a temporary file. */
async function spooled(path: string): Promise<LogFile['data']> {
  const held: Uint8Array[] = [];
  let size = 0;
  let descriptor: number | undefined;
  for await (const chunk of streamFile(path)) {
    held.push(chunk);
    size += chunk.length;
    if (size <= HELD_BYTES) continue;
    descriptor ??= temporaryFile();
    for (const piece of held.splice(0)) {
      for (let written = 0; written < piece.length; ) written += writeSync(descriptor, piece, written);
    }
  }
  return descriptor === undefined ? Buffer.concat(held) : onDisk(path, size, () => descriptor);
}

function temporaryFile(): number {
  const directory = mkdtempSync(join(tmpdir(), 'kafka-xray-'));
  const descriptor = openSync(join(directory, 'input'), 'w+');
  const remove = () => rmSync(directory, { recursive: true, force: true });
  // Without a name it vanishes however the process ends. Windows may refuse that while it is open.
  if (process.platform === 'win32') process.on('exit', remove);
  else remove();
  return descriptor;
}

/** One file, pipe or standard input, under the name given. */
export async function fileAt(path: string, name = path): Promise<LogFile> {
  const stats = path === '-' ? undefined : attempt(path, () => statSync(path));
  return { name, data: stats?.isFile() ? onDisk(path, stats.size) : await spooled(path) };
}

/** The files that these paths name or hold, each once. */
export async function filesUnder(paths: string[]): Promise<LogFile[]> {
  const files = new Map<string, LogFile>();
  const addDirectory = (directory: string, depth: number): void => {
    for (const name of attempt(directory, () => readdirSync(directory)).sort()) {
      const path = join(directory, name);
      // A live broker may have deleted it since.
      const stats = attempt(path, () => statSync(path, { throwIfNoEntry: false }));
      if (stats?.isFile()) files.set(path, { name: path, data: onDisk(path, stats.size) });
      else if (stats?.isDirectory() && depth < DEEPEST && name !== 'lost+found')
        addDirectory(path, depth + 1);
    }
  };
  for (const given of paths) {
    const path = resolve(given);
    if (given === '-') files.set(given, files.get(given) ?? (await fileAt(given, 'standard input')));
    else if (!attempt(given, () => statSync(path)).isDirectory()) files.set(path, await fileAt(path));
    else {
      addDirectory(path, 1);
      await addLogStart(path, files);
    }
  }
  return [...files.values()];
}

/** The log start only ever rises, so even a stale checkpoint of it is safe to use unasked. */
async function addLogStart(directory: string, files: Map<string, LogFile>): Promise<void> {
  const path = join(dirname(directory), LOG_START_CHECKPOINT);
  if (!/-\d+$/.test(basename(directory)) || files.has(path) || !existsSync(path)) return;
  try {
    descriptorOf(path);
    files.set(path, await fileAt(path));
  } catch (error) {
    notice(unreadable(path, error).message);
  }
}

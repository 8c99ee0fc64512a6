// Lends files on disk to the log reader. They are only ever opened for reading.
import {
  closeSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { LogFile, RandomAccess } from '../../log/index.js';
import { reading, reasonOf, streamFile } from '../support/files.js';

const HELD_BYTES = 32 << 20;

/** Each read is copied into wasm before the next starts, so they can share a buffer. */
let buffer = new Uint8Array(0);
/** Only the latest file stays open: a partition can have thousands. */
let latest: { path: string; descriptor: number } | undefined;

/** A broker renames a segment that it deletes or compacts, and keeps it so for a minute. */
function currentPath(path: string, { ino }: Stats): string {
  const renamed = `${path}.deleted`;
  const isRenamed = path.endsWith('.log') && statSync(renamed, { throwIfNoEntry: false })?.ino === ino;
  return isRenamed ? renamed : path;
}

function descriptorOf(path: string, stats: Stats): number {
  if (latest?.path !== path) {
    const descriptor = openSync(currentPath(path, stats), 'r');
    if (latest) closeSync(latest.descriptor);
    latest = { path, descriptor };
  }
  return latest.descriptor;
}

/** A file as it was when `stats` were taken: what is appended later is not read. */
export function onDisk(path: string, stats: Stats): RandomAccess {
  return readable(path, stats.size, () => descriptorOf(path, stats));
}

function readable(path: string, size: number, open: () => number): RandomAccess {
  const read = (position: number, length: number): Uint8Array => {
    if (buffer.length < length) buffer = new Uint8Array(length);
    let filled = 0;
    for (let count = -1; filled < length && count !== 0; filled += count) {
      count = readSync(open(), buffer, filled, length - filled, position + filled);
    }
    return buffer.subarray(0, filled);
  };
  return { size, read: (position, length) => reading(path, () => read(position, length)) };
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
    try {
      descriptor ??= temporaryFile();
      for (const piece of held.splice(0)) writeFileSync(descriptor, piece);
    } catch (error) {
      throw new Error(`cannot write a temporary copy of the input in ${tmpdir()}: ${reasonOf(error)}`);
    }
  }
  return descriptor === undefined ? Buffer.concat(held) : readable(path, size, () => descriptor);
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
  const stats = path === '-' ? undefined : reading(path, () => statSync(path));
  return { name, data: stats?.isFile() ? onDisk(path, stats) : await spooled(path) };
}

import { fstatSync, openSync, readSync } from 'node:fs';
import { KEY_LOG_CUTOFF_BYTES, type KeyLogs } from '../../../capture/keys.js';
import { UsageError } from '../../support/command.js';
import { reading } from '../../support/files.js';

const PIECE_BYTES = 1 << 16;
const LINE_FEED = 0x0a;

/** Follows these files as they grow, as they do while a capture is piped in live. */
export function keyLogsAt(paths: string[]): KeyLogs {
  if (paths.includes('-')) throw new UsageError('--keylog needs a file, not standard input');
  // Opening it would fail with a message that quotes it.
  if (paths.some((path) => /[\da-f]{64}\W+[\da-f]{64}/i.test(path))) {
    throw new UsageError("--keylog needs the file's name, not its content");
  }
  const followers = paths.map((name) => ({ name, more: follower(name) }));
  return () =>
    followers.flatMap(({ name, more }) => {
      const bytes = reading(name, more);
      return bytes ? [{ name, bytes }] : [];
    });
}

/** Gives all of the file at first, and from then on any whole lines that it has gained. */
function follower(path: string): () => Uint8Array | undefined {
  const descriptor = reading(path, () => openSync(path, 'r'));
  const canGrow = fstatSync(descriptor).isFile();
  let lastLine: Buffer | undefined;
  return () => {
    const isFirst = lastLine === undefined;
    if (!(isFirst || canGrow)) return undefined;
    const bytes = readOn(descriptor, lastLine ?? Buffer.alloc(0));
    const end = bytes.lastIndexOf(LINE_FEED) + 1;
    lastLine = Buffer.from(bytes.subarray(end));
    return isFirst ? bytes : end > 0 ? bytes.subarray(0, end) : undefined;
  };
}

function readOn(descriptor: number, start: Buffer): Buffer {
  const pieces = [start];
  for (let size = start.length; size < KEY_LOG_CUTOFF_BYTES; ) {
    const piece = Buffer.allocUnsafe(PIECE_BYTES);
    const length = readSync(descriptor, piece);
    if (length === 0) break;
    pieces.push(piece.subarray(0, length));
    size += length;
  }
  return Buffer.concat(pieces);
}

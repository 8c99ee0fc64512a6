import { createReadStream, existsSync } from 'node:fs';
import type { InputKind } from '../../inspect/identify.js';
import { readAtMost } from '../../node/read.js';
import { CodecError } from '../../runtime/errors.js';
import { fileText } from '../../text/file.js';
import { escapeText } from '../../text/index.js';
import { UsageError } from './command.js';
import { redirected } from './wrong-input.js';

const MAX_WHOLE_INPUT_BYTES = 2 ** 30;
/** Hex, base64 of a frame, JSON or a literal, where a file's name belongs. */
const INLINE_DATA = /^(?:(?:0x)?[\da-f :]{16,}$|AAA[\w+/=-]{13,}$|[[{<]|b?['"]|\\x)/i;

const REASONS: Record<string, string> = {
  EACCES: 'permission denied',
  EISDIR: 'it is a directory',
  ENOENT: 'no such file or directory',
  ENOTDIR: 'part of the path is not a directory',
};

/** The one optional FILE argument. `-` stands for standard input. */
export function fileArgument(positionals: string[]): string {
  if (INLINE_DATA.test(positionals.join(' ')) && !existsSync(positionals[0]))
    throw new UsageError("the argument must be a file. Pipe the data itself in: echo '…' | kafka-xray …");
  if (positionals.length > 1) throw new UsageError(`expected one file, found ${positionals.length}`);
  return positionals[0] ?? '-';
}

/** Reads a file, or standard input for `-`, piece by piece. */
export async function* streamFile(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* path === '-' ? process.stdin : createReadStream(path, { highWaterMark: 1 << 20 });
  } catch (error) {
    const failure = unreadable(path, error);
    if ((error as NodeJS.ErrnoException).code === 'EISDIR') {
      failure.message += '. For a partition or a log directory, use `log summary`';
    }
    throw failure;
  }
}

/** Reads all of a file, or of standard input for `-`. */
export async function readWholeFile(path: string): Promise<Uint8Array> {
  const bytes = await readAtMost(streamFile(path), MAX_WHOLE_INPUT_BYTES);
  if (!bytes) throw new CodecError('LIMIT_EXCEEDED', 'the input is larger than 1 GiB');
  return bytes;
}

/** Reads the text of a JSON file, or of standard input for `-`. */
export async function readJsonText(path: string, own?: InputKind): Promise<string> {
  const bytes = await readWholeFile(path);
  const text = fileText(bytes);
  if (text !== undefined) return text;
  const message = 'expected JSON, but the input is not valid UTF-8 or UTF-16';
  throw redirected(new CodecError('MALFORMED', message), bytes, path, own);
}

/** Words a file system error for people. */
export function reasonOf(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return REASONS[code] ?? message;
}

export function unreadable(path: string, error: unknown): Error {
  return new Error(`cannot read ${path === '-' ? 'standard input' : escapeText(path)}: ${reasonOf(error)}`);
}

/** Runs `action`, and words its failure as one to read `path`. */
export function reading<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw unreadable(path, error);
  }
}

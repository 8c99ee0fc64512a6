import { createReadStream } from 'node:fs';
import { invalidConfig } from '../errors.js';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** Reads a properties file or a store. It may be a pipe, as in `--command-config <(…)`. */
export async function readSmallFile(path: string, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of createReadStream(path, { end: MAX_FILE_BYTES })) chunks.push(chunk);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw invalidConfig(`cannot read ${name}: ${code === 'ENOENT' ? 'no such file' : code}`);
  }
  const bytes = Buffer.concat(chunks);
  if (bytes.length > MAX_FILE_BYTES) throw invalidConfig(`${name} is larger than 4 MiB`);
  return bytes;
}

/** A property's value for a message. A stray backslash can pull a later, secret line into it. */
export function shown(value: string): string {
  return value.replace(/(password|=|-----).*/is, '…');
}

/** The properties of a file. An empty value counts as none, unless asked for with `raw`. */
export class Properties {
  readonly #values: Map<string, string>;

  constructor(values: Map<string, string>) {
    this.#values = values;
  }

  raw(name: string): string | undefined {
    const value = this.#values.get(name);
    if (this.#values.has('config.providers') && /\$\{[^}:]{1,64}:/.test(value ?? '')) {
      throw invalidConfig(`${name} uses a config provider, which is not supported; write the value itself`);
    }
    return value;
  }

  get(name: string): string | undefined {
    return this.raw(name) || undefined;
  }

  milliseconds(name: string): number | undefined {
    const value = this.get(name);
    if (value === undefined) return undefined;
    if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) < 2 ** 31) return Number(value);
    throw invalidConfig(`${name} must be a positive number of milliseconds, not "${shown(value)}"`);
  }

  /** The first name that matches. */
  findName(pattern: RegExp): string | undefined {
    return [...this.#values.keys()].find((name) => pattern.test(name));
  }
}

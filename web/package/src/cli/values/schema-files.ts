// The files that --schema names, and those that they import.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { readAtMost } from '../../node/read.js';
import { payloadModule } from '../../payload/module.js';
import type { SchemaFile } from '../../payload/types.js';
import { schemaText } from '../../payload/values.js';
import { CodecError } from '../../runtime/errors.js';
import { integerFlag, UsageError } from '../support/command.js';
import { reading, streamFile } from '../support/files.js';

const MOST_FILES = 2000;
/** Room for a schema at its limit, in UTF-16. */
const LARGEST_FILE = 8 << 20;

async function read(path: string): Promise<SchemaFile> {
  const bytes = await readAtMost(streamFile(path), LARGEST_FILE);
  if (!bytes) throw new CodecError('LIMIT_EXCEEDED', `${path}: a schema may take 4 MiB`);
  return { name: path, text: await schemaText(bytes) };
}

function pathsUnder(path: string, id: number | undefined): string[] {
  if (path === '-' || !reading(path, () => statSync(path)).isDirectory()) return [path];
  if (id !== undefined) throw new UsageError(`--schema ${id}= needs a file, and ${path} is a directory`);
  const names = reading(path, () => readdirSync(path, { recursive: true, encoding: 'utf8' }));
  const paths = names.filter((name) => /\.(avsc|proto)$/i.test(name)).map((name) => join(path, name));
  if (paths.length === 0) throw new Error(`${path} holds no .avsc or .proto file`);
  return paths.sort();
}

/** An import counts from the root of a source tree, which is the importer's directory or one above it. */
function locate(imported: string, importer: string): string | undefined {
  if (isAbsolute(imported) || imported.split(/[/\\]/).includes('..') || !imported.endsWith('.proto'))
    return undefined;
  for (let directory = dirname(resolve(importer)); ; directory = dirname(directory)) {
    if (existsSync(join(directory, imported))) return join(directory, imported);
    if (directory === dirname(directory)) return undefined;
  }
}

export async function schemaFiles(flags: string[]): Promise<SchemaFile[]> {
  const files: SchemaFile[] = [];
  const seen = new Set<string>();
  async function add(path: string, rest: Partial<SchemaFile>): Promise<void> {
    if (rest.id === undefined && seen.has(resolve(path))) return;
    if (files.length === MOST_FILES)
      throw new CodecError('LIMIT_EXCEEDED', `--schema names more than ${MOST_FILES} files`);
    seen.add(resolve(path));
    files.push({ ...(await read(path)), ...rest });
  }
  for (const flag of flags) {
    const [, digits, path = flag] = /^(\d+)=(.+)$/s.exec(flag) ?? [];
    const id = digits === undefined ? undefined : integerFlag('schema', digits, 1, 2 ** 31 - 1);
    for (const found of pathsUnder(path, id)) await add(found, { id });
  }
  for (const { name, text } of files) {
    for (const imported of payloadModule.exports.imports(text)) {
      const path = locate(imported, name);
      if (path) await add(path, { isImport: true });
    }
  }
  return files;
}

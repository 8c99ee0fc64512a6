// Schemas by id, as a Schema Registry answers for them and as it stores them in `_schemas`.
import type { LogPartition, Summary } from '../log/index.js';
import { CodecError } from '../runtime/errors.js';
import type { Source } from './types.js';

export const SCHEMAS_TOPIC = '_schemas';

const MOST_REFERENCES = 500;
const MOST_REFERENCED_CHARACTERS = 32 << 20;
const MOST_STORED_BYTES = 256 << 20;
/** No value is checked against a JSON Schema, so any will do. */
const ANY_JSON = '{"type":"object"}';

export interface RegisteredSchema {
  id?: number;
  subject?: string;
  version?: number;
  schema: string;
  schemaType?: string;
  references?: { name: string; subject: string; version: number }[];
}

export interface Registry {
  byId(id: number): Promise<RegisteredSchema | undefined>;
  byVersion(subject: string, version: number): Promise<RegisteredSchema | undefined>;
}

export function parseRegistered(json: string): RegisteredSchema | undefined {
  try {
    const { id, subject, version, schema, schemaType, references } = JSON.parse(json);
    const isSound = (references ?? []).every(
      ({ name, subject, version }: Record<string, unknown>) =>
        typeof name === 'string' && typeof subject === 'string' && Number.isInteger(version),
    );
    if (typeof schema === 'string' && isSound)
      return { id, subject, version, schema, schemaType, references };
  } catch {
    // It is something else: `_schemas` also holds settings and deletions.
  }
  return undefined;
}

/** The schema with this id, then all that it refers to. */
export async function sourcesOf(registry: Registry, id: number): Promise<Source[] | undefined> {
  const main = await registry.byId(id);
  if (!main) return undefined;
  if (main.schemaType === 'JSON') return [{ name: `schema ${id}`, text: ANY_JSON }];
  const sources = new Map([['', { name: `schema ${id}`, text: main.schema }]]);
  const pending = [main];
  let characters = 0;
  for (const { references } of pending) {
    for (const { name, subject, version } of references ?? []) {
      if (sources.has(name)) continue;
      if (pending.length > MOST_REFERENCES)
        throw new CodecError('LIMIT_EXCEEDED', `schema ${id} refers to more than ${MOST_REFERENCES} others`);
      const found = await registry.byVersion(subject, version);
      const lack = `schema ${id} refers to version ${version} of "${subject}", which the registry lacks`;
      if (!found) throw new CodecError('INVALID_VALUE', lack);
      characters += found.schema.length;
      if (characters > MOST_REFERENCED_CHARACTERS)
        throw new CodecError('LIMIT_EXCEEDED', `schema ${id} refers to more than 32 MiB of others`);
      sources.set(name, { name, text: found.schema });
      pending.push(found);
    }
  }
  return [...sources.values()];
}

export const holdsSchemas = ({ directory }: Summary): boolean => /(^|[/\\])_schemas-\d+$/.test(directory);

/** Deleted schemas count too, since old values still name them. */
export async function storedSchemas(partitions: LogPartition[]): Promise<RegisteredSchema[]> {
  const utf8 = new TextDecoder();
  const schemas: RegisteredSchema[] = [];
  let size = 0;
  for (const partition of partitions.filter(({ summary }) => holdsSchemas(summary))) {
    for await (const { value } of partition.records({ statuses: ['plain', 'committed'] })) {
      const schema = value && parseRegistered(utf8.decode(value));
      if (!schema) continue;
      size += value.length;
      if (size > MOST_STORED_BYTES)
        throw new CodecError('LIMIT_EXCEEDED', `${SCHEMAS_TOPIC} holds more than 256 MiB of schemas`);
      schemas.push(schema);
    }
  }
  return schemas;
}

export function registryOf(schemas: RegisteredSchema[]): Registry {
  // Each context counts ids for itself, and a value does not say which one it means.
  const isInContext = ({ subject }: RegisteredSchema) => Number(String(subject).startsWith(':.'));
  const ordered = [...schemas].sort((a, b) => isInContext(b) - isInContext(a));
  const ids = new Map(ordered.map((it) => [it.id, it]));
  const versions = new Map(ordered.map((it) => [`${it.version} ${it.subject}`, it]));
  return {
    byId: async (id) => ids.get(id),
    byVersion: async (subject, version) =>
      versions.get(`${version} ${subject}`) ??
      (version === -1 ? ordered.findLast((it) => it.subject === subject) : undefined),
  };
}

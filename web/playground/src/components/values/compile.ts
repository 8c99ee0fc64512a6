/** A worker's reader of values. */
import { registryOf, schemaText, Values } from '../../lib/payload';
import { parseSchemaId } from './schema-id';
import type { SchemaSet } from './schemas';

/** The module refuses more than half of this. */
const READ_BYTES = 9 << 20;

let latest: { version: number; values: Promise<Values>; withoutFiles?: Promise<Values> } | undefined;

async function compile({ files, registered }: SchemaSet): Promise<Values> {
  const read = files.map(async ({ name, data, id }) => ({
    name,
    id: parseSchemaId(id),
    text: await schemaText(new Uint8Array(await data.slice(0, READ_BYTES).arrayBuffer())),
  }));
  return Values.open({ files: await Promise.all(read), registries: async () => [registryOf(registered)] });
}

function compiled(schemas: SchemaSet): NonNullable<typeof latest> {
  if (latest?.version !== schemas.version) latest = { version: schemas.version, values: compile(schemas) };
  return latest;
}

/** Rejects if a file is no schema. */
export function valuesFor(schemas: SchemaSet): Promise<Values> {
  return compiled(schemas).values;
}

/** For showing values: the list of schemas says what is wrong with a file, and the rest goes on without. */
export function valuesDespiteErrors(schemas: SchemaSet): Promise<Values> {
  const kept = compiled(schemas);
  return kept.values.catch(() => {
    kept.withoutFiles ??= compile({ ...schemas, files: [] });
    return kept.withoutFiles;
  });
}

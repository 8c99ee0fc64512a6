// A Schema Registry at an address that the user gave. It is only read, and is told nothing but ids.
import { readAtMost } from '../../node/read.js';
import { parseRegistered, type RegisteredSchema, type Registry } from '../../payload/registry.js';
import { UsageError } from '../support/command.js';

const TIMEOUT_MS = 30_000;
const LARGEST_ANSWER = 16 << 20;
/** Binary values that only look framed name a new id each. */
const MOST_MISSES = 100;
const LOGIN_VARIABLE = 'SCHEMA_REGISTRY_BASIC_AUTH_USER_INFO';

function parseAddress(address: string): { base: string; login: string | undefined } {
  try {
    const { protocol, origin, pathname, username, password } = new URL(address);
    const login = username ? decodeURIComponent(`${username}:${password}`) : process.env[LOGIN_VARIABLE];
    if (/^https?:$/.test(protocol)) return { base: origin + pathname.replace(/\/+$/, ''), login };
  } catch {
    // The error would repeat the address, and any password in it.
  }
  throw new UsageError('--schema-registry must be an address such as http://HOST:8081');
}

export function httpRegistry(address: string): Registry {
  const { base, login } = parseAddress(address);
  const headers = {
    accept: 'application/vnd.schemaregistry.v1+json, application/json',
    ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
  };
  let misses = 0;

  async function ask(path: string): Promise<RegisteredSchema | undefined> {
    // A redirect could lead to an address that the user did not give.
    const response = await fetch(base + path, {
      headers,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { status } = response;
    const text = (await readAtMost(response.body, LARGEST_ANSWER))?.toString();
    if (text === undefined) throw new Error('its answer is larger than 16 MiB');
    // The registry's own codes for a missing subject, version or schema have five digits.
    if (status === 404 && /"error_code"\s*:\s*404\d\d/.test(text)) return undefined;
    if (status === 401 || status === 403)
      throw new Error(`it refused with status ${status}; set ${LOGIN_VARIABLE} to USER:PASSWORD`);
    if (status >= 300 && status < 400)
      throw new Error(
        `it redirects to ${response.headers.get('location')}; give that address if you trust it`,
      );
    const schema = response.ok && parseRegistered(text);
    if (schema) return schema;
    throw new Error(`it answered with status ${status}, and no schema; is this the registry's base address?`);
  }

  const get = (path: string) =>
    ask(path).catch((error: Error) => {
      const cause = (error.cause ?? error) as NodeJS.ErrnoException;
      throw new Error(`cannot get ${base}${path}: ${cause.message || cause.code}`);
    });
  return {
    async byId(id) {
      const schema = misses < MOST_MISSES ? await get(`/schemas/ids/${id}`) : undefined;
      if (!schema) misses++;
      return schema;
    },
    byVersion: (subject, version) =>
      get(`/subjects/${encodeURIComponent(subject)}/versions/${version}?deleted=true`),
  };
}

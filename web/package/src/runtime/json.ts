const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

// JSON allows these raw, but a terminal would act on them.
const INVISIBLE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

/**
 * Writes a decoded value as one line of JSON, as the command line does: a `bigint` becomes an exact
 * integer, and bytes become a string if they are valid UTF-8 and `{"base64": "…"}` if not.
 */
export function toJson(value: unknown): string {
  return write(value).replace(INVISIBLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function write(value: unknown): string {
  switch (typeof value) {
    case 'bigint':
    case 'boolean':
      return String(value);
    case 'number':
      if (Object.is(value, -0)) return '-0.0';
      return Number.isFinite(value) ? String(value) : `"${value}"`;
    case 'string':
      return JSON.stringify(value);
    case 'object':
      return value === null ? 'null' : writeObject(value);
    default:
      return 'null';
  }
}

function writeObject(value: object): string {
  if (value instanceof Uint8Array) return writeBytes(value);
  if (Array.isArray(value)) return `[${value.map(write).join(',')}]`;
  if ('toJSON' in value && typeof value.toJSON === 'function') {
    // Lazy records keep their fields on the prototype, and their own `toJSON` must round bigints.
    if (!hasEnumerableKey(value)) return write(value.toJSON());
  }
  let members = '';
  for (const key in value) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) members += `,${JSON.stringify(key)}:${write(member)}`;
  }
  return `{${members.slice(1)}}`;
}

function hasEnumerableKey(value: object): boolean {
  for (const _ in value) return true;
  return false;
}

function writeBytes(bytes: Uint8Array): string {
  try {
    return JSON.stringify(utf8.decode(bytes));
  } catch {
    return `{"base64":"${toBase64(bytes)}"}`;
  }
}

function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let start = 0; start < bytes.length; start += 8192) {
    binary += String.fromCharCode.apply(null, bytes.subarray(start, start + 8192) as unknown as number[]);
  }
  return btoa(binary);
}

import { toHex } from '../../../lib/format';
import type { Draft } from '../draft';
import { type Field, isDefault, type Values } from '../fields';
import { bracketed, escaped } from './layout';

function literal(value: unknown, fields: Field[] = []): string {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'string') return JSON.stringify(value).replace(/[<\u2028\u2029\p{C}]/gu, escaped);
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (value instanceof Uint8Array) {
    const text = new TextDecoder().decode(value);
    const isText = /^[ -~]+$/.test(text) && text.length === value.length;
    return isText
      ? `new TextEncoder().encode(${literal(text)})`
      : `new Uint8Array([${toHex(value, ', ').replace(/\w\w/g, '0x$&')}])`;
  }
  if (Array.isArray(value))
    return bracketed(
      '[',
      value.map((element) => literal(element, fields)),
      ']',
      '  ',
    );
  const members = Object.entries(value).flatMap(([key, member]) => {
    const field = fields.find(({ name }) => name === key);
    if (field ? isDefault(field, member) : member === undefined) return [];
    return `${key}: ${literal(member, field?.fields ?? [])}`;
  });
  return bracketed('{', members, '}', '  ');
}

function program(encoder: string, expression: string): string {
  return `import { ${encoder}, init } from 'kafka-xray';

await init();
const bytes = ${expression};
console.log(Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(''));
`;
}

/** A program that prints the batches as hex. `fields` describes one batch. */
export function batchesInJavaScript(batches: Values[], fields: Field[]): string {
  // `records` is required even when it is empty.
  const optional = fields.map((field) =>
    field.name === 'records' ? { ...field, default: undefined } : field,
  );
  const [only, ...others] = batches;
  if (only && others.length === 0) return program('encodeBatch', `encodeBatch(${literal(only, optional)})`);
  return program('encodeBatch', `${literal(batches, optional)}.flatMap((batch) => [...encodeBatch(batch)])`);
}

/** A program that prints the message as hex. */
export function messageInJavaScript({ kind, name, version, header, body }: Draft, fields: Field[]): string {
  const schema = [{ name: 'body', fields } as Field];
  if (kind !== 'message') {
    const encoder = kind === 'request' ? 'encodeRequest' : 'encodeResponse';
    return program(
      encoder,
      `${encoder}(${literal({ api: name, apiVersion: version, ...header, body }, schema)})`,
    );
  }
  const call = `encodeMessage(${literal({ message: name, version, body }, schema)})`;
  const { prefix } = header;
  return program(
    'encodeMessage',
    typeof prefix === 'number' ? `Uint8Array.of(${prefix >> 8}, ${prefix & 0xff}, ...${call})` : call,
  );
}

import { describeMessage, type FieldInfo } from '../../messages/tables.js';
import type { MessageName } from '../../messages/types.js';
import { CodecError, invalidValue } from '../../runtime/errors.js';
import { fromBase64 } from '../../text/index.js';
import { isObject } from './json-values.js';

// Values of the wrong shape pass through unchanged, for the encoder to refuse with their path.

const schemas = new Map<MessageName, FieldInfo[]>();

/** Undoes what `toJson` did to the int64s, floats and bytes of a body. */
export function bodyFromJson(json: unknown, message: MessageName): unknown {
  const fields = schemas.get(message) ?? describeMessage(message).fields;
  schemas.set(message, fields);
  return structFromJson(json, fields, '');
}

/** `prefix` is empty, or a path that ends in a dot. */
export function structFromJson(json: unknown, fields: FieldInfo[], prefix: string): unknown {
  if (!isObject(json)) return json;
  const struct = { ...json };
  for (const field of fields) {
    const [value, path] = [struct[field.name], prefix + field.name];
    if (value === undefined) continue;
    struct[field.name] = Array.isArray(value)
      ? value.map((element, index) => valueFromJson(element, field, `${path}[${index}]`))
      : valueFromJson(value, field, path);
  }
  if (Array.isArray(struct.unknownTaggedFields)) {
    struct.unknownTaggedFields = struct.unknownTaggedFields.map((tagged: unknown, index) => {
      const path = `${prefix}unknownTaggedFields[${index}].data`;
      return isObject(tagged) ? { ...tagged, data: bytesFromJson(tagged.data, path) } : tagged;
    });
  }
  return struct;
}

function valueFromJson(json: unknown, { type, fields }: FieldInfo, path: string): unknown {
  if (isObject(json) && 'masked' in json) {
    const message = `${path}: this secret is masked. Decode again with --show-secrets, or fill it in`;
    throw new CodecError('INVALID_VALUE', message, { path });
  }
  if (fields) return structFromJson(json, fields, `${path}.`);
  if (type === 'bytes' || type === 'records') return bytesFromJson(json, path);
  if (type === 'int64' && typeof json === 'string' && /^-?\d{1,19}$/.test(json)) return BigInt(json);
  if (type === 'float64' && (typeof json === 'bigint' || /^(NaN|-?Infinity)$/.test(String(json))))
    return Number(json);
  return json;
}

function bytesFromJson(json: unknown, path: string): unknown {
  if (typeof json === 'string') return Buffer.from(json);
  if (!isObject(json)) return json;
  const { base64, ...others } = json;
  const bytes = typeof base64 === 'string' && Object.keys(others).length === 0 && fromBase64(base64);
  if (bytes) return bytes;
  throw invalidValue(path, 'a string, or {"base64": "…"} with valid base64', base64 ?? json);
}

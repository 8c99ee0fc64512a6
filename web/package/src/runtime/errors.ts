/** What kind of thing went wrong. */
export type CodecErrorCode =
  | 'TRUNCATED'
  | 'MALFORMED'
  | 'BAD_CHECKSUM'
  | 'UNKNOWN_API'
  | 'UNSUPPORTED_VERSION'
  | 'LIMIT_EXCEEDED'
  | 'INVALID_VALUE'
  | 'NOT_KAFKA';

/** Bad input, with its cause and its place. The module stays usable afterwards. */
export class CodecError extends Error {
  override readonly name = 'CodecError';
  readonly code: CodecErrorCode;
  /** The position in the input of the value that could not be read. */
  declare readonly offset?: number;
  /** The field at fault, such as `topicData[0].name`. */
  declare readonly path?: string;

  constructor(code: CodecErrorCode, message: string, place: { offset?: number; path?: string } = {}) {
    super(message);
    this.code = code;
    if (place.offset !== undefined) this.offset = place.offset;
    if (place.path !== undefined) this.path = place.path;
  }
}

/** Throws what a wasm export threw, as a `CodecError` if it is one of ours. */
export function rethrow(thrown: unknown): never {
  if (!Array.isArray(thrown)) throw thrown;
  const [code, message, offset, path] = thrown as [CodecErrorCode, string, number?, string?];
  throw new CodecError(code, message, { offset, path });
}

/** An `INVALID_VALUE` error for the argument or field at `path`. */
export function invalidValue(path: string, expected: string, found: unknown): CodecError {
  return new CodecError('INVALID_VALUE', `${path}: expected ${expected}, found ${describe(found)}`, { path });
}

/** A short description of any value, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === 'string') {
    return `the string ${JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value)}`;
  }
  if (value === undefined) return 'nothing';
  if (Array.isArray(value)) return 'an array';
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return kind === 'Object' ? 'an object' : `an instance of ${kind}`;
}

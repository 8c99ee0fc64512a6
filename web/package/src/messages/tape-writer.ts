import { describe } from '../runtime/errors.js';
import { asBytes } from '../runtime/input.js';
import { scratch } from './scratch.js';

type Fields = Record<string, unknown>;

/** Puts one struct's fields on the tape, and counts those that were given. */
export type Write = (tape: TapeWriter, struct: Fields) => number;

// These mirror cell.rs.
const OMITTED = 0;
const NULL = 1;
const FALSE = 2;
const TRUE = 3;
const INT = 4;
const FLOAT = 5;
const BIGINT = 6;
const STRING = 7;
const BYTES = 8;
const ARRAY = 9;
const OBJECT = 10;
const KEY = 11;
const OTHER = 12;

// Below this, a loop beats the fixed cost of calling TextEncoder.
const SHORT_TEXT = 48;
const LONE_SURROGATE = /\p{Surrogate}/u;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

const utf8 = new TextEncoder();
const writeTag: Write = (tape, field) => tape.value(field.tag) + tape.value(field.data);

/**
 * Copies JavaScript values into wasm memory as they are. Rust checks them against the schema, and
 * so knows the path of any that is wrong.
 */
export class TapeWriter {
  length = 0;

  /** Writes a field that holds no structs. Gives 1 if it was given. */
  value(value: unknown): number {
    if (value === undefined) {
      this.cell(OMITTED, 0);
      return 0;
    }
    if (typeof value === 'object' && Array.isArray(value)) this.array(value);
    else this.scalar(value);
    return 1;
  }

  /** Writes a field that holds a struct or an array of them. Gives 1 if it was given. */
  nested(value: unknown, write: Write): number {
    if (typeof value !== 'object' || value === null) return this.value(value);
    if (Array.isArray(value)) this.array(value, write);
    else this.struct(value, write);
    return 1;
  }

  /** Writes a header, whose object also holds keys that are not the header's. */
  header(fields: readonly unknown[], unknownTaggedFields: unknown): void {
    this.cell(OBJECT, 0);
    for (let index = 0; index < fields.length; index++) this.value(fields[index]);
    this.nested(unknownTaggedFields, writeTag);
  }

  private struct(value: unknown, write: Write): void {
    if (typeof value !== 'object' || value === null) {
      this.scalar(value);
      return;
    }
    const struct = value as Fields;
    const start = this.length;
    this.cell(OBJECT, 0);
    const given = write(this, struct);
    let keys = 0;
    for (const _ in struct) keys++;
    if (given === 0 && (Symbol.iterator in struct || describe(struct) !== 'an object')) {
      // A Map, Promise or the like has none of the fields, and would pass for all defaults.
      this.length = start;
      this.text(OTHER, describe(struct));
    } else if (keys === given) {
      this.cell(OMITTED, 0);
    } else {
      for (const key in struct) this.text(KEY, key);
      this.nested(struct.unknownTaggedFields, writeTag);
    }
  }

  private array(elements: unknown[], write?: Write): void {
    const { length } = elements;
    const at = this.cell(ARRAY, 4);
    scratch.view.setUint32(at, length);
    for (let index = 0; index < length; index++) {
      if (write) this.struct(elements[index], write);
      else this.scalar(elements[index]);
    }
  }

  private scalar(value: unknown): void {
    if (typeof value === 'number') {
      const isInt = (value | 0) === value && !Object.is(value, -0);
      const at = this.cell(isInt ? INT : FLOAT, isInt ? 4 : 8);
      if (isInt) scratch.view.setInt32(at, value);
      else scratch.view.setFloat64(at, value);
    } else if (typeof value === 'string') {
      this.text(STRING, value);
    } else if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) {
      const at = this.cell(BIGINT, 8);
      scratch.view.setBigInt64(at, value);
    } else if (typeof value === 'boolean') {
      this.cell(value ? TRUE : FALSE, 0);
    } else if (value === null) {
      this.cell(NULL, 0);
    } else {
      const bytes = asBytes(value);
      if (bytes) this.bytes(BYTES, bytes);
      else this.text(OTHER, describe(value));
    }
  }

  private text(kind: number, text: string): void {
    const { length } = text;
    if (length <= SHORT_TEXT) {
      const at = this.cell(kind, 4 + length);
      const { bytes } = scratch;
      let seen = 0;
      for (let index = 0; index < length; index++) {
        const unit = text.charCodeAt(index);
        bytes[at + 4 + index] = unit;
        seen |= unit;
      }
      scratch.view.setUint32(at, length);
      if (seen < 0x80) return;
      this.length -= 5 + length;
    }
    const encoded = LONE_SURROGATE.test(text) ? unescapeBytes(text) : utf8.encode(text);
    if (encoded) this.bytes(kind, encoded);
    else this.bytes(kind === KEY ? KEY : OTHER, utf8.encode('a string with half a surrogate pair'));
  }

  private bytes(kind: number, bytes: Uint8Array): void {
    const at = this.cell(kind, 4 + bytes.length);
    scratch.view.setUint32(at, bytes.length);
    scratch.bytes.set(bytes, at + 4);
  }

  /** Starts a cell with room for `size` more bytes, and gives their address. */
  private cell(kind: number, size: number): number {
    const offset = this.length;
    this.length = offset + 1 + size;
    // A caller's getter may have run any other wasm call since the last cell.
    if (this.length > scratch.capacity || scratch.bytes.length === 0) scratch.reserve(this.length);
    scratch.bytes[scratch.start + offset] = kind;
    return scratch.start + offset + 1;
  }
}

/** Encodes text in which decoding left lone surrogates for bytes that were not UTF-8. */
function unescapeBytes(text: string): Uint8Array | undefined {
  const parts = text.split(ESCAPED_BYTE);
  if (parts.some((part, index) => index % 2 === 0 && LONE_SURROGATE.test(part))) return undefined;
  return Uint8Array.from(
    parts.flatMap((part, index) => (index % 2 ? part.charCodeAt(0) : [...utf8.encode(part)])),
  );
}

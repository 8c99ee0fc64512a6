import { scratch } from './scratch.js';
import type { Tagged } from './types.js';

/** Builds one struct from the tape. */
export type Read = (tape: TapeReader) => object;

// These mirror tape_out.rs.
const NULL = -1;
const END = -1;
const UNKNOWN_TAG = -2;

// Below this, a loop beats the fixed cost of calling TextDecoder.
const SHORT_TEXT = 12;

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Reads the values that Rust laid out, in order. It knows no wire rules. */
export class TapeReader {
  private words = scratch.words;
  private word = 0;
  private longIndex = 0;
  private text = '';
  private textIndex = 0;
  private input: Uint8Array = scratch.bytes;

  /** `columns` indexes the words that locate the tape. Bytes will be views into `input`. */
  open(columns: number, input: Uint8Array): void {
    const { words } = scratch;
    this.words = words;
    this.word = words[columns] >>> 2;
    this.longIndex = words[columns + 1] >>> 3;
    this.text = readText(words[columns + 2] >>> 0, words[columns + 3]);
    this.textIndex = 0;
    this.input = input;
  }

  /** Lets go of the caller's bytes. */
  close(): void {
    this.input = scratch.bytes;
    this.text = '';
  }

  int(): number {
    return this.words[this.word++];
  }

  bool(): boolean {
    return this.int() !== 0;
  }

  long(): bigint {
    return scratch.longs[this.longIndex++];
  }

  uint32(): number {
    return Number(this.long());
  }

  float(): number {
    return scratch.floats[this.longIndex++];
  }

  string(): string | null {
    const length = this.int();
    if (length < 0) return length === NULL ? null : this.spelledOut();
    const start = this.textIndex;
    this.textIndex = start + length;
    return this.text.substring(start, start + length);
  }

  bytes(): Uint8Array | null {
    const length = this.int();
    return length === NULL ? null : this.view(length);
  }

  struct(read: Read): object | null {
    return this.int() === NULL ? null : read(this);
  }

  // One loop per element type, so that each stays monomorphic.
  ints(): number[] | null {
    const length = this.int();
    if (length === NULL) return null;
    const list = new Array<number>(length);
    for (let index = 0; index < length; index++) list[index] = this.int();
    return list;
  }

  structs(read: Read): object[] | null {
    const length = this.int();
    if (length === NULL) return null;
    const list = new Array<object>(length);
    for (let index = 0; index < length; index++) {
      this.word++;
      list[index] = read(this);
    }
    return list;
  }

  longs(): unknown[] | null {
    return this.list(this.long);
  }

  strings(): unknown[] | null {
    return this.list(this.string);
  }

  /** Finishes a struct that has no known tagged fields. */
  end<T extends object>(struct: T): T {
    if (this.words[this.word] === END) this.word++;
    else this.nextTag(struct);
    return struct;
  }

  /** Adds unknown tags to `struct`. Gives the next known tag, whose value follows, or -1 at the end. */
  nextTag(struct: object): number {
    let tag = this.int();
    for (; tag === UNKNOWN_TAG; tag = this.int()) {
      const tagged: Tagged = struct;
      tagged.unknownTaggedFields ??= [];
      tagged.unknownTaggedFields.push({ tag: this.int() >>> 0, data: this.view(this.int()) });
    }
    return tag;
  }

  private list(read: (this: TapeReader) => unknown): unknown[] | null {
    const length = this.int();
    if (length === NULL) return null;
    const list = new Array<unknown>(length);
    for (let index = 0; index < length; index++) list[index] = read.call(this);
    return list;
  }

  private view(length: number): Uint8Array {
    return new Uint8Array(this.input.buffer, this.input.byteOffset + this.int(), length);
  }

  private spelledOut(): string {
    let text = '';
    for (let unit = this.int(); unit !== END; unit = this.int()) text += String.fromCharCode(unit);
    return text;
  }
}

function readText(start: number, length: number): string {
  const { bytes } = scratch;
  if (length <= SHORT_TEXT) {
    let text = '';
    for (let at = start; at < start + length && bytes[at] < 0x80; at++)
      text += String.fromCharCode(bytes[at]);
    if (text.length === length) return text;
  }
  return utf8.decode(bytes.subarray(start, start + length));
}

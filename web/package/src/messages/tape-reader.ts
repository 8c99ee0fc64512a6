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
  // Declared only: a field that starts as undefined is slower to use ever after.
  declare private readonly words: Int32Array;
  declare private word: number;
  declare private longIndex: number;
  declare private readonly text: string;
  declare private textIndex: number;
  declare private readonly input: Uint8Array;
  private buffer: ArrayBufferLike | undefined;
  /** The version that the message was read as. */
  declare readonly version: number;

  /** `answer` indexes the words that locate the tape. Bytes will be views into `input`. */
  constructor(answer: number, input: Uint8Array) {
    const { words } = scratch;
    this.words = words;
    this.version = words[answer];
    this.word = words[answer + 1] >>> 2;
    this.longIndex = words[answer + 2] >>> 3;
    this.text = words[answer + 4] === 0 ? '' : readText(words[answer + 3] >>> 0, words[answer + 4]);
    this.textIndex = 0;
    this.input = input;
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
    this.buffer ??= this.input.buffer;
    return new Uint8Array(this.buffer, this.input.byteOffset + this.int(), length);
  }

  private spelledOut(): string {
    const units = this.words.subarray(this.word, this.words.indexOf(END, this.word));
    this.word += units.length + 1;
    // In one call, since a string built a unit at a time holds 32 bytes for each.
    return Reflect.apply(String.fromCharCode, null, units);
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

import type { Span as RawSpan, Reading } from '../generated/inspect.js';
import { core } from '../runtime/core.js';
import { invalidValue } from '../runtime/errors.js';
import { type BinaryInput, toBytes } from '../runtime/input.js';
import type { Limits } from '../runtime/limits.js';
import { checkInteger, checkKeys } from '../runtime/options.js';
import { limitsArgument } from './arguments.js';

/** The plain data of a span. */
export type SpanFacts = Omit<RawSpan, 'inline' | 'parts'>;

/** A range of bytes and what it holds. Its children cover all of it after its prefix, in order. */
export interface Span extends SpanFacts {
  /** Such as `body.topicData[0].name`. */
  path: string;
  /** What `start` and `end` count in: the input, or a batch's decompressed records. */
  buffer: Uint8Array;
  hasChildren: boolean;
  /** Reads them from the bytes, on every call. A fault is a span too, so this does not throw. */
  children(): Span[];
}

export interface SpanOptions {
  /** Shows passwords, keys and tokens. */
  showSecrets?: boolean;
  /** More siblings than this come in spans of the role `group`. Default: 1,000. */
  groupSize?: number;
  limits?: Limits;
}

/** Where spans lie, and how to read more of them. */
interface Place {
  buffer: Uint8Array;
  path: string;
  secrets: Uint32Array;
  groupSize: number;
  limits: Uint32Array;
}

type Parts = readonly number[];
type Window = [spans: RawSpan[], total: number, boundaries: number[], decompressed?: Uint8Array];

const NO_SECRETS = new Uint32Array();

/** The top spans of a reading of `bytes`, which must not change while the tree is in use. */
export function spanTree(bytes: BinaryInput, reading: Reading, options: SpanOptions = {}): Span[] {
  checkKeys(options, ['showSecrets', 'groupSize', 'limits'], 'options');
  const buffer = toBytes(bytes, 'bytes');
  if (reading?.parts?.[1] !== buffer.length) {
    throw invalidValue('reading', 'one that rankReadings gave for these bytes', reading);
  }
  const secrets = options.showSecrets ? [] : reading.secrets;
  return readChildren(reading.parts, {
    buffer,
    path: reading.subject.kind === 'batches' ? 'batches' : '',
    secrets: Uint32Array.from(secrets.flatMap(({ start, end }) => [start, end])),
    groupSize: checkInteger(options.groupSize ?? 1000, 1, 2 ** 30, 'options.groupSize'),
    limits: limitsArgument(options.limits),
  });
}

function readWindow(parts: Parts, first: number, { buffer, groupSize, secrets, limits }: Place): Window {
  const bytes = buffer.subarray(parts[0], parts[1]);
  return core.exports.read_parts(bytes, Uint32Array.from(parts), first, groupSize, secrets, limits) as Window;
}

function readChildren(parts: Parts, place: Place): Span[] {
  const [spans, total, boundaries, decompressed] = readWindow(parts, 0, place);
  const inner = decompressed ? { ...place, buffer: decompressed, secrets: NO_SECRETS } : place;
  const finish = (spans: RawSpan[]) => spans.map((span) => toSpan(span, inner));
  if (total <= place.groupSize) return finish(spans);
  return boundaries.slice(0, -1).map((start, index) => {
    const first = index * place.groupSize;
    const name = `[${first}…${Math.min(first + place.groupSize, total) - 1}]`;
    const group = { ...GROUP, name, start, end: boundaries[index + 1] };
    const children = () => finish(index === 0 ? spans : readWindow(parts, first, place)[0]);
    return completed(group, inner, children);
  });
}

const GROUP: Omit<SpanFacts, 'name' | 'start' | 'end'> = {
  role: 'group',
  type: '',
  encoding: 'parts',
  prefix: null,
  value: '',
  meaning: '',
  owner: '',
  versions: '',
  nullableVersions: '',
  tag: null,
  error: null,
  bits: [],
  fault: null,
};

function toSpan({ inline, parts, ...facts }: RawSpan, place: Place): Span {
  if (facts.type === 'float64' && facts.role === 'field') {
    // The wasm module leaves out the code that prints floats, and gives their bits.
    const { buffer, byteOffset } = place.buffer;
    facts.value = String(new DataView(buffer, byteOffset).getFloat64(facts.start));
  }
  if (parts) return completed(facts, place, (path) => readChildren(parts, { ...place, path }));
  if (inline.length === 0) return completed(facts, place);
  return completed(facts, place, (path) => inline.map((span) => toSpan(span, { ...place, path })));
}

/** `children` is not enumerable, so that a span can be spread, printed and compared as data. */
function completed(facts: SpanFacts, place: Place, read?: (path: string) => Span[]): Span {
  const separator = place.path === '' || facts.name.startsWith('[') ? '' : '.';
  const path = place.path + separator + facts.name;
  const span = Object.assign(facts, { path, buffer: place.buffer, hasChildren: read !== undefined });
  return Object.defineProperty(span, 'children', { value: () => read?.(path) ?? [] }) as Span;
}

import { API_NAMES } from './generated/message-tapes.js';
import type { ApiName } from './messages/types.js';
import { core } from './runtime/core.js';
import { isRequest } from './runtime/direction.js';
import { CodecError, rethrow } from './runtime/errors.js';
import { type BinaryInput, toBytes } from './runtime/input.js';
import { type Limits, resolveLimits } from './runtime/limits.js';
import { checkKeys } from './runtime/options.js';
import type { Splitter } from './wasm/core.js';

/** Which way bytes travel: requests go to the broker. */
export type Direction = 'request' | 'response';

/** What a request and its response have in common. */
export interface Exchange {
  /** Null for an API key that Kafka does not define. */
  api: ApiName | null;
  apiKey: number;
  apiVersion: number;
  correlationId: number;
  /** False only for Produce with acks=0. */
  expectsResponse: boolean;
}

/**
 * One frame; `bytes` includes its size. A `message`'s body has not been checked. A `sasl-token`
 * follows SaslHandshake v0 and may hold a password. An `unpaired` frame is a response that no request
 * awaits, or is too short for a header.
 */
export type ConversationFrame = { direction: Direction; bytes: Uint8Array } & (
  | ({ kind: 'message' } & Exchange)
  | { kind: 'sasl-token' | 'unpaired' }
);

type RawExchange = [apiKey: number, apiVersion: number, correlationId: number, expectsResponse: boolean];
type RawFrame = [bytes: Uint8Array, isSaslToken: boolean, exchange?: RawExchange];

const PIECE_BYTES = 1 << 20;
/** Each frame is an object with a buffer of its own, so it costs far more than a decoded element. */
const MAX_FRAMES_PER_PUSH = 1_000_000;

/** Cuts both directions of one connection into frames, and pairs each response with its request. */
export class Conversation {
  readonly #splitter: Splitter;
  readonly #maxFrames: number;
  readonly #failures: Partial<Record<Direction, unknown>> = {};

  /** `maxFrameBytes` bounds each frame, and `maxElements` the requests that await a response. */
  constructor(options: { limits?: Limits } = {}) {
    checkKeys(options, ['limits'], 'options');
    const { maxFrameBytes, maxElements } = resolveLimits(options.limits);
    this.#maxFrames = Math.min(maxElements, MAX_FRAMES_PER_PUSH);
    this.#splitter = new core.exports.Splitter(maxFrameBytes, maxElements);
  }

  /**
   * Takes the next bytes of one direction, cut anywhere, and gives the frames that they complete.
   * Push a request before its response.
   *
   * A size that no frame can have ends that direction. If whole frames precede it in `bytes`, they
   * are returned, and the next `push` or `end` throws.
   */
  push(direction: Direction, bytes: BinaryInput): ConversationFrame[] {
    const [side, input] = [isRequest(direction), toBytes(bytes, 'bytes')];
    const frames: ConversationFrame[] = [];
    try {
      for (let start = 0; start < input.length && !this.#failures[direction]; start += PIECE_BYTES) {
        this.#splitter.push(side, input.subarray(start, start + PIECE_BYTES));
        for (let raw = this.#splitter.next_frame(side); raw; raw = this.#splitter.next_frame(side)) {
          if (frames.push(toFrame(direction, raw as RawFrame)) > this.#maxFrames) {
            frames.length = 0;
            throw new CodecError('LIMIT_EXCEEDED', `one push holds more than ${this.#maxFrames} frames`);
          }
        }
      }
    } catch (failure) {
      this.#failures[direction] = failure;
    }
    if (this.#failures[direction] && frames.length === 0) rethrow(this.#failures[direction]);
    return frames;
  }

  /** Checks that one direction stopped between two frames. */
  end(direction: Direction): void {
    const left = this.#splitter.buffered(isRequest(direction));
    if (this.#failures[direction]) rethrow(this.#failures[direction]);
    if (left > 0)
      throw new CodecError('TRUNCATED', `the ${direction}s stop inside a frame, after ${left} of its bytes`);
  }

  /** The requests that still await a response, in the order they were sent. */
  unanswered(): Exchange[] {
    return this.#splitter.unanswered().map(toExchange);
  }
}

function toFrame(direction: Direction, [bytes, isSaslToken, exchange]: RawFrame): ConversationFrame {
  if (exchange) return { direction, kind: 'message', ...toExchange(exchange), bytes };
  return { direction, kind: isSaslToken ? 'sasl-token' : 'unpaired', bytes };
}

function toExchange([apiKey, apiVersion, correlationId, expectsResponse]: RawExchange): Exchange {
  return {
    api: (API_NAMES[apiKey] as ApiName | undefined) ?? null,
    apiKey,
    apiVersion,
    correlationId,
    expectsResponse,
  };
}

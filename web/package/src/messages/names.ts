import { API_NAMES, MESSAGES } from '../generated/message-tapes.js';
import { CodecError, describe } from '../runtime/errors.js';

const API_KEYS = new Map<unknown, number>(API_NAMES.map((name, key) => [name, key]));
const MESSAGE_IDS = new Map<unknown, number>(MESSAGES.map(([name], id) => [name, id]));

export function apiKeyOf(api: unknown): number {
  return API_KEYS.get(api) ?? unknownName('api', api, API_NAMES, 'InitProducerId');
}

export function messageIdOf(message: unknown): number {
  return MESSAGE_IDS.get(message) ?? unknownName('message', message, MESSAGE_IDS.keys(), 'EndTxnRequest');
}

function unknownName(path: string, found: unknown, known: Iterable<unknown>, example: string): never {
  const simplify = (name: unknown): string =>
    String(name)
      .toLowerCase()
      .replace(/[^a-z]|request$|response$/g, '');
  const similar = typeof found === 'string' && [...known].find((name) => simplify(name) === simplify(found));
  const hint = similar ? `did you mean ${similar}?` : `names are Kafka's, such as ${example}`;
  throw new CodecError('UNKNOWN_API', `${path}: expected a known name, found ${describe(found)}; ${hint}`, {
    path,
  });
}

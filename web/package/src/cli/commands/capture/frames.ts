import { type CapturedFrame, decodeBody } from '../../../capture/index.js';
import { escapeJson, toJson } from '../../../runtime/json.js';
import { escapeText } from '../../support/terminal.js';

const UNUSUAL = /[^ -~]/;
const REMEMBERED_CONNECTIONS = 100_000;

/** Gives the function that words frames, introducing each connection before its first. */
export function frameLines(): (frame: CapturedFrame) => string {
  const introduced = new Set<number>();
  return (frame) => {
    if (introduced.has(frame.connection)) return frameLine(frame);
    if (introduced.size === REMEMBERED_CONNECTIONS) introduced.clear();
    introduced.add(frame.connection);
    return `${escapeText(introduction(frame))}\n${frameLine(frame)}`;
  };
}

function introduction({ connection, client, server, clientId, time }: CapturedFrame): string {
  const name = clientId === null ? '' : ` (${clientId})`;
  return `Connection ${connection}: ${client}${name} to ${server}, at ${new Date(time).toISOString()}`;
}

function frameLine(frame: CapturedFrame): string {
  const arrow = frame.direction === 'request' ? '->' : '<-';
  let line = `${aligned(frame.number, 6)} ${seconds(frame.elapsedMs)}  c${frame.connection} ${arrow} ${title(frame)}`;
  if (frame.latencyMs !== null) line += ` in ${tenths(frame.latencyMs)} ms`;
  for (const id of frame.transactionalIds) line += `  [${escaped(id)}]`;
  for (const error of frame.errorCodes) line += `  ${error}`;
  if (frame.summary) line += `  ${escaped(frame.summary)}`;
  if (frame.retryOf !== null) line += `  (retry of frame ${frame.retryOf})`;
  for (const { inferredStates } of frame.steps) {
    if (inferredStates.length > 0) line += `  (inferred: ${inferredStates.join(', ')})`;
  }
  return frame.error ? `${line}  error ${frame.error.code}: ${escaped(frame.error.message)}` : line;
}

// These run for every frame, where `toFixed` and a Unicode pattern would take most of the time.

function escaped(text: string): string {
  return UNUSUAL.test(text) ? escapeText(text) : text;
}

function aligned(number: number, width: number): string {
  const digits = `${number}`;
  return digits.length < width ? digits.padStart(width) : digits;
}

const THOUSAND = Array.from({ length: 1000 }, (_, number) => `${number}`.padStart(3, '0'));

function seconds(millis: number): string {
  const micros = Math.round(millis * 1000);
  const fraction = THOUSAND[Math.floor(micros / 1000) % 1000] + THOUSAND[micros % 1000];
  return `${aligned(Math.floor(micros / 1e6), 4)}.${fraction}`;
}

function tenths(number: number): string {
  const rounded = Math.round(number * 10);
  return `${Math.floor(rounded / 10)}.${rounded % 10}`;
}

function title({ api, apiKey, apiVersion, correlationId, saslToken, direction }: CapturedFrame): string {
  if (saslToken) return 'SASL token (masked)';
  const name = apiKey === null ? `Unknown ${direction}` : `${api ?? `API ${apiKey}`} v${apiVersion}`;
  return correlationId === null ? name : `${name} #${correlationId}`;
}

/** A line of `--json`: it has either a body or an error. */
export function frameJson(frame: CapturedFrame): string {
  const { bytes, error, saslToken } = frame;
  const line = { ...frame, type: undefined, saslToken: undefined, bytes: undefined, error: undefined };
  // The facts hold no bigint or bytes, so the engine's much faster writer will do for them.
  const facts = escapeJson(JSON.stringify(line)).slice(0, -1);
  const body = saslToken ? { saslToken: { masked: bytes.length - 4 } } : decodeBody(frame);
  return `${facts},"size":${bytes.length},${error ? `"error":${toJson(error)}` : `"body":${toJson(body)}`}}`;
}

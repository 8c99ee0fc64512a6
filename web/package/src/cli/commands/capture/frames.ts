import { type CapturedFrame, decodeBody } from '../../../capture/index.js';
import { escapeText } from '../../support/terminal.js';

/** Gives the function that words frames, introducing each connection before its first. */
export function frameLines(): (frame: CapturedFrame) => string {
  let introduced = new Set<number>();
  return (frame) => {
    const line = escapeText(frameLine(frame));
    if (introduced.has(frame.connection)) return line;
    if (introduced.size === 100_000) introduced = new Set();
    introduced.add(frame.connection);
    return `${escapeText(introduction(frame))}\n${line}`;
  };
}

function introduction({ connection, client, server, clientId, time }: CapturedFrame): string {
  const name = clientId === null ? '' : ` (${clientId})`;
  return `Connection ${connection}: ${client}${name} to ${server}, at ${new Date(time).toISOString()}`;
}

function frameLine(frame: CapturedFrame): string {
  const seconds = (frame.elapsedMs / 1000).toFixed(6).padStart(11);
  const arrow = frame.direction === 'request' ? '->' : '<-';
  let line = `${String(frame.number).padStart(6)} ${seconds}  c${frame.connection} ${arrow} ${title(frame)}`;
  if (frame.latencyMs !== null) line += ` in ${frame.latencyMs.toFixed(1)} ms`;
  if (frame.transactionalIds.length > 0) line += `  [${frame.transactionalIds.join(', ')}]`;
  if (frame.errorCodes.length > 0) line += `  ${frame.errorCodes.join(', ')}`;
  if (frame.summary) line += `  ${frame.summary}`;
  if (frame.retryOf !== null) line += `  (retry of frame ${frame.retryOf})`;
  for (const { inferredStates } of frame.steps) {
    if (inferredStates.length > 0) line += `  (inferred: ${inferredStates.join(', ')})`;
  }
  return frame.error ? `${line}  error ${frame.error.code}: ${frame.error.message}` : line;
}

function title({ api, apiKey, apiVersion, correlationId, saslToken, direction }: CapturedFrame): string {
  if (saslToken) return 'SASL token (masked)';
  const name = apiKey === null ? `Unknown ${direction}` : `${api ?? `API ${apiKey}`} v${apiVersion}`;
  return correlationId === null ? name : `${name} #${correlationId}`;
}

/** A line of `--json`: it has either a body or an error. */
export function frameJson(frame: CapturedFrame): object {
  const { type, bytes, error, saslToken, ...facts } = frame;
  const line = { ...facts, size: bytes.length };
  if (error) return { ...line, error };
  return { ...line, body: saslToken ? { saslToken: { masked: bytes.length - 4 } } : decodeBody(frame) };
}

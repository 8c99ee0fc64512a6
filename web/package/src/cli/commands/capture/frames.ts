import { type CapturedFrame, decodeBody } from '../../../capture/index.js';
import { escapeJson, toJson } from '../../../runtime/json.js';
import { escapeText } from '../../support/terminal.js';

const REMEMBERED_CONNECTIONS = 100_000;

/** Gives the function that escapes a frame's line, and introduces each connection before its first. */
export function frameLines(): (frame: CapturedFrame, line: string) => string {
  const introduced = new Set<number>();
  return (frame, line) => {
    if (introduced.has(frame.connection)) return escapeText(line);
    if (introduced.size === REMEMBERED_CONNECTIONS) introduced.clear();
    introduced.add(frame.connection);
    return `${escapeText(introduction(frame))}\n${escapeText(line)}`;
  };
}

function introduction({ connection, client, server, clientId, time }: CapturedFrame): string {
  const name = clientId === null ? '' : ` (${clientId})`;
  return `Connection ${connection}: ${client}${name} to ${server}, at ${new Date(time).toISOString()}`;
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

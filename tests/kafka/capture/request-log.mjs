// Compares a capture with the broker's own request log.
import assert from 'node:assert/strict';

/** One line for each request: client id, API key, version and correlation id. */
export function requestLogLines(logged) {
  return logged.map(({ requestHeader: header }) =>
    [header.clientId, header.requestApiKey, header.requestApiVersion, header.correlationId].join(' '),
  );
}

/** The log has each request that was answered or needs no answer, and none that was not captured. */
export function assertAgreesWithLog(frames, lines) {
  const answered = new Set(frames.map((frame) => frame.request));
  // What comes before SASL has finished is answered by the network layer, which logs nothing.
  const lastSasl = new Map();
  for (const frame of frames) if (frame.api?.startsWith('Sasl')) lastSasl.set(frame.connection, frame.number);
  const requests = frames.filter(
    (frame) =>
      frame.direction === 'request' &&
      !frame.saslToken &&
      frame.number > (lastSasl.get(frame.connection) ?? 0),
  );
  const line = (frame) => [frame.clientId, frame.apiKey, frame.apiVersion, frame.correlationId].join(' ');
  const isComplete = (frame) => answered.has(frame.number) || !frame.expectsResponse;
  const left = [...lines];
  const strike = (frame) => left.includes(line(frame)) && left.splice(left.indexOf(line(frame)), 1);
  const unlogged = requests.filter(isComplete).filter((frame) => !strike(frame));
  // The broker may or may not have finished a request whose client left first.
  requests.filter((frame) => !isComplete(frame)).forEach(strike);
  assert.deepEqual({ unlogged: unlogged.map(line), uncaptured: left }, { unlogged: [], uncaptured: [] });
}

import {
  type ApiName,
  decodeMessage,
  decodeRequest,
  decodeResponse,
  type MessageName,
  rankReadings,
  type Subject,
} from 'kafka-xray';
import type { Draft } from './draft';
import { editableBatches, withCrcsMended } from './open-batches';

export interface Opened {
  draft: Draft;
  hasSecrets: boolean;
  hadBadCrc: boolean;
}

/** Turns inspected bytes into something to edit. Throws if they do not decode. */
export function openBytes(bytes: Uint8Array, as: Subject | undefined): Opened {
  const [reading] = rankReadings(bytes, { as });
  const mended = reading.subject.kind === 'batches' ? withCrcsMended(bytes) : undefined;
  return {
    draft: draftOf(mended ?? bytes, reading.subject, reading.prefixed),
    hasSecrets: reading.secrets.length > 0,
    hadBadCrc: mended !== undefined,
  };
}

function draftOf(bytes: Uint8Array, subject: Subject, prefixed: boolean): Draft {
  const { kind } = subject;
  if (kind === 'batches')
    return { kind, name: '', version: 0, header: {}, body: { batches: editableBatches(bytes) } };
  if (kind === 'message') {
    const [message, version] = [subject.message as MessageName, subject.version];
    const { body } = decodeMessage(bytes.subarray(prefixed ? 2 : 0), { message, version });
    const header = prefixed ? { prefix: viewOf(bytes).getInt16(0) } : {};
    return { kind, name: message, version, header, body: { ...body } };
  }
  const frame = prefixed ? bytes : withSize(bytes);
  const {
    api,
    apiKey: _,
    apiVersion,
    body,
    ...header
  } = kind === 'request'
    ? decodeRequest(frame)
    : decodeResponse(frame, { ...subject, api: subject.api as ApiName });
  return { kind, name: api, version: apiVersion, header, body: { ...body } };
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function withSize(payload: Uint8Array): Uint8Array {
  const frame = new Uint8Array(4 + payload.length);
  viewOf(frame).setInt32(0, payload.length);
  frame.set(payload, 4);
  return frame;
}

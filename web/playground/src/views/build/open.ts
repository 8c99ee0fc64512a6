import {
  type ApiName,
  type Batch,
  decodeBatches,
  decodeMessage,
  decodeRequest,
  decodeResponse,
  type MessageName,
  rankReadings,
  type Subject,
} from 'kafka-xray';
import type { Draft } from './draft';
import type { Values } from './fields';

export interface Opened {
  draft: Draft;
  hasSecrets: boolean;
}

/** Turns inspected bytes into something to edit. Throws if they do not decode. */
export function openBytes(bytes: Uint8Array, as: Subject | undefined): Opened {
  const [reading] = rankReadings(bytes, { as });
  if (!reading) throw new Error('These bytes are not a Kafka message.');
  return { draft: draftOf(bytes, reading.subject, reading.prefixed), hasSecrets: reading.secrets.length > 0 };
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

/** Decodes batches for the form. Throws rather than lose bytes that are not a whole batch. */
export function editableBatches(bytes: Uint8Array): Values[] {
  const { batches, bytesRead } = decodeBatches(bytes, { eager: true });
  if (bytesRead < bytes.length) throw new Error(`The bytes from ${bytesRead} on are not a whole batch.`);
  if (batches.some(({ magic }) => magic < 2)) throw new Error('Only batches of magic 2 can be built.');
  return batches.map(withoutDerivedValues);
}

/** Leaves out what follows from the records, so that it keeps following when they are edited. */
function withoutDerivedValues(batch: Batch): Values {
  const { position: _, size: __, crc: ___, magic: ____, records, ...header } = batch;
  const unless = (derived: bigint | undefined, value: bigint) => (value === derived ? undefined : value);
  const latest = records.map(({ timestamp }) => timestamp).sort((a, b) => Number(b - a))[0];
  const keepsTimes = batch.hasDeleteHorizon || batch.timestampType !== 'CreateTime' || records.length === 0;
  return {
    ...header,
    lastOffset: unless(records.at(-1)?.offset, batch.lastOffset),
    baseTimestamp: unless(keepsTimes ? undefined : records[0]?.timestamp, batch.baseTimestamp),
    maxTimestamp: unless(keepsTimes ? undefined : latest, batch.maxTimestamp),
    records: records.map(({ control: _, ...record }, index) => {
      const previous = records[index - 1];
      return { ...record, offset: unless(previous ? previous.offset + 1n : batch.baseOffset, record.offset) };
    }),
  };
}

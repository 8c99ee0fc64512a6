import {
  type ApiName,
  decodeBatches,
  decodeMessage,
  decodeRequest,
  decodeResponse,
  type MessageName,
  toJson,
} from 'kafka-xray';
import { toBase64, toHex } from '../../../lib/format';
import { bodyFields, type Draft, withRecordsEncoded } from '../draft';
import { BATCHES } from '../fields';
import { editableBatches } from '../open-batches';
import { batchesInJavaScript, messageInJavaScript } from './javascript';
import { batchesInRust, messageInRust } from './rust';

type Writer = (bytes: Uint8Array, draft: Draft) => string;

function isBatches({ kind }: Draft): boolean {
  return kind === 'batches' || kind === 'marker';
}

/** What `kafka-xray decode --json` prints, and `encode` reads. */
function json(bytes: Uint8Array, { kind, name, version, header }: Draft): string {
  if (kind === 'request') return toJson({ direction: kind, ...decodeRequest(bytes) });
  if (kind === 'response')
    return toJson({
      direction: kind,
      ...decodeResponse(bytes, { api: name as ApiName, apiVersion: version }),
    });
  if (kind === 'message') {
    const body = bytes.subarray(header.prefix === undefined ? 0 : 2);
    return toJson({ kind, ...header, ...decodeMessage(body, { message: name as MessageName, version }) });
  }
  return decodeBatches(bytes, { eager: true })
    .batches.map((batch) => toJson({ kind: 'batch', ...batch }))
    .join('\n');
}

function inCode(draft: Draft, write: typeof messageInRust): string {
  const fields = bodyFields(draft);
  return write({ ...draft, body: withRecordsEncoded(draft.body, fields, '') }, fields);
}

/** The forms in which built bytes can be copied. */
export const FORMATS = {
  Hex: (bytes) => toHex(bytes),
  Base64: toBase64,
  JSON: json,
  JavaScript: (bytes, draft) =>
    isBatches(draft)
      ? batchesInJavaScript(editableBatches(bytes), BATCHES.fields ?? [])
      : inCode(draft, messageInJavaScript),
  Rust: (bytes, draft) =>
    isBatches(draft) ? batchesInRust(decodeBatches(bytes).batches) : inCode(draft, messageInRust),
} satisfies Record<string, Writer>;

export type Format = keyof typeof FORMATS;

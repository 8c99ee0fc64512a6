import { type BatchInput, encodeBatch } from '../../batches/index.js';
import { encodeMessage, encodeRequest, encodeResponse } from '../../messages/encode.js';
import { apiKeyOf } from '../../messages/names.js';
import type { MessageInput, MessageName, RequestInput, ResponseInput } from '../../messages/types.js';
import { isRequest } from '../../runtime/direction.js';
import { CodecError, invalidValue } from '../../runtime/errors.js';
import { checkInteger } from '../../runtime/options.js';
import { bodyFromJson, structFromJson } from '../encode/from-json.js';
import { isObject, jsonValues } from '../encode/json-values.js';
import { defineCommand } from '../support/command.js';
import { fileArgument, readJsonText } from '../support/files.js';
import { flush, printLine } from '../support/output.js';
import { redirected } from '../support/wrong-input.js';
import { READABLE_FIELDS } from '../values/output.js';

type Line = Record<string, unknown>;

function encodeFrame({ direction, ...frame }: Line, isResponse: boolean): Uint8Array {
  const asks = isRequest(direction ?? (isResponse ? 'response' : 'request'));
  apiKeyOf(frame.api);
  const message = `${frame.api}${asks ? 'Request' : 'Response'}` as MessageName;
  const input = structFromJson({ ...frame, body: bodyFromJson(frame.body, message) }, [], '');
  return asks ? encodeRequest(input as RequestInput) : encodeResponse(input as ResponseInput);
}

/** A stored format may start with an int16: a value's version, or a key's type. */
function encodeBody({
  prefix,
  direction,
  api,
  apiKey,
  apiVersion,
  correlationId,
  ...line
}: Line): Uint8Array {
  // Decode repeats these for a body with no header, so that every line about an API has them.
  if (apiVersion !== undefined && apiVersion !== line.version) {
    throw invalidValue('apiVersion', `the same as version, ${line.version}`, apiVersion);
  }
  const body = encodeMessage({
    ...line,
    body: bodyFromJson(line.body, line.message as MessageName),
  } as MessageInput);
  if (prefix === undefined) return body;
  const start = Buffer.alloc(2);
  start.writeInt16BE(checkInteger(prefix, -0x8000, 0x7fff, 'prefix'));
  return Buffer.concat([start, body]);
}

/** Decode adds what a value holds, beside its bytes. Only the bytes count. */
function withoutReadings(record: unknown): unknown {
  if (!isObject(record) || !('value' in record)) return record;
  return Object.fromEntries(Object.entries(record).filter(([name]) => !READABLE_FIELDS.includes(name)));
}

function encodeLine(json: unknown, isResponse: boolean): Uint8Array {
  if (!isObject(json)) throw invalidValue('the line', 'an object', json);
  const { kind, assumptions: _, values: __, ...line } = json;
  if (Array.isArray(line.records)) line.records = line.records.map(withoutReadings);
  if (kind === 'batch' || (kind === undefined && 'records' in line))
    return encodeBatch(line as unknown as BatchInput);
  if (kind === 'message' || (kind === undefined && 'message' in line)) return encodeBody(line);
  if (kind !== undefined) throw invalidValue('kind', '"batch" or "message", or no kind for a frame', kind);
  return encodeFrame(line, isResponse);
}

/** Encodes everything before anything is written, so that a mistake leaves no partial output. */
function encodeAll(text: string, isResponse: boolean): Uint8Array[] {
  const encoded: Uint8Array[] = [];
  for (const { value, line } of jsonValues(text)) {
    try {
      for (const json of Array.isArray(value) ? value : [value]) encoded.push(encodeLine(json, isResponse));
    } catch (error) {
      throw error instanceof CodecError
        ? new CodecError(error.code, `line ${line}: ${error.message}`)
        : error;
    }
  }
  if (encoded.length === 0) throw new Error('the input is empty; expected JSON as decode --json prints it');
  return encoded;
}

export const command = defineCommand({
  usage: ['encode [FILE] [--format raw|hex|base64] [--response]'],
  description:
    'Turns JSON, as decode --json prints it, into frames, batches or bodies. Omitted fields take\n' +
    "Kafka's defaults. With no FILE, or -, reads standard input.",
  flags: {
    format: {
      value: 'FORMAT',
      choices: ['raw', 'hex', 'base64'],
      help: 'Text has one line per value (default: raw, or hex on a terminal)',
    },
    response: { help: 'A frame with no "direction" is a response' },
  },
  async run(flags, positionals) {
    const path = fileArgument(positionals);
    const text = await readJsonText(path);
    let encoded: Uint8Array[];
    try {
      encoded = encodeAll(text, flags.response ?? false);
    } catch (error) {
      throw redirected(error, text, path);
    }
    const format = flags.format ?? (process.stdout.isTTY ? 'hex' : 'raw');
    for (const bytes of encoded) {
      if (format === 'raw') await flush(bytes);
      else if (!printLine(Buffer.from(bytes).toString(format))) await flush();
    }
    return 0;
  },
});

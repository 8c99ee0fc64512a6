import { CodecError } from '../../runtime/errors.js';
import { parseExactJson } from '../../text/exact-json.js';

interface JsonValue {
  value: unknown;
  /** The line on which it starts. */
  line: number;
}

/** The parser calls itself for each level. */
const MAX_DEPTH = 1000;
const TOKEN = /["{}[\]\n]|[^\s,:"{}[\]]{1,20}/g;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Splits text into its JSON objects or arrays, one per line or indented. Long integers become bigints. */
export function* jsonValues(text: string): Generator<JsonValue> {
  const token = new RegExp(TOKEN);
  let [depth, line, firstLine, start] = [0, 1, 1, 0];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [found] = match;
    if (found === '\n') {
      line++;
      continue;
    }
    if (depth === 0) {
      if (found !== '{' && found !== '[') throw notJson(line, `expected {, found ${found}`);
      [firstLine, start] = [line, match.index];
    }
    if (depth > MAX_DEPTH) throw notJson(firstLine, `it is nested more than ${MAX_DEPTH} deep`);
    if (found === '"') token.lastIndex = endOfString(text, match.index);
    else if (found === '{' || found === '[') depth++;
    else if ((found === '}' || found === ']') && --depth === 0) {
      yield { value: parse(text.slice(start, token.lastIndex), firstLine), line: firstLine };
    }
  }
  if (depth > 0) throw notJson(firstLine, 'the value that starts here is never closed');
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

function parse(json: string, line: number): unknown {
  try {
    return parseExactJson(json);
  } catch (error) {
    throw notJson(line, (error as Error).message);
  }
}

function notJson(line: number, reason: string): CodecError {
  return new CodecError('MALFORMED', `line ${line} is not JSON: ${reason}`);
}

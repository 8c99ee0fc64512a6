import { CodecError } from '../../runtime/errors.js';

interface JsonValue {
  value: unknown;
  /** The line on which it starts. */
  line: number;
}

// `JSON.parse` would round a long integer, so it travels as a string with this in front.
const BIG = '\u0000bigint:';
const TOKEN = /["{}[\]\n]|-?\d[\d.eE+-]*|[^\s,:]/g;

/** Splits text into its JSON objects or arrays, one per line or indented. Long integers become bigints. */
export function* jsonValues(text: string): Generator<JsonValue> {
  const token = new RegExp(TOKEN);
  let [depth, line, firstLine, copied, json] = [0, 1, 1, 0, ''];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [found] = match;
    if (found === '\n') {
      line++;
      continue;
    }
    if (depth === 0) {
      if (found !== '{' && found !== '[') throw notJson(line, `expected {, found ${found}`);
      [firstLine, copied, json] = [line, match.index, ''];
    }
    if (found === '"') token.lastIndex = endOfString(text, match.index);
    else if (found === '{' || found === '[') depth++;
    else if (/^-?\d{16,}$/.test(found) && !Number.isSafeInteger(Number(found))) {
      json += text.slice(copied, match.index) + JSON.stringify(BIG + found);
      copied = token.lastIndex;
    } else if ((found === '}' || found === ']') && --depth === 0) {
      yield { value: parse(json + text.slice(copied, token.lastIndex), firstLine), line: firstLine };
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
  const revive = (_: string, value: unknown): unknown =>
    typeof value === 'string' && value.startsWith(BIG) ? BigInt(value.slice(BIG.length)) : value;
  try {
    return JSON.parse(json, json.includes('bigint:') ? revive : undefined);
  } catch (error) {
    throw notJson(line, (error as Error).message);
  }
}

function notJson(line: number, reason: string): CodecError {
  return new CodecError('MALFORMED', `line ${line} is not JSON: ${reason}`);
}

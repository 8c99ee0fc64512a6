const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** `JSON.parse`, except that an integer too large for a number becomes a bigint. */
export function parseJson(text) {
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `{"$big":"${token}"}` : token,
  );
  if (marked === text) return JSON.parse(text);
  return JSON.parse(marked, (_, value) => (value?.$big ? BigInt(value.$big) : value));
}

/** Parses one JSON value from each line. */
export function jsonLines(text) {
  return text.split('\n').filter(Boolean).map(parseJson);
}

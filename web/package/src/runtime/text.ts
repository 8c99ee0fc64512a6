/** UTF-16 where a byte order mark says so, as in a file saved by Windows PowerShell; otherwise UTF-8. */
export function markedEncoding(bytes: Uint8Array): string {
  const mark = (bytes[0] << 8) | bytes[1];
  return mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8';
}

/** A file's text, or nothing if it is not valid in its encoding. */
export function validText(bytes: Uint8Array, encoding = markedEncoding(bytes)): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

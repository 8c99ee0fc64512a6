const LONGEST_INLINE = 60;

/** Puts items between brackets: on one line if they are short, otherwise one per line. */
export function bracketed(open: string, items: string[], close: string, indent: string): string {
  const inline = items.join(', ');
  const space = open.endsWith('{') && items.length > 0 ? ' ' : '';
  if (inline.length <= LONGEST_INLINE && !inline.includes('\n')) return open + space + inline + space + close;
  // Rust allows no comma after `..Default::default()`.
  const lines = items.map(
    (item) => indent + item.replaceAll('\n', `\n${indent}`) + (item.startsWith('..') ? '' : ','),
  );
  return `${open}\n${lines.join('\n')}\n${close}`;
}

/** Spells a character in a way that both JavaScript and Rust read. */
export function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

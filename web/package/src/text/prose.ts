import { escapeText } from './escape.js';

/** Escapes prose, and breaks it at spaces into lines of at most `width`, or of one longer word. */
export function wrapped(text: string, width: number): string[] {
  return escapeText(text).match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}

/** The first `length` characters, and an ellipsis if there are more. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Makes users' text safe inside an element of HTML or SVG. XML has no U+FFFE or U+FFFF. */
export function escapeMarkup(text: string): string {
  const legal = escapeText(text).replace(/[\ufffe\uffff]/g, '\ufffd');
  return legal.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
}

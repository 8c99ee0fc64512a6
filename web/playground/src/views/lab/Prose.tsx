import { spellOverrides } from '../../lib/format';

/** A scenario's text. It is plain, but for `backticks` around code. */
export function Prose({ text }: { text: string }) {
  return spellOverrides(text)
    .split(/`([^`]+)`/)
    .map((part, index) =>
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one string never move
      index % 2 === 1 ? <code key={index}>{part}</code> : part,
    );
}

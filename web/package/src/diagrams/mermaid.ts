// Diagrams as Mermaid text.
import type { RunReport } from '../generated/sim.js';
import type { StateMachine } from '../generated/transaction.js';
import { escapeText, wrapped } from '../text/index.js';
import { type Arrow, type CaptionedRow, rowText } from './timeline.js';

const CAPTION_WIDTH = 70;

/** Whatever Mermaid could take for syntax or markup is written as a character's number. */
function quoted(text: string): string {
  return escapeText(text).replace(/[^\p{L}\p{N} ,.'()=?!/_–…-]/gu, (char) => `#${char.codePointAt(0)};`);
}

function arrowOf({ response, fate }: Arrow): string {
  const tip = fate === 'dropped' ? 'x' : fate === 'delayed' ? ')' : '>>';
  return `${response ? '--' : '-'}${tip}`;
}

export function sequenceMermaid(actors: RunReport['actors'], rows: CaptionedRow[]): string {
  // A name may be one of Mermaid's keywords, or hold any character.
  const ids = new Map(actors.map(({ name }, index) => [name, `a${index + 1}`]));
  const everyone = actors.length > 1 ? `a1,a${actors.length}` : 'a1';
  const lines = rows.flatMap((row) => {
    const words = quoted(rowText(row));
    const line =
      row.kind === 'message'
        ? `${ids.get(row.from)}${arrowOf(row)}${ids.get(row.to)}: ${words}`
        : `Note over ${ids.get(row.actor ?? '') ?? everyone}: ${words}`;
    const caption = wrapped(row.caption?.replaceAll('`', '') ?? '', CAPTION_WIDTH).map(quoted);
    return caption.length > 0 ? [line, `Note over ${everyone}: ${caption.join('<br/>')}`] : [line];
  });
  const participants = actors.map(({ name }) => `participant ${ids.get(name)} as ${quoted(name)}`);
  return `${['sequenceDiagram', ...participants, ...lines].join('\n  ')}\n`;
}

export function statesMermaid({ states, transitions }: StateMachine): string {
  const ids = new Map(states.map(({ name }, index) => [name, `s${index + 1}`]));
  const lines = [
    ...states.map(({ name }) => `state "${quoted(name)}" as ${ids.get(name)}`),
    ...transitions.map(({ from, to, label }) => `${ids.get(from)} --> ${ids.get(to)}: ${quoted(label)}`),
  ];
  return `${['stateDiagram-v2', ...lines].join('\n  ')}\n`;
}

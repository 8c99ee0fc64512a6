// What the commands over logs say about files, on standard error.
import type { Note, Summary } from '../../log/index.js';
import { groupBy } from '../../runtime/group-by.js';
import { escapeText, formatCount } from '../../text/index.js';
import { notice, progress } from '../support/output.js';
import { namer } from './overview.js';
import { damageNote } from './text.js';

const LISTED_ALIKE = 3;

export const showReading = (done: number, total: number): void => progress('Reading', done, total);

export function printNotices(ignored: Note[], summaries: Summary[]): void {
  print([...ignored, ...placed(summaries, ({ notices }) => notices)], summaries.length);
}

export function printDamage(summaries: Summary[]): void {
  print(
    placed(summaries, ({ damage }) => damage.map(damageNote)),
    summaries.length,
  );
}

/** Among several partitions, a file's name does not say whose it is. */
function placed(summaries: Summary[], notesOf: (summary: Summary) => Note[]): Note[] {
  const name = namer(summaries);
  const within = (summary: Summary) => (summaries.length > 1 ? `${name(summary)}: ` : '');
  return summaries.flatMap((it) => notesOf(it).map((note) => ({ ...note, file: within(it) + note.file })));
}

/** Among many partitions, notes that differ only in their numbers are counted. */
function print(notes: Note[], partitions: number): void {
  const shapes = groupBy(notes, ({ message }) => message.replace(/\d+/g, ''));
  for (const alike of shapes.values()) {
    const isCut = partitions > LISTED_ALIKE && alike.length > LISTED_ALIKE + 1;
    for (const { file, message } of isCut ? alike.slice(0, LISTED_ALIKE) : alike)
      notice(escapeText(`${file}: ${message}`));
    if (isCut) notice(`  and ${formatCount(alike.length - LISTED_ALIKE)} more like these`);
  }
}

// Many partitions at a glance, problems first.
import type { OpenTransaction, Summary } from '../../log/index.js';
import { groupBy } from '../../runtime/group-by.js';
import { bounded, escapeText, formatCount, plural } from '../../text/index.js';
import { section, wrap } from './text.js';

const LISTED_PROBLEMS = 15;
const LISTED_TOPICS = 12;

/** The open transaction at which read_committed consumers stop, if one is. */
function blocker({
  openTransactions: [open],
  lastStableOffset,
  highWatermark,
}: Summary): OpenTransaction | undefined {
  return open && open.firstOffset <= lastStableOffset && open.firstOffset < highWatermark ? open : undefined;
}

/** A partition is in the first group that it fits. */
const GROUPS = {
  hanging: (it: Summary) => it.openTransactions.some((open) => open.coordinator?.finding === 'hanging'),
  // With no open transaction to name, a stale high watermark is the likelier cause.
  blocked: (it: Summary) => !!blocker(it) || (it.verdict.certain && it.lastStableOffset < it.highWatermark),
  damaged: (it: Summary) => it.damage.length > 0,
  uncertain: (it: Summary) => !it.verdict.certain,
  clear: (it: Summary) => it.logEndOffset > it.logStartOffset,
  empty: () => true,
};
type Group = keyof typeof GROUPS;
const NAMES = Object.keys(GROUPS) as Group[];

const groupOf = (summary: Summary): Group => NAMES.find((name) => GROUPS[name](summary)) ?? 'empty';
const isFine = (group: Group): boolean => group === 'clear' || group === 'empty';

export const hasProblem = (summary: Summary): boolean => !isFine(groupOf(summary));

/** Orders the worst first. A transaction that its coordinator is still running is the least worry. */
export function bySeverity(a: Summary, b: Summary): number {
  const isRunning = (it: Summary) => it.openTransactions[0]?.coordinator?.finding === 'running';
  const rank = (it: Summary) => 2 * NAMES.indexOf(groupOf(it)) + Number(isRunning(it));
  return rank(a) - rank(b) || b.readCommitted.waiting - a.readCommitted.waiting;
}

/** Names each partition by its directory, without the part of the path that all share. */
export function namer(summaries: Summary[]): (summary: Summary) => string {
  const parts = (it: Summary) => (it.directory || it.segments[0].file).split(/(?<=[/\\])/);
  const paths = summaries.map(parts);
  const isShared = (at: number) => paths.every((path) => at < path.length - 1 && path[at] === paths[0][at]);
  let shared = 0;
  while (paths.length > 0 && isShared(shared)) shared++;
  return (summary) => escapeText(parts(summary).slice(shared).join(''));
}

function problem(summary: Summary): string {
  const { verdict, lastStableOffset, readCommitted, bounds } = summary;
  const open = blocker(summary);
  if (!open) return verdict.doubts[0] ?? verdict.headline;
  const waiting = bounded(bounds.waiting, formatCount(readCommitted.waiting));
  const owner = open.coordinator ? `"${open.coordinator.transactionalId}", ${open.coordinator.finding}` : '';
  const doubt = verdict.certain ? '' : '; uncertain';
  return `blocked at offset ${lastStableOffset} by producer ${open.producerId}${owner && ` (${owner})`}, ${waiting} waiting${doubt}`;
}

function problemLines(summaries: Summary[], name: (summary: Summary) => string): string[] {
  const lines = summaries.slice(0, LISTED_PROBLEMS).map((it) => wrap(`${name(it)}: ${problem(it)}`, '  - '));
  const more = summaries.length - lines.length;
  return more > 0 ? [...lines, `  and ${formatCount(more)} more`] : lines;
}

function topicLine(summaries: Summary[], name: (summary: Summary) => string): string {
  const topics = groupBy(summaries, (it) => it.topic ?? name(it));
  const listed = [...topics].slice(0, LISTED_TOPICS);
  const names = listed.map(([topic, all]) =>
    all.length > 1 ? `${topic} (${formatCount(all.length)})` : name(all[0]),
  );
  const more = topics.size - listed.length;
  return wrap(names.join(', ') + (more > 0 ? `, and ${plural(more, 'more topic')}` : ''), '  ');
}

export function overviewText(unordered: Summary[]): string {
  const summaries = [...unordered].sort(bySeverity);
  const name = namer(summaries);
  const groups = NAMES.map((group) => ({ group, all: summaries.filter((it) => groupOf(it) === group) }));
  const present = groups.filter(({ all }) => all.length > 0);
  const counts = present.map(({ group, all }) => `${formatCount(all.length)} ${group}`);
  const sections = present.flatMap(({ group, all }) =>
    section(
      group[0].toUpperCase() + group.slice(1),
      isFine(group) ? [topicLine(all, name)] : problemLines(all, name),
    ),
  );
  return [`${plural(summaries.length, 'partition')}: ${counts.join(', ')}.`, ...sections].join('\n\n');
}

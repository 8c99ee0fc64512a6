// The why command's output for people.
import { partitionName } from '../../admin/lookup.js';
import type { GroupMember, GroupPartition, GroupReport } from '../../log/index.js';
import { groupBy } from '../../runtime/group-by.js';
import { escapeText, plural } from '../../text/index.js';
import { bullets, commandsSection, section, wrap } from '../log/text.js';
import { type Columns, paddedCells } from '../support/table.js';

const EXPLAINED = 20;
const NAMED_PARTITIONS = 8;

const PARTITION_COLUMNS: Columns<GroupPartition> = {
  Topic: (it) => it.topic,
  Partition: (it) => it.partition,
  Committed: (it) => it.committedOffset,
  End: (it) => it.highWatermark,
  Lag: (it) => it.lag,
  Cause: (it) => `${it.cause}${it.certain || it.cause === 'unknown' ? '' : '?'}`,
  Client: (it) => it.clientId,
};

const MEMBER_COLUMNS: Columns<GroupMember> = {
  Client: (it) => it.clientId,
  Host: (it) => it.host,
  Partitions: (it) => it.partitions.length,
  Member: (it) => (it.instanceId === null ? it.memberId : `${it.memberId} (${it.instanceId})`),
};

function table<Row>(columns: Columns<Row>, rows: Row[]): string[] {
  return paddedCells(columns, rows, '-').map((cells) => `  ${cells.join('  ')}`.trimEnd());
}

const isFine = ({ cause }: GroupPartition): boolean => cause === 'caught-up' || cause === 'catching-up';

const needsWords = (it: GroupPartition): boolean => !isFine(it) || !it.certain || it.lag !== it.offsetLag;

/** A paragraph for each partition, or one for several of which the same is said. The gravest come first. */
function paragraphs({ partitions, cause }: GroupReport, records: Map<GroupPartition, string>): string[] {
  const rank = (it: GroupPartition) => (it.cause === cause ? 0 : isFine(it) ? 2 : 1);
  const explained = partitions.filter(needsWords).sort((a, b) => rank(a) - rank(b));
  const alike = groupBy(explained, (it) =>
    JSON.stringify([it.explanation, it.doubts, records.has(it) && partitionName(it)]),
  );
  const shown = [...alike.values()].slice(0, EXPLAINED).map((all) => {
    const [first] = all;
    const more = all.length > NAMED_PARTITIONS ? [`${all.length - NAMED_PARTITIONS} more`] : [];
    const names = [...all.slice(0, NAMED_PARTITIONS).map(partitionName), ...more].join(', ');
    const record = records.has(first) ? [`  Next record: ${records.get(first)}`] : [];
    return [wrap(`${names}: ${first.explanation}`), ...record, ...bullets(first.doubts)].join('\n');
  });
  const more = alike.size - shown.length;
  return more > 0 ? [...shown, `--json has ${plural(more, 'more explanation')}.`] : shown;
}

/** `records` has a line for each record at which the group stopped. */
export function reportText(report: GroupReport, records: Map<GroupPartition, string>): string {
  const { headline, doubts, groupType, state, members, partitions, advice, commands } = report;
  const protocol = groupType === null ? '' : ` (${groupType} protocol, ${escapeText(state ?? '')})`;
  return [
    [wrap(headline), ...bullets(doubts)].join('\n'),
    table(PARTITION_COLUMNS, partitions).join('\n'),
    ...paragraphs(report, records),
    ...(groupType === null
      ? []
      : section(`Members${protocol}`, members.length > 0 ? table(MEMBER_COLUMNS, members) : ['  none'])),
    ...section('What to do', bullets(advice)),
    ...commandsSection(commands),
  ].join('\n\n');
}

import type {
  CaptureReport,
  Consumer,
  Finding,
  Member,
  Producer,
  Transaction,
} from '../../../capture/index.js';
import { formatSeconds, isoTime, plural } from '../../../text/index.js';
import { latencyLines } from './latency.js';
import { tlsLines } from './tls.js';

const SHOWN_TRANSACTIONS = 20;
const SHOWN_FRAMES = 6;
const SHOWN_PARTITIONS = 8;

/** Keeps the stories that have these ids, their findings, and the consumers that they hold back. */
export function narrow(
  report: CaptureReport,
  { clientId, transactionalId }: { clientId?: string; transactionalId?: string },
): CaptureReport {
  const producers = report.producers.filter(
    (producer) =>
      (clientId === undefined || producer.clientIds.includes(clientId)) &&
      (transactionalId === undefined || producer.transactionalId === transactionalId),
  );
  const readers = [...report.members, ...report.consumers].filter(
    (reader) => transactionalId === undefined && (clientId === undefined || reader.clientId === clientId),
  );
  const named = new Set([...producers, ...readers].map(({ story }) => story));
  const findings = report.findings.filter(
    ({ story, cause }) => named.has(story) || named.has(cause?.story ?? 0),
  );
  const stories = new Set([...named, ...findings.map(({ story }) => story)]);
  const isKept = ({ story }: { story: number }): boolean => stories.has(story);
  return {
    ...report,
    producers,
    members: report.members.filter(isKept),
    consumers: report.consumers.filter(isKept),
    findings,
  };
}

export function* storyLines(report: CaptureReport): Generator<string> {
  const names = new Map<number, string>();
  const start = report.startTime ?? 0;
  yield* overview(report);
  yield* latencyLines(report.latencies);
  for (const producer of report.producers) {
    names.set(producer.story, producerName(producer));
    yield* ['', ...producerLines(producer, start)];
  }
  for (const member of report.members) {
    names.set(member.story, memberName(member));
    yield* ['', ...memberLines(member)];
  }
  for (const consumer of report.consumers) names.set(consumer.story, consumerName(consumer));
  if (report.findings.length > 0) yield* ['', 'Findings'];
  for (const finding of report.findings) yield* findingLines(finding, names.get(finding.story) ?? '');
}

function* overview({ totals, startTime, endTime, connections }: CaptureReport): Generator<string> {
  const span =
    startTime === null ? '' : ` over ${formatSeconds((endTime ?? 0) - startTime)} from ${isoTime(startTime)}`;
  yield `${plural(totals.packets, 'packet')}${span}`;
  yield `${plural(totals.requests, 'request')} and ${plural(totals.responses, 'response')} on ${plural(totals.kafkaConnections, 'Kafka connection')}`;
  const remarks: [number, string][] = [
    [totals.invalidFrames, 'invalid frame'],
    [totals.unansweredRequests, 'unanswered request'],
    [totals.skippedBytes, 'skipped byte'],
    [totals.missingBytes, 'missing byte'],
    [totals.unreadablePackets, 'unreadable packet'],
    [totals.otherConnections, 'other TCP connection'],
  ];
  const given = remarks.filter(([number]) => number > 0).map(([number, noun]) => plural(number, noun));
  if (given.length > 0) yield given.join(', ');
  yield* tlsLines(totals, connections);
}

function producerName({ transactionalId, producerIds, clientIds }: Producer): string {
  if (transactionalId !== null) return `Transactional id ${transactionalId}`;
  return producerIds.length > 0
    ? `Producer ${producerIds[0]}`
    : `Producer without an id (${clientIds.join(', ')})`;
}

function* producerLines(producer: Producer, start: number): Generator<string> {
  const { transactions, committed, aborted, inferredState } = producer;
  const parts = [
    producer.records > 0
      ? plural(producer.records, 'acknowledged record')
      : producer.writesCaptured
        ? 'the capture shows no write being acknowledged'
        : 'its writes, if any, are not in the capture',
  ];
  if (transactions.length + committed + aborted > 0) parts.push(`${committed} committed, ${aborted} aborted`);
  if (inferredState) parts.push(`last state ${inferredState} (inferred)`);
  yield `${producerName(producer)}: ${parts.join('; ')}`;
  // The end is where a stuck producer's story matters.
  const hidden = Math.max(0, transactions.length - SHOWN_TRANSACTIONS);
  if (hidden > 0) yield `  (${plural(hidden, 'earlier transaction')}: see --summary --json)`;
  for (const transaction of transactions.slice(hidden)) yield `  ${transactionLine(transaction, start)}`;
}

function transactionLine(transaction: Transaction, start: number): string {
  const { outcome, inferred, partitions, groups, startTime, endTime } = transaction;
  const ending = { open: 'no end', unknown: 'ended unseen', committed: outcome, aborted: outcome }[outcome];
  const mark = inferred && ending === outcome ? ' (inferred)' : '';
  const places = [...partitions, ...groups.map((group) => `offsets of group ${group}`)];
  return [
    `${ending}${mark}`.padEnd(18),
    `at ${formatSeconds(startTime - start)} for ${formatSeconds(endTime - startTime)}`,
    `frames ${transaction.firstFrame}-${transaction.lastFrame}`,
    `producer ${transaction.producerId} epoch ${transaction.producerEpoch}`,
    `${transaction.records > 0 ? plural(transaction.records, 'record') : 'no write captured'}${places.length > 0 ? `: ${places.join(', ')}` : ''}`,
  ].join('  ');
}

function memberName({ groupId, clientId }: Member): string {
  return `Member of group ${groupId}${clientId === null ? '' : ` (${clientId})`}`;
}

function consumerName({ clientId, host, groupId }: Consumer): string {
  return `Consumer ${clientId === null ? '' : `${clientId} `}on ${host}${groupId === null ? '' : `, of group ${groupId}`}`;
}

/** Such as `KIP-848 protocol; member epoch 3; 2 assignments, the last orders-0, orders-1`. */
function standing({ protocol, epoch, assignments, partitions }: Member): string {
  const more = (partitions?.length ?? 0) > SHOWN_PARTITIONS ? ', ...' : '';
  const last = partitions && (partitions.slice(0, SHOWN_PARTITIONS).join(', ') || 'empty') + more;
  return [
    protocol && (protocol === 'consumer' ? 'KIP-848 protocol' : 'classic protocol'),
    epoch !== null && `${protocol === 'consumer' ? 'member epoch' : 'generation'} ${epoch}`,
    last && `${plural(assignments, 'assignment')}, the last ${last}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function* memberLines(member: Member): Generator<string> {
  const state = member.inferredState ? `; last state ${member.inferredState} (inferred)` : '';
  yield `${memberName(member)}: ${plural(member.commits, 'commit')}, ${plural(member.evictions, 'eviction')}${state}`;
  if (member.protocol) yield `  ${standing(member)}`;
  for (const id of member.memberIds.slice(0, 5)) yield `  ${id}`;
  if (member.memberIds.length > 5) yield '  (and more member ids: see --summary --json)';
}

export function* findingLines(
  { kind, message, count: times, frames, lesson }: Finding,
  name: string,
): Generator<string> {
  const where = frames.slice(0, SHOWN_FRAMES).join(', ') + (frames.length > SHOWN_FRAMES ? ', ...' : '');
  yield `  ${kind}${times > 1 ? ` (${times} times)` : ''}: ${name}`;
  yield `    ${message}`;
  yield `    ${frames.length === 1 ? 'Frame' : 'Frames'} ${where}. Lesson: kafka-xray sim ${lesson}`;
}

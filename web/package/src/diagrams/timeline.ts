/** Turns a run's events into the steps of the player and the rows of the sequence diagram. */
import type { RunReport as Run, SimEvent } from '../generated/sim.js';
import { formatSeconds } from '../text/format.js';

type MessageEvent = Extract<SimEvent, { kind: 'message' }>;

const FATE_WORDS = { dropped: 'lost', delayed: 'held up', late: 'arrives late' } as const;

interface Words {
  label: string;
  detail?: string;
  tone?: 'info' | 'good' | 'warning' | 'danger';
}

export interface Arrow extends Words {
  kind: 'message';
  from: string;
  to: string;
  response: boolean;
  fate?: keyof typeof FATE_WORDS;
}

export type Row = (Arrow | (Words & { kind: 'note'; actor?: string })) & {
  time: string;
  down: readonly string[];
};

export type CaptionedRow = Row & { caption?: string };

export interface Step {
  /** An index into the run's events. One past the last stands for the end of the run. */
  event: number;
  /** Actors that are frozen or crashed. */
  down: readonly string[];
}

export function stepsOf(run: Run, withRoutine: boolean): Step[] {
  const told = new Set(run.story.map(({ event }) => event));
  const steps: Step[] = [];
  let down: string[] = [];
  run.events.forEach((event, index) => {
    if (event.kind === 'node') {
      down = down.filter((actor) => actor !== event.actor).concat(event.status === 'up' ? [] : event.actor);
    }
    if (withRoutine || !event.routine || told.has(index)) steps.push({ event: index, down });
  });
  return [...steps, { event: run.events.length, down }];
}

/** The last step at or before an event. */
export function stepAt(steps: Step[], event: number): number {
  return steps.findLastIndex((step) => step.event <= event);
}

/** The frame that an event sends, or that lands late in it. */
export function messageOf(run: Run, index: number): MessageEvent | undefined {
  const event = run.events[index];
  if (event?.kind === 'late') return messageOf(run, event.message);
  return event?.kind === 'message' ? event : undefined;
}

export function rowOf(run: Run, step: Step | undefined): Row {
  const event = step && run.events[step.event];
  if (!event) {
    const label = run.ended === 'finished' ? 'End of the run' : 'The run stops at its time limit';
    return { kind: 'note', label, time: formatSeconds(run.durationMs), down: step?.down ?? [] };
  }
  const common = { time: formatSeconds(event.time), down: step.down };
  const message = messageOf(run, step.event);
  if (message) return { ...common, ...arrowOf(message, event.kind === 'late') };
  const [label = '', ...details] = 'state' in event ? event.summary.split(', ') : [event.summary];
  return {
    ...common,
    kind: 'note',
    actor: event.actor,
    label,
    detail: details.join(', '),
    tone: toneOf(event),
  };
}

/** All that a row says, on one line. */
export function rowText(row: Row): string {
  const fate = row.kind === 'message' && row.fate ? ` (${FATE_WORDS[row.fate]})` : '';
  return `${row.label} ${row.detail ?? ''}`.trim() + fate;
}

function arrowOf(message: MessageEvent, landsLate: boolean): Arrow {
  const fate = landsLate ? 'late' : fateOf(message);
  const failed = message.error !== null || fate === 'dropped';
  return {
    kind: 'message',
    from: message.actor,
    to: message.to,
    response: message.direction === 'response',
    label: message.api,
    detail: message.summary.replace(message.api, '').replace(/^:?\s*/, ''),
    fate,
    tone: failed ? 'danger' : fate && 'warning',
  };
}

function fateOf(message: MessageEvent) {
  if (message.lateEvent !== null || message.fault === 'delay') return 'delayed';
  return message.arrivesAt === null ? 'dropped' : undefined;
}

function toneOf(event: SimEvent): Words['tone'] {
  switch (event.kind) {
    case 'producer':
      return event.state.endsWith('_ERROR') ? 'danger' : 'info';
    case 'transaction':
    case 'group':
    case 'database':
      return 'info';
    case 'result':
      return event.error === null ? 'good' : 'danger';
    case 'node':
      return event.status === 'up' ? 'good' : 'danger';
    case 'notice':
      return 'warning';
    default:
      return undefined;
  }
}

// The latest frames and changes, in order. The page asks for them, so a slow page makes nothing grow.
import type { Watcher } from '../../broker/cluster.js';
import type { Link, Traffic } from '../../broker/traffic.js';
import { decodeBody } from '../../capture/body.js';
import type { CapturedFrame } from '../../capture/events.js';
import type { Change } from '../../generated/broker.js';
import type { FetchResponse } from '../../generated/message-types.js';
import type { Entry, FeedState, Happening, Subject } from './protocol.js';

/** Of routine entries, and as many of the others, which idle clients would otherwise push out. */
const KEPT_ENTRIES = 2000;
const KEPT_SUBJECTS = 12;
const KEPT_STATES = 12;
const SHOWN_FINDINGS = 50;
const ROUTINE_APIS = [
  'ApiVersions',
  'Metadata',
  'FindCoordinator',
  'Heartbeat',
  'ConsumerGroupHeartbeat',
  'Fetch',
];
/** A longer answer surely holds records. */
const MAX_EMPTY_FETCH_BYTES = 1 << 14;

export class Feed implements Watcher {
  #cursor = 0;
  #elapsedMs = 0;
  readonly #traffic: Traffic;
  readonly #clock: () => number;
  readonly #startedAt: number;
  readonly #routine: Entry[] = [];
  readonly #notable: Entry[] = [];
  readonly #subjects = new Map<string, Subject>();

  constructor(traffic: Traffic, clock: () => number) {
    this.#traffic = traffic;
    this.#clock = clock;
    this.#startedAt = clock();
  }

  /** With only the entries after `cursor`. */
  state(cursor: number): FeedState {
    return {
      cursor: this.#cursor,
      entries: [...this.#routine, ...this.#notable]
        .filter(({ id }) => id > cursor)
        .sort((a, b) => a.id - b.id),
      subjects: [...this.#subjects.values()],
      findings: this.#traffic.findings().slice(0, SHOWN_FINDINGS),
    };
  }

  passage(link: Link): void {
    for (const captured of this.#traffic.read()) this.frame(captured, link);
  }

  frame(captured: CapturedFrame, { broker, peer }: Pick<Link, 'broker' | 'peer'>): void {
    const { bytes, type, ...frame } = captured;
    this.#add({ kind: 'frame', broker, peer, frame }, frame.time, isRoutine(captured));
  }

  change(time: number, broker: number, change: Change): void {
    this.#add({ kind: 'change', broker, change }, time);
    const { kind, subject: name, from, to, detail } = change;
    if (kind === 'marker') return;
    const key = `${kind} ${name}`;
    const before = this.#subjects.get(key);
    const states = [...(before?.states ?? (from === null ? [] : [from])), to].slice(-KEPT_STATES);
    this.#subjects.delete(key);
    this.#subjects.set(key, {
      name,
      machine: kind === 'group' ? groupMachine(states) : kind,
      states,
      detail,
    });
    for (const oldest of [...this.#subjects.keys()].slice(0, -KEPT_SUBJECTS)) this.#subjects.delete(oldest);
  }

  notice(text: string, broker?: number): void {
    this.#add({ kind: 'note', broker, text }, this.#clock());
  }

  #add(happening: Happening, time: number, isRoutine = false): void {
    const entries = isRoutine ? this.#routine : this.#notable;
    // A note reads the clock, while the frames after it may have the time at which their turn began.
    this.#elapsedMs = Math.max(this.#elapsedMs, time - this.#startedAt);
    entries.push({ ...happening, id: ++this.#cursor, elapsedMs: this.#elapsedMs, isRoutine });
    if (entries.length > KEPT_ENTRIES) entries.shift();
  }
}

/** Only a classic group has states with "Rebalance" in their names. Both kinds are Empty or Stable. */
function groupMachine(states: string[]): Subject['machine'] {
  const telling = states.findLast((state) => state !== 'Empty' && state !== 'Stable');
  return telling?.endsWith('Rebalance') ? 'classicGroup' : 'consumerGroup';
}

function isRoutine(frame: CapturedFrame): boolean {
  const { api, direction, error, errorCodes, bytes } = frame;
  if (api === 'ApiVersions') return true;
  if (error || errorCodes.length > 0 || !ROUTINE_APIS.includes(api ?? '')) return false;
  if (api !== 'Fetch' || direction === 'request') return true;
  if (bytes.length > MAX_EMPTY_FETCH_BYTES) return false;
  const { responses } = decodeBody(frame) as FetchResponse;
  return responses.every(({ partitions }) => partitions.every(({ records }) => !records?.length));
}

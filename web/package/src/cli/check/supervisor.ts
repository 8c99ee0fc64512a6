// Carries out one disturbance, restarts the program as a supervisor would, and decides when the run is over.
//
// A duplicate is a fact as soon as it is there. A record that is missing may only be late, so every
// wait that could end in blame is long, and only those that end in a pass are short.
import { differences } from './compare.js';
import type { Instance, Pipeline } from './pipeline.js';
import type { Disturbance } from './report.js';
import type { Baseline } from './undisturbed.js';

/** How long an instance must be quiet, beside its usual pauses: if it has nothing in hand, and if it may have. */
const IDLE_SETTLE_MS = 150;
const BUSY_SETTLE_MS = 3000;
/** An instance that is quiet for this long is taken to be waiting for an abandoned transaction. */
const BLOCKED_MS = 500;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;
const MAX_FAILED_TAKEOVERS = 3;

/** `alone` is a freeze in which no replacement could work beside the frozen instance. */
export type Ending = 'finished' | 'stuck' | 'unreached' | 'alone';

export class Supervisor {
  readonly #pipeline: Pipeline;
  readonly #baseline: Baseline;
  readonly #lossWaitMs: number;
  readonly #pausesMs: number;
  readonly #onTick: () => void;
  /** The instance that is meant to be working, and is replaced if it exits. */
  #current!: Instance;
  #missing = Number.POSITIVE_INFINITY;
  #hasSurplus = false;
  #compared: unknown;
  #best = Number.NEGATIVE_INFINITY;
  #progressAt = 0;
  #fruitlessStarts = 0;
  #hasExpiredEverything = false;
  #readAllAt: number | undefined;
  #connected: Instance | undefined;

  /** `isLossKnown` says that an earlier run has settled the verdict, so that this one need not wait as long. */
  constructor(pipeline: Pipeline, baseline: Baseline, isLossKnown: boolean, onTick: () => void) {
    this.#onTick = onTick;
    this.#pipeline = pipeline;
    this.#baseline = baseline;
    this.#pausesMs = 2 * baseline.longestPauseMs;
    const { patienceMs } = pipeline.job;
    const lossWaitMs = baseline.hasStages ? patienceMs : patienceMs / (isLossKnown ? 20 : 4);
    this.#lossWaitMs = lossWaitMs + this.#pausesMs;
  }

  async run(disturbance: Disturbance): Promise<Ending> {
    const pipeline = this.#pipeline;
    const { observer } = pipeline;
    this.#current = await pipeline.start();
    await this.#until(
      () => observer.struck !== undefined || (this.#isCommitted && this.#isAtRest(BUSY_SETTLE_MS)),
    );
    if (!observer.struck) return 'unreached';
    const struck = pipeline.instances[observer.struck.instance - 1];
    if (disturbance === 'freeze') return this.#freezeAndThaw(struck);
    if (disturbance === 'lose-response') return this.#awaitReaction();
    await pipeline.kill(struck);
    this.#current = await pipeline.start();
    return this.#finish();
  }

  async #freezeAndThaw(zombie: Instance): Promise<Ending> {
    const pipeline = this.#pipeline;
    pipeline.freeze(zombie);
    this.#current = await pipeline.start();
    const hasTakenOver = (): boolean =>
      this.#isAtRest() || (this.#isLosing && pipeline.quietMs >= BLOCKED_MS + this.#pausesMs);
    await this.#until(() => hasTakenOver() || this.#fruitlessStarts >= MAX_FAILED_TAKEOVERS);
    const isAlone = !hasTakenOver() && !pipeline.instances.slice(zombie.number).some((it) => it.hasRead);
    if (isAlone) {
      if (this.#current.state === 'running') await pipeline.kill(this.#current);
      this.#current = zombie;
    }
    const { joins } = zombie;
    pipeline.thaw(zombie);
    const ending = await this.#finish(() => {
      if (zombie.state !== 'running') return 0;
      // By the time that it joins the group again, it has dealt with the records that it held.
      const hasRejoined = zombie.joins > joins && !pipeline.hasOpenOutput;
      return (hasRejoined ? BLOCKED_MS : BUSY_SETTLE_MS) + this.#pausesMs;
    });
    return isAlone ? 'alone' : ending;
  }

  /** Even with all its work done, a program may answer a lost response by doing some again. */
  #awaitReaction(): Promise<Ending> {
    const { events } = this.#pipeline.observer;
    const { length } = events;
    this.#pipeline.activeAt = this.#pipeline.now;
    return this.#finish(() => (events.length > length ? BLOCKED_MS : BUSY_SETTLE_MS));
  }

  async #finish(leastQuietMs = () => 0): Promise<Ending> {
    const isOver = await this.#until(() => this.#isOver() && this.#pipeline.quietMs >= leastQuietMs());
    return isOver || this.#missing === 0 ? 'finished' : 'stuck';
  }

  /** False if the patience ran out first. */
  async #until(isDone: () => boolean): Promise<boolean> {
    this.#noteProgress();
    this.#readAllAt = undefined;
    while (!isDone()) {
      const graceMs = this.#isLosing ? 2 * this.#lossWaitMs : 0;
      if (this.#stalledMs >= this.#pipeline.job.patienceMs + graceMs) return false;
      await this.#intervene();
      await this.#pipeline.tick();
      this.#compare();
      this.#onTick();
    }
    return true;
  }

  get #stalledMs(): number {
    return this.#pipeline.now - this.#progressAt;
  }

  get #isCommitted(): boolean {
    return this.#pipeline.committed >= this.#baseline.committed;
  }

  /** Output is missing, and yet the program is through with its input. */
  get #isLosing(): boolean {
    return this.#missing > 0 && this.#isCommitted && this.#readAllAt !== undefined;
  }

  /** All the output is there, and the current instance will add nothing to it. */
  #isAtRest(settleMs?: number): boolean {
    const [pipeline, current] = [this.#pipeline, this.#current];
    if (this.#missing > 0) return false;
    if (current.state !== 'running') {
      // After a failure, only a restart shows where the program takes up its work.
      if (current.processes.status === 'code 0') return current.hasConnected;
      return this.#fruitlessStarts > 0 && pipeline.hasReadAll(current);
    }
    if (!pipeline.hasReadAll(current)) return false;
    const isIdle = this.#isCommitted && !pipeline.hasOpenOutput && (!current.hasRead || this.#hasCommitted);
    const isSettled = isIdle && !this.#baseline.hasStages;
    return pipeline.quietMs >= (settleMs ?? (isSettled ? IDLE_SETTLE_MS : BUSY_SETTLE_MS + this.#pausesMs));
  }

  /** Whether the current instance has committed since it last read or wrote. */
  get #hasCommitted(): boolean {
    const last = this.#pipeline.observer.events.findLast(
      (event) => event.kind === 'step' && event.instance === this.#current.number && !event.error,
    );
    return last?.kind === 'step' && (last.api === 'EndTxn' || last.api === 'OffsetCommit');
  }

  #isOver(): boolean {
    // More waiting cannot take a duplicate back.
    if (this.#hasSurplus && this.#missing === 0) return true;
    const waitedMs = this.#pipeline.now - Math.max(this.#progressAt, this.#readAllAt ?? 0);
    return this.#isAtRest() || (this.#isLosing && waitedMs >= this.#lossWaitMs);
  }

  #compare(): void {
    const pipeline = this.#pipeline;
    if (pipeline.hasReadAll(this.#current) || this.#current.processes.status === 'code 0')
      this.#readAllAt ??= pipeline.now;
    // A slow start does not use up the patience, unless the program does nothing but start.
    if (this.#current.hasConnected && this.#connected !== this.#current && this.#fruitlessStarts <= 1) {
      this.#connected = this.#current;
      this.#progressAt = pipeline.now;
    }
    if (this.#compared === pipeline.output) return;
    this.#compared = pipeline.output;
    const differing = differences(this.#baseline.output, pipeline.output, pipeline.job.compare);
    this.#missing = differing.reduce((sum, { expected, found }) => sum + Math.max(expected - found, 0), 0);
    this.#hasSurplus = differing.some(({ expected, found }) => found > expected);
    if (pipeline.committed - this.#missing > this.#best) this.#noteProgress();
    this.#best = Math.max(this.#best, pipeline.committed - this.#missing);
  }

  #noteProgress(): void {
    this.#progressAt = this.#pipeline.now;
    this.#fruitlessStarts = 0;
    this.#hasExpiredEverything = false;
  }

  /** Does what a supervisor, or the passing of time, would. */
  async #intervene(): Promise<void> {
    const [pipeline, current] = [this.#pipeline, this.#current];
    if (current.state === 'exited') {
      const backoffMs = Math.min(FIRST_BACKOFF_MS * (2 ** this.#fruitlessStarts - 1), MAX_BACKOFF_MS);
      if (this.#isAtRest() || pipeline.quietMs < backoffMs) return;
      // An instance that exits when it is idle may never wait long enough to be seen as blocked.
      if (this.#fruitlessStarts > 0) await pipeline.expireAbandonedTransactions();
      this.#fruitlessStarts++;
      this.#current = await pipeline.start();
    } else if (current.hasConnected && !(this.#missing === 0 && pipeline.hasReadAll(current))) {
      const hasAsked = pipeline.observer.events.some(
        (event) => event.kind === 'step' && event.instance === current.number && event.error,
      );
      const blockedMs = (hasAsked ? BLOCKED_MS : BUSY_SETTLE_MS) + this.#pausesMs;
      if (pipeline.quietMs >= blockedMs) await pipeline.expireAbandonedTransactions();
      const isStalled = this.#stalledMs >= pipeline.job.patienceMs / 2 && pipeline.quietMs >= blockedMs;
      if (isStalled && !this.#hasExpiredEverything && !this.#isLosing && pipeline.observer.struck) {
        this.#hasExpiredEverything = true;
        await pipeline.expireEverything();
      }
    }
  }
}

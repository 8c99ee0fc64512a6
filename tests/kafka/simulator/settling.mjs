// The model is compared at rest, so after each request the real coordinator must come to rest too.
import assert from 'node:assert/strict';
import { waitFor } from '../harness/index.mjs';
import { Stalled } from './session.mjs';

export const shortTimeout = (session) => 1500 * session.stretch;
const SWEEP_INTERVAL = 500;
const POLLS_BEFORE_PROBING = 6;

const isEnding = (state) => state.transactionState.startsWith('Prepare');
const unmarked = (states) =>
  JSON.stringify(states.filter(isEnding).map((state) => [state.transactionalId, state.topics]));

async function describe(session, transactionalIds) {
  return (await session.peek('DescribeTransactions', 0, { transactionalIds })).transactionStates;
}

export class Settler {
  /** The markers that partitions have refused for good. */
  #refused = '[]';
  #openSince = Number.POSITIVE_INFINITY;

  constructor(session, transactionalIds, usesShortTimeouts) {
    Object.assign(this, { session, transactionalIds, usesShortTimeouts });
    this.timeout = shortTimeout(session);
  }

  /** Waits until every marker is written or refused, then records the states. */
  async settle(requestSentAt = Date.now()) {
    await this.#awaitMarkers();
    const { transactionalIds } = this;
    const { transactionStates } = await this.session.ask('DescribeTransactions', 0, { transactionalIds });
    const exposure = Date.now() - Math.min(requestSentAt, this.#openSince);
    if (this.usesShortTimeouts && exposure >= this.timeout) throw new Stalled();
    const [first] = transactionStates;
    const isDoomed = first.transactionState === 'Ongoing' && first.transactionTimeoutMs === this.timeout;
    this.#openSince = isDoomed ? Number(first.transactionStartTimeMs) : Number.POSITIVE_INFINITY;
    return transactionStates;
  }

  /** Lets the first id's transaction time out, if it is open and has the short timeout. */
  async timeOut() {
    if (this.#openSince === Number.POSITIVE_INFINITY) return;
    await waitFor('the timeout', async () => {
      const [state] = await describe(this.session, this.transactionalIds);
      return state.transactionState !== 'Ongoing';
    });
    assert.ok(Date.now() - this.#openSince > this.timeout, 'Kafka aborted before the timeout');
    this.#openSince = Number.POSITIVE_INFINITY;
    this.session.steps.push({ wait: this.timeout + SWEEP_INTERVAL });
    await this.settle();
  }

  get isStuck() {
    return this.#refused !== '[]';
  }

  async #awaitMarkers() {
    let polls = 0;
    const isAtRest = async () => {
      const isProbed = ++polls > POLLS_BEFORE_PROBING;
      // The second probe cannot have shared a request with the markers in question.
      for (let probes = isProbed ? 2 : 0; probes > 0; probes--)
        await this.session.cluster.markerProbe.flush();
      const states = await describe(this.session, this.transactionalIds);
      if (isProbed && states.filter(isEnding).every((state) => state.topics.length > 0)) {
        this.#refused = unmarked(states);
      }
      return unmarked(states) === this.#refused;
    };
    await waitFor('markers', isAtRest, { intervalMs: 2 });
  }
}

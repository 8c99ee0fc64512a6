// A recorded conversation with a real broker, which sim/tests/broker_replay puts to the model.
// Nothing here consults the model.
import { setTimeout as sleep } from 'node:timers/promises';
import { decodeResponse, encodeRequest, encodeResponse } from 'kafka-xray';
import { connect, waitFor } from '../harness/index.mjs';

/** COORDINATOR_LOAD_IN_PROGRESS, COORDINATOR_NOT_AVAILABLE and NOT_COORDINATOR. */
const STARTING_UP = [14, 15, 16];
/** Kafka batches verifications, and words all their errors for the version of the first. */
const VERIFIED = ['Produce', 'TxnOffsetCommit'];
const ATTEMPTS = 5;

/** The machine stalled for so long that a timeout may have fired at an unknown step. */
export class Stalled extends Error {}

let verificationQueue = Promise.resolve();

function oneAtATime(send) {
  const sent = verificationQueue.then(send);
  verificationQueue = sent.catch(() => {});
  return sent;
}

export class Session {
  steps = [];
  producerIds = new Set();
  transactionalIds = new Set();
  startedAt = Date.now();
  #socket;
  #sideSockets = [];

  /**
   * Its name is also that of its topic, which has two partitions, and of its group.
   * A script multiplies the timeouts that it means to run into by `stretch`.
   */
  constructor(cluster, name, stretch = 1) {
    this.cluster = cluster;
    this.name = name;
    this.stretch = stretch;
  }

  async open() {
    await this.cluster.createTopic(this.name, { partitions: 2 });
    await this.reconnect();
  }

  async reconnect() {
    this.#socket = await connect(this.cluster.brokers[0]);
  }

  close() {
    for (const socket of [this.#socket, ...this.#sideSockets]) socket?.close();
  }

  /** Asks without recording. */
  async peek(api, apiVersion, body, clientId = 'test') {
    const frame = encodeRequest({ api, apiVersion, correlationId: 0, clientId, body });
    return decodeResponse(await this.#socket.request(frame), { api, apiVersion }).body;
  }

  /** Asks, and records the exchange. */
  async ask(api, apiVersion, body) {
    const frame = this.#frame(api, apiVersion, body);
    const send = () => this.#socket.request(frame);
    const response = await waitFor(`a coordinator to answer ${api}`, async () => {
      const answer = await (VERIFIED.includes(api) ? oneAtATime(send) : send());
      const decoded = decodeResponse(answer, { api, apiVersion });
      return !STARTING_UP.includes(decoded.body.errorCode) && decoded;
    });
    this.#noteProducers(api, body, response.body);
    this.steps.push({ request: base64(frame), response: base64(encodeResponse(response)) });
    return response.body;
  }

  /** Sends a request that the broker may hold. `call.body` is set when it answers. */
  async begin(api, apiVersion, body) {
    const socket = await connect(this.cluster.brokers[0]);
    this.#sideSockets.push(socket);
    await socket.request(this.#frame('ApiVersions', 0, {}));
    const frame = this.#frame(api, apiVersion, body);
    const step = { request: base64(frame), response: null, mayWait: true };
    this.steps.push(step);
    const call = { api };
    const record = (answer) => {
      step.response = base64(answer);
      call.body = decodeResponse(answer, { api, apiVersion }).body;
    };
    call.answered = socket.request(frame).then(record, () => {});
    return call;
  }

  async wait(ms) {
    await sleep(ms);
    this.steps.push({ wait: ms });
  }

  #frame(api, apiVersion, body) {
    return encodeRequest({ api, apiVersion, correlationId: this.steps.length, clientId: 'test', body });
  }

  /** Learns the session's producer ids, and hides the transactions of other sessions. */
  #noteProducers(api, request, response) {
    if (api === 'InitProducerId') this.transactionalIds.add(request.transactionalId);
    if (response.producerId >= 0n) this.producerIds.add(response.producerId);
    if (api === 'ListTransactions') {
      const isOwn = (state) => this.transactionalIds.has(state.transactionalId);
      response.transactionStates = response.transactionStates.filter(isOwn);
    }
    for (const state of response.transactionStates ?? []) {
      if (state.errorCode === 0) this.producerIds.add(state.producerId);
    }
  }

  toJSON() {
    const { name, startedAt, steps } = this;
    const producerIds = [...this.producerIds].map(Number);
    return { name, ...this.cluster.settings, startedAt, producerIds, steps };
  }
}

const base64 = (bytes) => Buffer.from(bytes).toString('base64');

/**
 * Runs `script` in a new session. If the machine cannot keep ahead of the timeouts, the session is
 * dropped before anything is compared, and the same moves are made with timeouts twice as long.
 */
export async function record(cluster, name, script) {
  for (let attempt = 1; ; attempt++) {
    const session = new Session(cluster, attempt === 1 ? name : `${name}.${attempt}`, 2 ** (attempt - 1));
    try {
      await session.open();
      await script(session);
      return JSON.stringify(session);
    } catch (error) {
      if (!(error instanceof Stalled) || attempt === ATTEMPTS) throw error;
    } finally {
      session.close();
    }
  }
}

/** Calls `task` with 1 to `count`, several at once, so that waits for timeouts overlap. */
export async function several(count, task, width = 8) {
  const results = [];
  let next = 0;
  const work = async () => {
    for (let index = next++; index < count; index = next++) results[index] = await task(index + 1);
  };
  await Promise.all(Array.from({ length: width }, work));
  return results;
}

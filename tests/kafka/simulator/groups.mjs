// Two consumers that join, sync, heartbeat, commit, leave and fall silent, in order and out of it.
import { waitFor } from '../harness/index.mjs';
import { Dice } from './dice.mjs';
import { fetchOffsets } from './observers.mjs';
import { record, Stalled, several } from './session.mjs';
import { Settler } from './settling.mjs';

const LONG = 600_000;
const MOVES = 30;

class Group {
  state = 'Empty';
  memberIds = [];
  #inStepAt = Date.now();

  constructor(session, seed) {
    this.session = session;
    this.dice = new Dice(`group/${seed}`);
    /** The timeout that scripts run into. */
    this.short = 3000 * session.stretch;
    /** How far the real clock may run ahead of the model's while a script waits for less than that. */
    this.slack = 1000 * session.stretch;
  }

  /** Returns once the coordinator has served everything sent so far, and its answers are in. */
  async refresh() {
    const { session } = this;
    const groupId = session.name;
    await session.peek('ApiVersions', 0, {});
    await session.peek('OffsetFetch', 7, { groupId, topics: null, requireStable: true });
    const [group] = (await session.peek('DescribeGroups', 5, { groups: [groupId] })).groups;
    this.state = group.groupState === 'Dead' ? 'Empty' : group.groupState;
    this.memberIds = group.members.map((member) => member.memberId);
  }

  checkDrift(limit = this.slack) {
    if (Date.now() - this.#inStepAt >= limit) throw new Stalled();
  }

  resetDrift() {
    this.#inStepAt = Date.now();
  }

  /** Waits for less than any timer. */
  async pause(ms) {
    await this.session.wait(ms);
    this.#inStepAt += ms;
  }

  /** Waits out the short timers. The consumer is awaited because a busy broker evicts late. */
  async outlast(doomed) {
    await this.session.wait(this.short + 1);
    await waitFor('the eviction', async () => {
      await this.refresh();
      return !this.memberIds.includes(doomed?.memberId);
    });
  }
}

class Consumer {
  memberId = '';
  isErratic = false;
  #calls = [];

  constructor(group, timeouts = {}) {
    this.group = group;
    this.dice = group.dice;
    this.timeouts = { sessionTimeoutMs: LONG, rebalanceTimeoutMs: LONG, ...timeouts };
  }

  get isMember() {
    return this.group.memberIds.includes(this.memberId);
  }

  get isWaiting() {
    return this.isMember && this.#calls.some((call) => !call.body);
  }

  get isNew() {
    return !this.#calls.some((call) => call.body?.errorCode === 0 && call.body.memberId === this.memberId);
  }

  async join({ protocols = ['range'], ...overrides } = {}) {
    const { session } = this.group;
    const version = this.dice.between(this.isMember ? 1 : 4, 9);
    const body = {
      groupId: session.name,
      ...this.timeouts,
      protocolType: 'consumer',
      protocols: protocols.map((name) => ({
        name,
        metadata: Buffer.of(0, 0, 0, 0, 0, 0, 255, 255, 255, 255),
      })),
      ...overrides,
    };
    if (!this.isMember) {
      const offer = await session.ask('JoinGroup', version, body);
      if (offer.memberId === '') return;
      this.memberId = offer.memberId;
    }
    const call = await session.begin('JoinGroup', version, { memberId: this.memberId, ...body });
    this.#calls.push(call);
    // The first rebalance is completed by a timer, even with no delay.
    if (this.group.state === 'Empty') await call.answered;
    await this.group.refresh();
  }

  async sync() {
    const { session, memberIds } = this.group;
    const assignments = memberIds.map((memberId) => ({
      memberId,
      assignment: Buffer.of(this.dice.between(0, 255)),
    }));
    const protocolName = this.dice.weighted([
      [6, 'range'],
      [1, 'sticky'],
      [1, null],
    ]);
    this.#calls.push(
      await session.begin('SyncGroup', this.dice.between(0, 5), {
        ...this.#identity(),
        protocolType: 'consumer',
        protocolName,
        assignments,
      }),
    );
    await this.group.refresh();
  }

  heartbeat() {
    return this.group.session.ask('Heartbeat', this.dice.between(0, 4), this.#identity());
  }

  commit() {
    return this.group.session.ask('OffsetCommit', this.dice.between(2, 9), this.#offsets());
  }

  async commitInTransaction(producer) {
    await this.group.session.ask('AddOffsetsToTxn', 3, { ...producer, groupId: this.group.session.name });
    await this.group.session.ask('TxnOffsetCommit', this.dice.between(3, 4), {
      ...producer,
      ...this.#offsets(),
    });
  }

  async leave() {
    const version = this.dice.between(0, 5);
    const { groupId, memberId } = this.#identity();
    const who = version < 3 ? { memberId } : { members: [{ memberId }, { memberId: 'stranger' }] };
    await this.group.session.ask('LeaveGroup', version, { groupId, ...who });
    await this.group.refresh();
  }

  #identity() {
    const joined = this.#calls.findLast((call) => call.api === 'JoinGroup' && call.body?.errorCode === 0);
    const identity = {
      groupId: this.group.session.name,
      memberId: this.memberId,
      generationId: joined?.body.generationId ?? -1,
    };
    if (!this.isErratic || !this.dice.percent(15)) return identity;
    const faults = [
      { generationId: identity.generationId + 1 },
      { memberId: 'stranger' },
      { memberId: '', generationId: -1 },
      { groupId: '' },
    ];
    return { ...identity, ...this.dice.pick(faults) };
  }

  #offsets() {
    const { generationId, ...identity } = this.#identity();
    const { name } = this.group.session;
    const partitions = [
      { partitionIndex: this.dice.between(0, 1), committedOffset: this.dice.between(0, 999) },
    ];
    // The empty group id is legal here, but every session would share that group.
    return {
      ...identity,
      groupId: name,
      generationIdOrMemberEpoch: generationId,
      topics: [{ name, partitions }],
    };
  }
}

async function playRandomly(session, seed) {
  const group = new Group(session, seed);
  const { dice } = group;
  const [steady, slow] = [new Consumer(group), new Consumer(group, { sessionTimeoutMs: group.short })];
  steady.isErratic = slow.isErratic = true;
  const transactionalId = `${session.name}-tx`;
  const { producerId, producerEpoch } = await session.ask('InitProducerId', 4, {
    transactionalId,
    transactionTimeoutMs: LONG,
  });
  const producer = { transactionalId, producerId, producerEpoch };
  const settler = new Settler(session, [transactionalId], false);
  const oddJoins = [
    { protocols: ['sticky'] },
    { protocols: ['range', 'sticky'] },
    { protocols: [] },
    { sessionTimeoutMs: 1 },
    { memberId: 'stranger' },
  ];
  // A heartbeat would restart a new member's timer, and that eviction cannot be awaited.
  const mustKeepQuiet = () => slow.isWaiting && slow.isNew;
  for (let move = 0; move < MOVES; move++) {
    if (!slow.isMember) group.resetDrift();
    const consumer = mustKeepQuiet() ? steady : dice.pick([steady, slow]);
    // A second JoinGroup or SyncGroup would leave the first unanswered for ever.
    const whenFree = (act) => () => (consumer.isWaiting ? consumer.heartbeat() : act());
    await dice.weighted([
      [consumer.isMember ? 5 : 16, whenFree(() => consumer.join())],
      [2, whenFree(() => consumer.join(dice.pick(oddJoins.slice(0, consumer.isMember ? 5 : 4))))],
      [7, whenFree(() => consumer.sync())],
      [5, () => consumer.heartbeat()],
      [5, () => consumer.commit()],
      [2, () => consumer.leave()],
      [3, () => consumer.commitInTransaction(producer)],
      [
        1,
        () =>
          session.ask('EndTxn', 4, { ...producer, committed: dice.percent(70) }).then(() => settler.settle()),
      ],
      [2, () => fetchOffsets(session, dice)],
    ])();
    group.checkDrift(group.short);
    if (slow.isMember && move % 15 === 10) {
      await group.outlast(slow.isWaiting ? undefined : slow);
      group.resetDrift();
      if (!mustKeepQuiet()) await slow.heartbeat();
    }
  }
  await group.refresh();
  group.checkDrift(group.short);
}

/** Heartbeats and commits keep a member for longer than its session; silence does not. */
async function sessionTimeout(group) {
  const consumer = new Consumer(group, { sessionTimeoutMs: group.short });
  await consumer.join();
  await consumer.sync();
  for (const renew of ['heartbeat', 'commit', 'heartbeat']) {
    await group.pause(group.short - group.slack - 100);
    await consumer[renew]();
    group.checkDrift();
    group.resetDrift();
  }
  await group.outlast(consumer);
  await consumer.heartbeat();
  await consumer.commit();
  await consumer.join();
}

/** A member that heartbeats is still dropped if it does not rejoin, or does not sync, in time. */
async function rebalanceTimeout(group, { syncs }) {
  const [early, late] = [0, 1].map(() => new Consumer(group, { rebalanceTimeoutMs: group.short }));
  await early.join();
  if (syncs) {
    await early.sync();
    await late.join();
  }
  await group.pause(group.short - group.slack - 100);
  await early.heartbeat();
  group.checkDrift();
  await group.pause(group.slack);
  await waitFor('the eviction', () => group.refresh().then(() => !early.isMember));
  group.session.steps.push({ wait: 200 });
  await early.heartbeat();
  await late.heartbeat();
  group.checkDrift(group.short);
}

export async function recordGroups(cluster, count) {
  const scripts = {
    'session-timeout': sessionTimeout,
    'join-timeout': (group) => rebalanceTimeout(group, { syncs: true }),
    'sync-timeout': (group) => rebalanceTimeout(group, { syncs: false }),
  };
  const scripted = Object.entries(scripts).map(([name, script]) =>
    record(cluster, name, (session) => script(new Group(session, name))),
  );
  const random = several(
    count,
    (seed) => record(cluster, `group-${seed}`, (session) => playRandomly(session, seed)),
    16,
  );
  return (await Promise.all([...scripted, random])).flat();
}

/** Fields that mean the same in all the APIs that have help. */
export const COMMON_FIELD_HELP = {
  assignment:
    "A member's partitions. For consumers it is a ConsumerProtocolAssignment, which the broker does not read.",
  authorizedOperations: 'A bit for each operation that the caller may perform, if it asked.',
  clientHost: 'The address that the member connected from.',
  clientId: 'The name that the client gave itself.',
  committedLeaderEpoch:
    'The leader epoch of the last record read, by which a consumer notices that the log was truncated. -1 if unknown.',
  committedMetadata: 'Any text that the consumer wants stored with the offset.',
  committedOffset: 'The next offset to read: one past the last record processed. -1 if nothing is committed.',
  coordinatorEpoch:
    'Rises whenever another broker becomes the coordinator. Leaders refuse markers from an older one.',
  currentLeader:
    'Sent with a leadership error, so that the client can go to the new leader without asking for metadata.',
  currentLeaderEpoch:
    'The leader epoch that the client knows. The broker refuses the request if its own differs. -1 skips the check.',
  errorCode: '0 for success. Anything else says why this part of the request failed.',
  errorMessage: "The broker's own words for the error, if it has any.",
  generationId: 'Counts the rebalances of a group. A request from an earlier generation is refused.',
  generationIdOrMemberEpoch:
    'The generation in a classic group, or the member epoch in a newer one. -1 from a consumer outside any group.',
  groupId: "The consumer group's name. It decides which broker is the coordinator.",
  groupInstanceId:
    'A fixed name that lets a member restart without a rebalance. Null for an ordinary member.',
  groupState: 'Where the group is in its life, such as Empty, PreparingRebalance or Stable.',
  host: 'The name that the broker advertises, which the client must be able to reach.',
  isolationLevel:
    '0 is read_uncommitted, which reads up to the high watermark. 1 is read_committed, which stops at the last stable offset.',
  leaderEpoch: 'Rises whenever the partition gets a new leader.',
  leaderId: 'The broker that leads the partition, or -1.',
  logStartOffset: 'The first offset that retention has not yet deleted.',
  memberEpoch: "Rises as the member's assignment changes. A member sends 0 to join and -1 to leave.",
  memberId: 'The name that the coordinator knows the member by. It is lost on eviction.',
  nodeEndpoints: 'The addresses of the new leaders that this response names.',
  nodeId: "A broker's id.",
  partition: "The partition's number in its topic.",
  partitionIndex: "The partition's number in its topic.",
  producerEpoch: 'Which incarnation of the producer this is. Raising it fences every earlier one.',
  producerId: 'The number that brokers know the producer by. It is in each of its batches.',
  protocolName: 'The assignment strategy that the group agreed on, such as range.',
  protocolType:
    'What kind of group this is: consumer, connect or another. It decides what the embedded bytes hold.',
  rackId: "The client's rack, so that it can be served from a replica nearby.",
  reason: "Why the member does this, for the broker's log.",
  rebalanceTimeoutMs:
    'How long the coordinator waits for this member in a rebalance. The Java client sends max.poll.interval.ms.',
  replicaId: 'The broker id of a follower, or -1 from a consumer.',
  throttleTimeMs: 'How long the client should hold back because it passed a quota. 0 if it did not.',
  topic: "The topic's name.",
  topicId: "The topic's id. Unlike the name, it changes if the topic is deleted and made again.",
  transactionalId:
    'The name that a producer keeps across restarts. It decides the coordinator, and lets a new producer fence the old one.',
  transactionStartTimeMs:
    'When the first partition was added, in milliseconds since 1970. The timeout runs from here.',
  transactionState: "The coordinator's state for the id, such as Ongoing, PrepareCommit or CompleteAbort.",
  transactionTimeoutMs:
    'How long a transaction may stay open before the coordinator aborts it. Until then it holds back read_committed consumers.',
  userData: 'Bytes that belong to the assignment strategy.',
};

/** By message, or by API for both directions. */
export const FIELD_HELP: Record<string, Record<string, string> | undefined> = {
  AddPartitionsToTxn: {
    partitionErrorCode: '0 if the partition is now part of the transaction.',
    v3AndBelowProducerEpoch: COMMON_FIELD_HELP.producerEpoch,
    v3AndBelowProducerId: COMMON_FIELD_HELP.producerId,
    v3AndBelowTopics: 'The partitions that the producer is about to write to.',
    v3AndBelowTransactionalId: COMMON_FIELD_HELP.transactionalId,
    verifyOnly:
      'True when a leader only checks that the partition is in the transaction. This check prevents hanging transactions.',
  },
  ConsumerGroupHeartbeat: {
    assignment: 'The partitions that the member may use now, or null if nothing changed.',
    heartbeatIntervalMs: 'How often the broker wants a heartbeat.',
    serverAssignor: 'The strategy that the broker should assign with, or null for its default.',
    subscribedTopicNames: 'The topics that the member wants, or null if they have not changed.',
    subscribedTopicRegex: 'An RE2/J pattern for the topics that the member wants.',
  },
  ConsumerProtocolAssignment: { assignedPartitions: 'The partitions that this member must read.' },
  ConsumerProtocolSubscription: {
    ownedPartitions: 'What the member reads now, so that a cooperative rebalance can leave it in place.',
    topics: 'The topics that the member wants.',
  },
  DescribeProducers: {
    activeProducers: 'The producers that the leader remembers for this partition.',
    currentTxnStartOffset:
      "Where the producer's open transaction starts, or -1. The lowest of these is the last stable offset.",
    lastSequence: 'The last sequence number accepted from the producer.',
    lastTimestamp: 'When the producer last wrote here. An old one with an open transaction may be hanging.',
  },
  EndTxnRequest: { committed: 'True commits the transaction and false aborts it.' },
  EndTxnResponse: {
    producerEpoch:
      'The epoch for the next transaction. Transaction version 2 raises it every time, which fences late writes.',
    producerId: 'The producer id for the next transaction. It changes only when the epoch runs out.',
  },
  Fetch: {
    abortedTransactions:
      'The aborted transactions that overlap these records. The broker sends their records anyway, and the consumer drops them.',
    divergingEpoch: "Where the fetcher's log parts from the leader's. The fetcher truncates to here.",
    fetchOffset: 'The first offset wanted. The broker sends whole batches, so earlier records may come too.',
    firstOffset: "From this offset, skip the producer's transactional batches until its ABORT marker.",
    forgottenTopicsData: 'Partitions to remove from the fetch session.',
    highWatermark: 'The end of what all in-sync replicas have. No consumer reads past it.',
    lastFetchedEpoch:
      'The leader epoch of the last batch fetched, by which the leader notices a diverged log.',
    lastStableOffset:
      'Where the earliest undecided transaction starts, or the high watermark if there is none. read_committed stops here.',
    maxBytes: 'The most bytes for the whole response. The first batch is sent even if it is larger.',
    maxWaitMs: 'How long the broker may wait for minBytes to arrive.',
    minBytes: 'The broker holds the response until it has this much, or maxWaitMs passes.',
    partitionMaxBytes:
      'The most bytes for this partition. It often cuts the last batch short, which is harmless.',
    preferredReadReplica: 'A nearer broker to fetch from next time, or -1.',
    records:
      'Record batches exactly as they are in the log, with markers and aborted records. The last may be partial.',
    sessionEpoch: 'Counts the requests of a fetch session. 0 opens one and -1 uses none.',
    sessionId: 'Names a fetch session, in which only changed partitions are listed. 0 for none.',
  },
  FindCoordinator: {
    coordinatorKeys: 'The group ids or transactional ids to look up.',
    key: 'The group id or transactional id.',
    keyType: '0 for a group, 1 for a transactional id, 2 for a share group.',
  },
  InitProducerIdRequest: {
    enable2Pc: 'Lets an outside coordinator decide the outcome. Such a transaction never times out.',
    keepPreparedTxn: 'Asks to keep an open transaction instead of aborting it, for two-phase commit.',
    producerEpoch:
      'The epoch that the producer has now, or -1 when it starts. Sending it asks for a bump without fencing itself.',
    producerId: 'The id that the producer has now, or -1 when it starts.',
    transactionalId:
      'The name that the producer keeps across restarts. Null asks only for idempotence, and any broker can answer.',
  },
  JoinGroup: {
    leader: 'The member that must compute the assignments.',
    memberId: 'Empty on the first attempt. The coordinator answers with an id to join with.',
    members: 'Every member and its subscription. Only the leader gets these.',
    metadata: 'What the member wants. For consumers it is a ConsumerProtocolSubscription.',
    protocols: 'The assignment strategies that the member supports, best first.',
    sessionTimeoutMs: 'How long the coordinator waits for a heartbeat before it evicts the member.',
    skipAssignment: 'Tells a returning static leader to keep the assignments as they are.',
  },
  ListOffsets: {
    offset: 'The offset found, or -1.',
    timestamp:
      'A time in milliseconds since 1970. In a request -1 asks for the end, -2 for the start and -3 for the latest timestamp.',
  },
  ListTransactions: {
    durationFilter:
      'Lists only transactions that started more than this many milliseconds ago. Negative means no filter.',
    producerIdFilters: 'Lists only these producer ids. Empty means all.',
    stateFilters: 'Lists only these states, spelt exactly, such as Ongoing. Empty means all.',
    transactionalIdPattern: 'An RE2/J expression that must match the whole id. Null or empty means all.',
    transactionStates: 'The transactions that passed every filter.',
    unknownStateFilters: 'State names that the broker does not know. They match nothing and cause no error.',
  },
  OffsetCommit: { retentionTimeMs: 'How long to keep the offsets. Later versions leave this to the broker.' },
  OffsetCommitValue: {
    commitTimestamp: 'When the offset was committed, in milliseconds since 1970.',
    offset: 'The next offset to read.',
  },
  OffsetFetch: {
    requireStable:
      'Refuses to answer while a transaction has an offset pending, instead of giving an older one.',
  },
  Produce: {
    acks: '-1 waits for all in-sync replicas, 1 for the leader alone. With 0 no response comes at all.',
    baseOffset: 'The offset that the first record got. A retry of a recent batch gets the original offset.',
    index: COMMON_FIELD_HELP.partition,
    logAppendTimeMs: "The broker's timestamp if the topic uses LogAppendTime, otherwise -1.",
    name: COMMON_FIELD_HELP.topic,
    recordErrors: 'The records that made the broker refuse the whole batch.',
    records: 'The batch for this partition, in the format it will have on disk.',
    timeoutMs: 'How long the leader waits for replicas. A timeout does not undo the write.',
    transactionalId:
      'Null unless the batches are transactional. The leader uses it to check the transaction with its coordinator.',
  },
  SaslAuthenticate: {
    authBytes: 'The SASL token. It can hold a password, so it is masked until you ask.',
    sessionLifetimeMs: 'How long until the client must authenticate again. 0 means never.',
  },
  SyncGroup: { assignments: "Every member's assignment. Only the leader sends any." },
  TransactionLogValue: {
    transactionPartitions: 'The partitions that need a marker when the transaction ends.',
    transactionStatus: COMMON_FIELD_HELP.transactionState,
  },
  WriteTxnMarkers: { transactionResult: 'True writes a COMMIT marker and false an ABORT marker.' },
};

export const API_HELP: Record<string, string> = {
  AddOffsetsToTxn:
    'Adds the __consumer_offsets partition of a group to the transaction, so that offsets committed with TxnOffsetCommit share its outcome. Not needed under transaction version 2.',
  AddPartitionsToTxn:
    'Tells the coordinator which partitions a transaction writes to, and so where markers must go. The first one starts the timeout. From version 4 brokers send it, to verify or add a partition for a producer.',
  ApiVersions:
    'Asks which versions of each API a broker speaks. It comes first on a connection, so its response always has the oldest header, and a refusal comes in the oldest body.',
  ConsumerGroupDescribe:
    'Describes groups that use the newer consumer protocol, with current and target assignments.',
  ConsumerGroupHeartbeat:
    'The one request of the newer consumer protocol: a member joins, stays alive, learns its assignment and leaves through it. The broker computes assignments.',
  DeleteGroups: 'Deletes empty groups and their committed offsets.',
  DescribeGroups: 'Shows the state, members and assignments of classic groups.',
  DescribeProducers:
    'Asks a partition leader which producers it remembers, and where each open transaction starts. This finds what holds the last stable offset back.',
  DescribeTransactions:
    "Asks the coordinator for a transaction's state, producer, start time and partitions.",
  EndTxn:
    'Commits or aborts the transaction. The coordinator answers once the decision is in its own log, before any marker is written, so readers may see the outcome a little later.',
  Fetch:
    'Reads record batches from partitions. A read_committed fetch stops at the last stable offset, yet still carries aborted records, with a list that lets the consumer drop them.',
  FindCoordinator: 'Asks any broker which broker coordinates a group or a transactional id.',
  Heartbeat:
    'Keeps a member in its classic group. The answer is also how a member learns of a rebalance, or that it has been evicted.',
  InitProducerId:
    'Gets a producer id and epoch. With a transactional id it also fences every earlier producer of that id, and aborts what they left open.',
  JoinGroup:
    'The first half of a classic rebalance. The coordinator holds every answer until all members have joined, then picks a leader and sends it their subscriptions.',
  LeaveGroup: 'Leaves a classic group at once, so that the others need not wait for a session to time out.',
  ListGroups: 'Lists the groups that one broker coordinates.',
  ListOffsets:
    'Finds the first offset, the end, or the offset at a time. Under read_committed the end is the last stable offset.',
  ListTransactions:
    'Lists the transactions that one broker coordinates, so a client asks every broker. A transaction must pass all the filters.',
  Metadata: 'Finds the brokers, and the leader of each partition.',
  OffsetCommit: 'Stores how far a group has read. The offset stored is that of the next record to read.',
  OffsetDelete: 'Deletes committed offsets of topics that a group no longer subscribes to.',
  OffsetFetch: "Reads a group's committed offsets, which is where a member resumes after a rebalance.",
  Produce:
    'Appends record batches to partitions. Transactional records enter the log now; the marker that decides them comes later.',
  SaslAuthenticate: 'Carries one step of a SASL exchange. Under PLAIN that includes the password.',
  SaslHandshake: 'Chooses the SASL mechanism for a connection.',
  SyncGroup:
    'The second half of a classic rebalance. The leader sends the assignments it computed, and each member gets its own.',
  TxnOffsetCommit:
    "Commits a group's offsets inside a transaction. They stay pending until the marker arrives, and vanish on an abort.",
  WriteTxnMarkers:
    'The coordinator tells partition leaders to append a COMMIT or ABORT marker. An operator aborts a hanging transaction with the same request.',
};

export const STORED_HELP: Record<string, string> = {
  ConsumerProtocolAssignment:
    'The partitions that the group leader gave one member. The broker passes it on without reading it.',
  ConsumerProtocolSubscription:
    'The topics that a consumer wants, which the group leader needs to assign partitions.',
  GroupMetadataKey: 'The key of a classic group in __consumer_offsets.',
  GroupMetadataValue:
    "A classic group's members and assignments, written to __consumer_offsets after each rebalance.",
  OffsetCommitKey:
    'The key of a committed offset in __consumer_offsets. Compaction keeps the newest value of each.',
  OffsetCommitValue: 'A committed offset in __consumer_offsets.',
  TransactionLogKey: 'The key of a transactional id in __transaction_state.',
  TransactionLogValue:
    'The state of a transactional id in __transaction_state. A change takes effect only once it is written here.',
};

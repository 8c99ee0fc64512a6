export const ERROR_HELP: Record<string, string> = {
  CONCURRENT_TRANSACTIONS:
    'The coordinator is still finishing the last step, usually writing markers. This is normal: the client waits and sends the request again.',
  COORDINATOR_LOAD_IN_PROGRESS:
    'The coordinator is still reading its log after a restart or a move. Try again shortly.',
  COORDINATOR_NOT_AVAILABLE:
    'No broker coordinates this id just now. Look the coordinator up again, then retry.',
  CORRUPT_MESSAGE: 'A batch failed its checksum or is otherwise invalid.',
  DUPLICATE_SEQUENCE_NUMBER:
    'The batch was already written. A recent duplicate gets a plain success instead.',
  FENCED_INSTANCE_ID: 'Another consumer has joined with the same group.instance.id and taken its place.',
  FENCED_LEADER_EPOCH: 'The client knows an older leader epoch than the broker. Refresh the metadata.',
  FENCED_MEMBER_EPOCH:
    'The member has fallen behind its group. It must give up its partitions and join again.',
  GROUP_AUTHORIZATION_FAILED: 'The principal may not use this group.',
  ILLEGAL_GENERATION:
    'The group has rebalanced since this member joined, so its partitions may belong to another.',
  INVALID_PRODUCER_EPOCH:
    'The epoch is older than the one the broker knows: the transaction timed out, or another producer took the transactional id.',
  INVALID_PRODUCER_ID_MAPPING:
    'The producer id is not the one that the coordinator has for this transactional id, which may have expired.',
  INVALID_REGULAR_EXPRESSION: 'The pattern is not valid RE2/J, which has no lookahead and no backreferences.',
  INVALID_TRANSACTION_TIMEOUT:
    "The timeout is not positive, or is above the broker's transaction.max.timeout.ms.",
  INVALID_TXN_STATE:
    'The request makes no sense in the state the transaction is in, such as a commit after an abort, or a write to a partition it does not include.',
  LEADER_NOT_AVAILABLE:
    'The partition has no leader just now, as during an election or just after its creation.',
  MEMBER_ID_REQUIRED:
    'Not a failure: the coordinator has picked a member id, and the consumer joins again with it.',
  MESSAGE_TOO_LARGE: "The batch, as compressed, is above the topic's max.message.bytes.",
  NOT_COORDINATOR: 'Another broker coordinates this id now. Look it up again, then retry.',
  NOT_ENOUGH_REPLICAS: 'Fewer replicas are in sync than min.insync.replicas. Nothing was written.',
  NOT_ENOUGH_REPLICAS_AFTER_APPEND:
    'The batch was written, but too few replicas have it. A retry duplicates it unless the producer is idempotent.',
  NOT_LEADER_OR_FOLLOWER:
    'This broker does not lead the partition any more. Refresh the metadata, then retry.',
  OFFSET_OUT_OF_RANGE:
    'The offset is before the start of the log or past its end. The consumer falls back on auto.offset.reset.',
  OUT_OF_ORDER_SEQUENCE_NUMBER:
    "The batch's sequence does not follow the last one from this producer, so something between them is missing.",
  PRODUCER_FENCED:
    'A newer producer has this transactional id, or the transaction timed out. This producer must close.',
  REBALANCE_IN_PROGRESS: 'The group is rebalancing. The member must join again.',
  REQUEST_TIMED_OUT: 'The broker gave up waiting, usually for replicas. The write may still have happened.',
  SASL_AUTHENTICATION_FAILED: 'The broker refused the credentials.',
  STALE_MEMBER_EPOCH: 'The member has a newer epoch on its way. Retry after the next heartbeat.',
  TOPIC_AUTHORIZATION_FAILED: 'The principal may not use this topic.',
  TRANSACTION_ABORTABLE: 'The transaction cannot go on, but the producer can: abort, then begin another.',
  TRANSACTION_COORDINATOR_FENCED: 'The marker came from a coordinator that has since been replaced.',
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: 'The principal may not use this transactional id.',
  TRANSACTIONAL_ID_NOT_FOUND: 'The coordinator has no such id. It was never used, or has expired.',
  UNKNOWN_MEMBER_ID:
    'The coordinator does not know this member, usually because it was silent for longer than its session timeout. It must join again, and what it had not committed is delivered again.',
  UNKNOWN_PRODUCER_ID: 'The partition has no memory of this producer. Only old brokers send this.',
  UNKNOWN_TOPIC_ID: 'No topic has this id. It may have been deleted and made again.',
  UNKNOWN_TOPIC_OR_PARTITION: 'This broker knows no such topic or partition, or not yet.',
  UNSTABLE_OFFSET_COMMIT:
    'An open transaction has an offset pending for this partition. Retry until it ends.',
  UNSUPPORTED_VERSION: 'The broker does not speak this version of the API.',
};

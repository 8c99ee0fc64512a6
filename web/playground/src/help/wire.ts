export const FRAMING_HELP: Record<string, string> = {
  body: 'The fields of this API, in the layout of this version.',
  clientId:
    'A name that the client chose, for logs and quotas. It keeps an int16 length even in flexible versions, so that any broker can read it.',
  correlationId:
    'A number that the client picks and the response repeats. It is all that ties a response to its API and version.',
  header: 'What every request, or every response, starts with.',
  apiKey: 'Which API this is.',
  apiVersion: 'Which layout the body has. The response uses the same version.',
  size: 'How many bytes follow. It is the only boundary between frames on a connection.',
  tag: 'The number that names the tagged field after it.',
  taggedFields:
    'Ends every structure in a flexible version: a count, then optional fields that an older reader can skip. Usually there are none.',
  tagSize: 'How many bytes the tagged field takes, so that a reader that does not know the tag can skip it.',
  versionPrefix: 'Says which layout follows. In a key of __consumer_offsets it is the record type instead.',
};

export const BATCH_HELP: Record<string, string> = {
  Batch: 'Records that one producer sent together. They are checksummed, compressed and stored as a unit.',
  attributes: 'Flags, and the compression codec in the lowest three bits.',
  baseOffset:
    'The offset of the first record. A producer sends 0 and the broker fills it in, which is why the CRC leaves it out.',
  baseSequence:
    'The sequence number of the first record, counted per producer and partition. The leader uses it to drop retries and to notice gaps. -1 if there is none.',
  baseTimestamp: "What the records' timestamp deltas are added to.",
  crc: 'A checksum of everything after it: CRC-32C in magic 2, CRC-32 before.',
  lastOffsetDelta:
    'The last offset minus the first. Compaction removes records but keeps this, so find the next batch from it and never from the count.',
  length: 'How many bytes follow this field.',
  magic: 'The version of the format. 2 has been in use since Kafka 0.11.',
  maxTimestamp:
    "The latest timestamp in the batch. Under LogAppendTime it is the broker's time, and stands for every record.",
  offset: "The message's offset. A compressed wrapper carries that of its last message.",
  partitionLeaderEpoch:
    'The epoch of the leader that appended the batch. Replicas compare it to find where their logs diverge.',
  producerEpoch:
    'Which incarnation of the producer wrote this. A leader refuses an epoch older than one it has seen.',
  producerId: 'The idempotent or transactional producer that wrote this, or -1.',
  recordCount: 'How many records are in the batch now.',
  records: 'The records. This is the only part of a batch that is compressed.',
  timestamp: 'Milliseconds since 1970.',
};

export const RECORD_HELP: Record<string, string> = {
  Record: 'One record. Its numbers are varints, relative to the batch, to keep it small.',
  attributes: 'Unused in magic 2. Before that it held the codec and the timestamp type.',
  coordinatorEpoch:
    'The epoch of the coordinator that wrote the marker. A leader refuses markers from an older one.',
  crc: 'A CRC-32 of the rest of this message.',
  headerKey: "A header's name. Names keep their order and may repeat.",
  headers: 'Names and values that travel beside the key and value.',
  headerValue: "A header's value, which may be null.",
  key: 'Picks the partition by default, and is what compaction keeps one record for. In a control record it holds the type.',
  length: 'How many bytes follow in this record.',
  offset: 'The offset. Inside a magic 1 wrapper it counts from the first message.',
  offsetDelta: "Added to the batch's base offset.",
  timestampDelta: "Milliseconds to add to the batch's base timestamp. It can be negative.",
  type: 'What kind of control record this is: 0 aborts a transaction and 1 commits it. It takes an offset but is never delivered.',
  value: 'The payload, which Kafka does not read. Null is a tombstone: compaction deletes the key.',
  version: 'The layout of the rest of this key or value.',
};

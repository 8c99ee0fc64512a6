// Archives, and the groups in a broker's files.
import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { encodeBatch, encodeMessage } from 'kafka-xray';
import { openLog } from 'kafka-xray/log';
import { tar, tarHeader, zip } from '../support/archives.mjs';
import { batch, bytes, EMPTY_RECORD, int32, MIB, many, record, repeat, varint } from './bytes.mjs';
import { LIMIT, SLOW } from './endings.mjs';

const SEGMENT = '00000000000000000000.log';
const ONE_RECORD = batch(1, EMPTY_RECORD);
const segmentsIn = (count) => many(count, (index) => ({ name: `t-${index}/${SEGMENT}`, data: ONE_RECORD }));
const longName = (length) => ({ name: '././@LongLink', type: 'L', data: `${'d/'.repeat(length / 2)}x` });

export const archives = {
  'too many entries': [LIMIT, () => openLog(repeat(tarHeader('empty', 0), 200_010))],
  'too many partitions': [LIMIT, () => openLog(tar(segmentsIn(10_010))), SLOW],
  'the most partitions': ['OK', () => openLog(tar(segmentsIn(10_000))), SLOW],
  'a path of 4 KiB': [LIMIT, () => openLog(tar([longName(4096), ...segmentsIn(1)]))],
  'a path of 64 MiB': ['NOT_KAFKA', () => openLog(tar([longName(64 * MIB), ...segmentsIn(1)]))],
  'a zip of zips of zeros': [
    LIMIT,
    () => {
      const inner = zip([{ name: `t-0/${SEGMENT}`, data: Buffer.alloc(64 * MIB) }]);
      return openLog(zip(many(100, (index) => ({ name: `${index}.zip`, data: inner }))));
    },
    SLOW,
  ],
  'a gzip inside a gzip, a hundred deep': [
    LIMIT,
    () => openLog(many(100, () => 0).reduce((inner) => gzipSync(inner), ONE_RECORD)),
  ],
};

const text = (value) => bytes(int32(value.length).slice(2), value);
const withLength = (data) => bytes(varint(data.length), data);

/** A partition of __consumer_offsets with one OffsetCommit record, of version 1, for each key. */
async function groupsOf(count, keyOf) {
  const value = withLength(bytes([0, 1], Buffer.alloc(8), text(''), Buffer.alloc(16)));
  const batches = many(count, (index) => {
    const [group, partition] = keyOf(index);
    const key = bytes([0, 1], text(group), text('t'), int32(partition));
    const one = batch(1, record(withLength(key), value, [0]));
    one.writeInt32BE(index, 4);
    return one;
  });
  const log = await openLog([{ name: `__consumer_offsets-0/${SEGMENT}`, data: Buffer.concat(batches) }]);
  return log.groups();
}

/** Groups of one KIP-848 member each, which is assigned this many partitions. */
async function assigned(groupCount, partitionCount) {
  const stored = (prefix, message, body) => bytes([0, prefix], encodeMessage({ message, version: 0, body }));
  const assignedPartitions = [{ partitions: many(partitionCount, (index) => index) }];
  const values = [
    [5, stored(0, 'ConsumerGroupMemberMetadataValue', { subscribedTopicNames: ['t'] })],
    [8, stored(0, 'ConsumerGroupCurrentMemberAssignmentValue', { assignedPartitions })],
  ];
  const records = many(groupCount, (index) =>
    values.map(([type, value]) => ({
      key: stored(type, 'ConsumerGroupMemberMetadataKey', { groupId: `g${index}` }),
      value,
    })),
  ).flat();
  const log = await openLog([{ name: `__consumer_offsets-0/${SEGMENT}`, data: encodeBatch({ records }) }]);
  return log.groups();
}

export const groups = {
  'a member of a million partitions': [
    'OK',
    async () => assert.equal((await assigned(1, 1_000_000))[0].partitions.length, 100_000),
    SLOW,
  ],
  'too many partitions of all members': [LIMIT, () => assigned(21, 100_000), SLOW],
  'too many groups': [LIMIT, () => groupsOf(1_000_010, (index) => [`g${index}`, 0]), SLOW],
  'a hundred thousand groups': ['OK', () => groupsOf(100_000, (index) => [`g${index}`, 0]), SLOW],
  'a group of a hundred thousand partitions': ['OK', () => groupsOf(100_000, (index) => ['g', index]), SLOW],
};

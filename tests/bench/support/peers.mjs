// The two JavaScript peers' batch codecs, behind the calls that their own clients make.
import { createRecordsBatch, Reader, readRecordsBatch } from '@platformatic/kafka';
import Decoder from 'kafkajs/src/protocol/decoder.js';
import kafkajsRecord from 'kafkajs/src/protocol/recordBatch/record/v0/index.js';
import kafkajsDecode from 'kafkajs/src/protocol/recordBatch/v0/decoder.js';
import kafkajsBatch from 'kafkajs/src/protocol/recordBatch/v0/index.js';

export const platformatic = {
  decode(buffer) {
    const reader = Reader.from(buffer);
    const batches = [];
    while (reader.position < buffer.length) batches.push(readRecordsBatch(reader));
    return batches;
  },

  /** Converts the records now, so that only encoding is timed. */
  encoder(records, compression) {
    const messages = records.map(({ timestamp, key, value, headers }) => ({
      topic: 'orders',
      timestamp,
      key: Buffer.from(key),
      value: Buffer.from(value),
      headers: new Map(headers.map((header) => [Buffer.from(header.key), Buffer.from(header.value)])),
    }));
    return () => createRecordsBatch(messages, { compression }).buffer;
  },

  recordsOf: (batch) =>
    batch.records.map(({ offsetDelta, timestampDelta, key, value, headers }) => ({
      offset: batch.firstOffset + BigInt(offsetDelta),
      timestamp: batch.firstTimestamp + timestampDelta,
      key,
      value,
      headers: headers.map(([name, data]) => ({ key: String(name), value: data })),
    })),
};

export const kafkajs = {
  /** The others need plug-ins. */
  compressions: ['none', 'gzip'],

  async decode(buffer) {
    const decoder = new Decoder(buffer);
    const batches = [];
    while (decoder.offset < buffer.length) batches.push(await kafkajsDecode(decoder));
    return batches;
  },

  encoder(records, compression) {
    const firstTimestamp = Number(records[0].timestamp);
    const messages = records.map(({ timestamp, key, value, headers }, offsetDelta) => ({
      offsetDelta,
      timestampDelta: Number(timestamp) - firstTimestamp,
      key: Buffer.from(key),
      value: Buffer.from(value),
      headers: Object.fromEntries(headers.map((header) => [header.key, Buffer.from(header.value)])),
    }));
    const options = {
      compression: kafkajs.compressions.indexOf(compression),
      firstTimestamp,
      maxTimestamp: Number(records.at(-1).timestamp),
      lastOffsetDelta: records.length - 1,
    };
    return async () =>
      (await kafkajsBatch.RecordBatch({ ...options, records: messages.map(kafkajsRecord) })).buffer;
  },

  recordsOf: (batch) =>
    batch.records.map(({ offset, timestamp, key, value, headers }) => ({
      offset: BigInt(offset),
      timestamp: BigInt(timestamp),
      key,
      value,
      headers: Object.entries(headers).map(([name, data]) => ({ key: name, value: data })),
    })),
};

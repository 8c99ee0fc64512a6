// Writes a large capture of transactional producers and their consumers, in versions that tshark knows.
import { closeSync, openSync, writeSync } from 'node:fs';
import { encodeBatch, encodeRequest, encodeResponse } from 'kafka-xray';

const PRODUCERS = 8;
const BATCHES_PER_TRANSACTION = 6;
const HEADERS = Buffer.from(
  [
    '00000000 00000000 00000000 00000000', // pcap record
    '020000000001 020000000002 0800', // Ethernet
    '4500 0000 0000 4000 4006 0000 7f000001 7f000001', // IPv4
    '0000 0000 00000000 00000000 5018 ffff 0000 0000', // TCP
  ]
    .join('')
    .replaceAll(' ', ''),
  'hex',
);

/** Gives the number of frames. */
export function writeTraffic(path, size, shape) {
  const file = new PcapFile(path, shape.segmentBytes);
  const pairs = Array.from({ length: PRODUCERS }, (_, index) => ({
    index,
    producer: new Connection(file, 40_000 + index),
    consumer: new Connection(file, 41_000 + index),
    sequence: 0,
  }));
  while (file.size < size) for (const pair of pairs) transact(pair, shape);
  return file.close();
}

function transact(pair, { batchSizes, valueBytes }) {
  const { index, producer, consumer } = pair;
  const identity = { producerId: index, producerEpoch: 0 };
  const transactionalId = `payments-${index}`;
  producer.exchange('AddPartitionsToTxn', 1, {
    v3AndBelowTransactionalId: transactionalId,
    v3AndBelowProducerId: index,
    v3AndBelowTopics: [{ name: 'payments', partitions: [index] }],
  });
  const value = Buffer.alloc(valueBytes, `{"order":${pair.sequence},"status":"paid"}`);
  for (let batch = 0; batch < BATCHES_PER_TRANSACTION; batch++) {
    const [count, offset] = [batchSizes[batch % batchSizes.length], pair.sequence];
    const records = encodeBatch({
      ...identity,
      isTransactional: true,
      baseSequence: offset,
      records: Array.from({ length: count }, () => ({ key: 'order', value })),
    });
    pair.sequence += count;
    producer.exchange(
      'Produce',
      7,
      { transactionalId, acks: -1, topicData: [{ name: 'payments', partitionData: [{ index, records }] }] },
      { responses: [{ name: 'payments', partitionResponses: [{ index, baseOffset: offset }] }] },
    );
    const fetched = { partitionIndex: index, highWatermark: pair.sequence, records };
    consumer.exchange(
      'Fetch',
      11,
      { topics: [{ topic: 'payments', partitions: [{ partition: index, fetchOffset: offset }] }] },
      { responses: [{ topic: 'payments', partitions: [fetched] }] },
    );
  }
  producer.exchange('EndTxn', 1, { transactionalId, ...identity, committed: true });
}

class Connection {
  sequences = [1, 1];
  correlationId = 0;

  constructor(file, port) {
    Object.assign(this, { file, ports: [port, 9092] });
  }

  exchange(api, apiVersion, request, response = {}) {
    const header = { api, apiVersion, correlationId: this.correlationId++ };
    this.send(0, encodeRequest({ ...header, clientId: 'payments-app', body: request }));
    this.send(1, encodeResponse({ ...header, body: response }));
  }

  send(side, frame) {
    this.file.frames++;
    for (let start = 0; start < frame.length; start += this.file.segmentBytes) {
      const payload = frame.subarray(start, start + this.file.segmentBytes);
      const headers = Buffer.from(HEADERS);
      headers.writeUInt16BE(40 + payload.length, 32);
      headers.writeUInt16BE(this.ports[side], 50);
      headers.writeUInt16BE(this.ports[1 - side], 52);
      headers.writeUInt32BE(this.sequences[side], 54);
      headers.writeUInt32BE(this.sequences[1 - side], 58);
      this.sequences[side] = (this.sequences[side] + payload.length) >>> 0;
      this.file.write(headers, payload);
    }
  }
}

class PcapFile {
  size = 0;
  frames = 0;
  micros = 0;
  parts = [Buffer.from('d4c3b2a10200040000000000000000000000040001000000', 'hex')];

  constructor(path, segmentBytes) {
    this.segmentBytes = segmentBytes;
    this.descriptor = openSync(path, 'w');
  }

  write(headers, payload) {
    const length = headers.length - 16 + payload.length;
    this.micros += 50;
    const record = [1_700_000_000 + Math.floor(this.micros / 1e6), this.micros % 1e6, length, length];
    for (const [index, word] of record.entries()) headers.writeUInt32LE(word, 4 * index);
    this.size += 16 + length;
    if (this.parts.push(headers, payload) > 500) this.flush();
  }

  flush() {
    writeSync(this.descriptor, Buffer.concat(this.parts.splice(0)));
  }

  close() {
    this.flush();
    closeSync(this.descriptor);
    return this.frames;
  }
}

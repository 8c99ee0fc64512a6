// Creates topics with two hand-written requests: no JVM to start, and no use of the code under test.
import { connect } from './socket.mjs';
import { waitFor } from './wait.mjs';

const CREATE_TOPICS_V2 = [19, 2];
const LIST_OFFSETS_V1 = [2, 1];

const int16 = (value) => Buffer.from(Int16Array.of(value).buffer).reverse();
const int32 = (value) => Buffer.from(Int32Array.of(value).buffer).reverse();
const string = (text) => [int16(Buffer.byteLength(text)), Buffer.from(text)];
const array = (items) => [int32(items.length), items];

async function ask(broker, api, body) {
  const parts = [api.map(int16), int32(0), string('harness'), body];
  const payload = Buffer.concat(parts.flat(Number.POSITIVE_INFINITY));
  const socket = await connect(broker);
  try {
    return await socket.request(Buffer.concat([int32(payload.length), payload]));
  } finally {
    socket.close();
  }
}

async function leads(broker, topic, partition) {
  const latest = [int32(-1), int32(-1)];
  const topics = array([[string(topic), array([[int32(partition), latest]])]]);
  const response = await ask(broker, LIST_OFFSETS_V1, [int32(-1), topics]);
  // The response ends with an error code, a timestamp and an offset.
  return response.readInt16BE(response.length - 18) === 0;
}

/** Creates a topic and returns once each partition's leader serves it. */
export async function createTopic(brokers, name, options = {}) {
  const { partitions = 1, replicas = 1, assignment, config = {} } = options;
  const topic = [
    string(name),
    assignment ? [int32(-1), int16(-1)] : [int32(partitions), int16(replicas)],
    array((assignment ?? []).map((ids, index) => [int32(index), array(ids.map(int32))])),
    array(Object.entries(config).map(([key, value]) => [string(key), string(String(value))])),
  ];
  const validateOnly = Buffer.of(0);
  const body = [array([topic]), int32(60_000), validateOnly];
  const response = await ask(brokers[0], CREATE_TOPICS_V2, body);
  const errorAt = 18 + Buffer.byteLength(name);
  const errorCode = response.readInt16BE(errorAt);
  if (errorCode !== 0) {
    throw new Error(`Creating ${name} gave error ${errorCode}: ${response.subarray(errorAt + 4)}`);
  }
  for (let partition = 0; partition < (assignment?.length ?? partitions); partition++) {
    await waitFor(`a leader of ${name}-${partition}`, async () =>
      (await Promise.all(brokers.map((broker) => leads(broker, name, partition)))).includes(true),
    );
  }
}

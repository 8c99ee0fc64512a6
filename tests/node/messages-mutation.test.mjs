// Damages a frame of every message and version that Kafka wrote, with a seeded generator.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CodecError } from 'kafka-xray';
import { seeded } from './support/batch-bytes.mjs';
import { checkAll, codecFor, hex, recordedSamples } from './support/kafka-samples.mjs';
import { mutated } from './support/mutate.mjs';

const ROUNDS = 20;

test('a mutated message is a CodecError that points into it, or a value that survives encoding', () => {
  const random = seeded(9);
  const seen = { encoded: 0, refused: 0 };
  const samples = recordedSamples('messages/samples.jsonl.gz').filter(({ sample }) => sample === 'random');
  checkAll(samples, (sample) => {
    const { encode, decode } = codecFor(sample);
    for (let round = 0; round < ROUNDS; round++) {
      const bytes = mutated(sample.bytes, random);
      // A wrong size would be all that the decoder got to see.
      if (sample.kind !== 'stored' && bytes.length >= 4 && round > 0) bytes.writeInt32BE(bytes.length - 4);
      const decoded = attempt(() => decode(bytes));
      if (decoded instanceof CodecError) {
        assert.ok(decoded.offset <= bytes.length, `${decoded.message}, in ${hex(bytes)}`);
        seen.refused++;
        continue;
      }
      const encoded = attempt(() => encode(decoded));
      if (encoded instanceof CodecError) {
        // Like Kafka, the codec reads a repeated tag but does not write one.
        assert.match(encoded.message, /unknownTaggedFields/, `${encoded.message}, in ${hex(bytes)}`);
        continue;
      }
      seen.encoded++;
      assert.equal(hex(encode(decode(encoded))), hex(encoded));
    }
  });
  assert.ok(seen.refused > 1000 && seen.encoded > 1000, JSON.stringify(seen));
});

function attempt(call) {
  try {
    return call();
  } catch (error) {
    if (error instanceof CodecError) return error;
    throw error;
  }
}

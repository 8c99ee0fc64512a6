// Holds properties files and stores to the same properties as their fuzz targets, with a seeded generator.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as properties from '../fuzz/js/properties.mjs';
import * as stores from '../fuzz/js/stores.mjs';
import { JS_SEEDS } from '../fuzz/seeds.mjs';
import { seeded } from './support/batch-bytes.mjs';
import { mutated } from './support/mutate.mjs';

for (const [what, { fuzz }, seeds, rounds] of [
  ['properties file', properties, JS_SEEDS.properties(), 200],
  ['store', stores, JS_SEEDS.stores(), 10],
]) {
  test(`a mutated ${what} is read, or says what is wrong with it`, async () => {
    const random = seeded(9);
    assert.ok(seeds.length > 0);
    for (const seed of seeds) {
      for (let round = 0; round < rounds; round++)
        await assert.doesNotReject(async () => fuzz(mutated(Buffer.from(seed), random)));
    }
  });
}

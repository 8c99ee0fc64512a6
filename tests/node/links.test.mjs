// Holds the page's link readers to the same property as their fuzz target, with a seeded generator.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import { load } from '../fuzz/js/load.mjs';
import { JS_SEEDS } from '../fuzz/seeds.mjs';
import { seeded } from './support/batch-bytes.mjs';
import { mutated } from './support/mutate.mjs';

test('a mutated link opens, or says what is wrong with it', async () => {
  const { fuzz } = await load(new URL('../fuzz/js/links.mjs', import.meta.url));
  const random = seeded(9);
  for (const link of JS_SEEDS.links()) {
    for (let round = 0; round < 30; round++)
      await assert.doesNotReject(fuzz(mutated(Buffer.from(link), random)));
  }
});

test('a short link cannot ask for much work', async () => {
  const { decodeShare } = await load(new URL('../../web/playground/src/lib/share.ts', import.meta.url));
  const open = (json) => decodeShare(`1.${deflateSync(json).toString('base64url')}`);
  await assert.rejects(open(' '.repeat(40 << 20)), /unpacks to more than/);
  await assert.rejects(open(`{"$bigint":"${'9'.repeat(4_000_000)}"}`), /damaged/);
  await assert.rejects(open(`${'['.repeat(1_000_000)}${']'.repeat(1_000_000)}`), /damaged/);
  assert.equal(await open('{"$bigint":"-9223372036854775808"}'), -(2n ** 63n));
});

// A whole check of a three-record KafkaJS pipeline, beside the session timeouts that it jumps over.
// ONLY=freeze:EndTxn, say, tries fewer runs.
import assert from 'node:assert/strict';
import { exercise, onlyFlags, verdictOf } from '../node/support/check.mjs';
import { heading, table } from './support/report.mjs';

const TEN_SESSION_TIMEOUTS_S = 10 * 45;

const began = performance.now();
const flags = ['--records', '3', ...(process.env.ONLY ? onlyFlags(process.env.ONLY) : [])];
const { holds, runs, untried } = await verdictOf(flags, [
  process.execPath,
  exercise('javascript/1-shipping-mended.js'),
]);
const seconds = (performance.now() - began) / 1000;
assert.deepEqual([holds, untried], [true, 0]);

heading('The exactly-once checker');
const row = table('Pipeline', 'Runs', 'Seconds', 'Of ten session timeouts');
const ratio = seconds / TEN_SESSION_TIMEOUTS_S;
row('KafkaJS, three records, a transaction each', `${runs}`, seconds.toFixed(0), ratio.toFixed(2));

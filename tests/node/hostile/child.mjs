// Usage: node child.mjs GROUP CASE. Prints how the case ended, once every module has worked again.
import assert from 'node:assert/strict';
import { decodeBatches, decodeRequest } from 'kafka-xray';
import { summarizeCapture } from 'kafka-xray/capture';
import { openLog } from 'kafka-xray/log';
import { runScenario } from 'kafka-xray/sim';
import { batch, EMPTY_RECORD, PCAP_HEADER, request } from './bytes.mjs';
import { CASES } from './cases.mjs';

const [group, name] = process.argv.slice(2);
const result = { ending: 'OK', message: '' };
const cleanups = [];
/** Stands in for a test. A case that runs the command sets `usage` to what that used. */
const context = { after: (cleanup) => cleanups.push(cleanup) };
try {
  await CASES[group][name][1](context);
} catch (error) {
  if (!['CodecError', 'AdminError'].includes(error.name)) throw error;
  Object.assign(result, { ending: error.code, message: error.message });
} finally {
  for (const cleanup of cleanups.reverse()) await cleanup();
}

const oneRecord = batch(1, EMPTY_RECORD);
if (['logs', 'archives', 'groups'].includes(group))
  assert.equal((await openLog(oneRecord)).partitions[0].summary.highWatermark, 1n);
else if (group === 'captures') assert.equal((await summarizeCapture(PCAP_HEADER)).damage, null);
else if (group === 'scenarios') assert.deepEqual(runScenario({ formatVersion: 1 }).outcome, {});
assert.equal(decodeRequest(request(18, 0)).api, 'ApiVersions');
assert.equal(decodeBatches(oneRecord).batches[0].records.length, 1);

const { maxRSS, userCPUTime, systemCPUTime } = context.usage ?? process.resourceUsage();
const cost = { mebibytes: Math.round(maxRSS / 1024), seconds: (userCPUTime + systemCPUTime) / 1e6 };
console.log(JSON.stringify({ ...result, ...cost }));

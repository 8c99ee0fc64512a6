// Kafka and its performance tools, at the speed that users get.
import assert from 'node:assert/strict';
import { runTool } from '../../kafka/harness/index.mjs';

/** The harness tunes a JVM for a quick start. These restore the collector, compiler and checks of Kafka's scripts. */
export const FULL_SPEED = [
  '-XX:TieredStopAtLevel=4 -XX:-UseSerialGC -XX:+UseG1GC -Xms1g',
  '-XX:+UnlockDiagnosticVMOptions -XX:+BytecodeVerificationRemote -XX:+UsePerfData',
].join(' ');
/** Kafka's own defaults, for the settings that the harness shrinks. */
export const FULL_SIZE = {
  'num.network.threads': 3,
  'num.io.threads': 8,
  'background.threads': 10,
  'log.cleaner.dedupe.buffer.size': 128 * 1024 * 1024,
};

export const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

/** Records a second, as `kafka-producer-perf-test.sh` reports them. `flags` name the server and the topic. */
export async function produceRate(flags, records, recordBytes) {
  const size = ['--num-records', records, '--record-size', recordBytes, '--throughput', -1];
  const { stdout } = await runTool('org.apache.kafka.tools.ProducerPerformance', [...flags, ...size]);
  const [, sent, rate] = /(\d+) records sent, ([\d.]+) records\/sec.*99\.9th/.exec(stdout);
  assert.equal(Number(sent), records);
  return Number(rate);
}

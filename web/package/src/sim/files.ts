import type { LogFile } from '../generated/sim.js';
import { checkKeys } from '../runtime/options.js';
import { withSimulator } from './module.js';
import { runScenario, scenarioText } from './run.js';
import type { Scenario } from './scenario.js';

/** Runs a scenario, and returns its partitions as the files that a broker would have on disk. */
export function exportLogs(
  scenario: Scenario | string,
  options: { internalTopics?: boolean } = {},
): LogFile[] {
  checkKeys(options, ['internalTopics'], 'options');
  const text = scenarioText(scenario);
  const files: LogFile[] = withSimulator((sim) => sim.exportLogs(text));
  return files.filter(({ path }) => options.internalTopics || !path.startsWith('__'));
}

/**
 * Runs a scenario, and returns a pcap file of what the requesting side of each connection saw:
 * every request as it left, and the responses that it read. Loads `kafka-xray/capture` to write it.
 */
export async function exportCapture(scenario: Scenario | string): Promise<Uint8Array> {
  const { events, startTime } = runScenario(scenario);
  const { init, writePcap } = await import('../capture/index.js');
  await init();
  const frames = events.flatMap((event) => {
    if (event.kind !== 'message') return [];
    const { direction, connection, frame } = event;
    const [time, client, server] =
      direction === 'request'
        ? [event.time, event.actor, event.to]
        : [event.arrivesAt, event.to, event.actor];
    return time === null ? [] : [{ time: startTime + time, client, server, connection, direction, frame }];
  });
  return writePcap(frames);
}

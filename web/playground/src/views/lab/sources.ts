/** Where a run comes from, other than a lesson's name: a link, a file or the browser's history. */
import type { Scenario } from 'kafka-xray/sim';
import { formatBytes } from '../../lib/format';
import { decodeShare } from '../../lib/share';

/** The address of a scenario that is no lesson. */
export const SCENARIO_PATH = 'lab/scenario';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** A run and a place in it: the state of a share link. */
export interface Moment {
  scenario: Scenario;
  at: number;
}

/** The scenario stays text, for the simulator to check. */
function parseMoment(state: unknown) {
  if (typeof state !== 'object' || state === null || !('scenario' in state)) return undefined;
  const at = 'at' in state && Number.isInteger(state.at) ? Number(state.at) : -1;
  return { text: JSON.stringify(state.scenario), at };
}

export async function readLink(token: string) {
  const moment = parseMoment(await decodeShare(token));
  if (!moment) throw new Error('This link holds no scenario. It may belong to another view.');
  return moment;
}

export async function readScenarioFile(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(
      `${file.name} is ${formatBytes(file.size)}. A scenario is JSON text of at most ${formatBytes(MAX_FILE_BYTES)}.`,
    );
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** Windows PowerShell saves text as UTF-16. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Keeps the moment in this history entry, so that Back and Reload return to it. */
export function remember(moment: Moment) {
  history.replaceState(moment, '');
}

export function recall() {
  return parseMoment(history.state);
}

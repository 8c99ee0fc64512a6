import type { CaptureReport } from '../generated/capture.js';
import type { StreamInput } from '../runtime/input.js';
import { checkKeys } from '../runtime/options.js';
import { readEntries, reportOf, sourcesOf } from './entries.js';
import type { CaptureEvent } from './events.js';
import { type FrameFilter, frameMatcher } from './filter.js';

/**
 * Reads a pcap or pcapng file, gzipped or not, in bounded memory. The filter selects frames; notices
 * and the report always cover the whole capture.
 *
 * Damage ends the frames and is named in the report. Input that is no capture at all throws.
 */
export async function* readCapture(
  input: StreamInput,
  options: { filter?: FrameFilter } = {},
): AsyncGenerator<CaptureEvent, void> {
  checkKeys(options, ['filter'], 'options');
  const matches = frameMatcher(options.filter ?? {});
  for await (const entries of readEntries(sourcesOf(input), 'Bytes')) {
    for (const entry of entries) {
      if (entry.type === 'notice' || entry.type === 'report') yield entry;
      else if (entry.type === 'frame' && matches(entry)) yield entry;
    }
  }
}

/** Reads a capture for its report alone, which is faster than taking every frame. */
export async function summarizeCapture(input: StreamInput): Promise<CaptureReport> {
  return reportOf(sourcesOf(input));
}

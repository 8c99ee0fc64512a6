import type { CaptureReport } from '../generated/capture.js';
import { CodecError, type CodecErrorCode } from '../runtime/errors.js';
import { chunksOf, type StreamInput } from '../runtime/input.js';
import { checkKeys } from '../runtime/options.js';
import type { CaptureEvent } from './events.js';
import { type FrameFilter, frameMatcher } from './filter.js';
import { capture } from './module.js';
import { Tape, type TapeParts } from './tape.js';

/** Pieces this small stay in the processor's cache through every layer. */
const PIECE_BYTES = 128 * 1024;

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
  for await (const batch of readRaw(input, 'bytes')) {
    for (const event of eventsOf(batch)) if (event.type !== 'frame' || matches(event)) yield event;
  }
}

/** Reads a capture for its report alone, which is faster than taking every frame. */
export async function summarizeCapture(input: StreamInput): Promise<CaptureReport> {
  return reportOf(readRaw(input, 'report'));
}

/** What to take from the reader: only the report, frames with empty `bytes` too, or everything. */
export type Detail = 'report' | 'facts' | 'bytes';

/** Some events as they left the module, in a form that can cross threads; and last, the report. */
export type RawBatch = TapeParts | CaptureReport;

export function eventsOf(batch: RawBatch): CaptureEvent[] {
  return Array.isArray(batch) ? new Tape(batch).events() : [{ type: 'report', report: checked(batch) }];
}

export async function reportOf(batches: AsyncIterable<RawBatch>): Promise<CaptureReport> {
  for await (const batch of batches) if (!Array.isArray(batch)) return checked(batch);
  throw new Error('the capture ended without a report');
}

export async function* readRaw(input: StreamInput, detail: Detail): AsyncGenerator<RawBatch, void> {
  const reader = new capture.exports.CaptureReader();
  function* ready(): Generator<TapeParts> {
    if (detail === 'report') return reader.discard();
    for (let parts = reader.take(detail === 'bytes'); parts; parts = reader.take(detail === 'bytes')) {
      yield parts as TapeParts;
    }
  }
  try {
    for await (const chunk of chunksOf(input, 'input')) {
      for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
        reader.push(chunk.subarray(start, start + PIECE_BYTES));
        for (const parts of ready()) yield parts;
      }
      if (reader.is_done()) break;
    }
    reader.end();
    yield* ready();
    yield reader.finish();
  } finally {
    reader.free();
  }
}

function checked(report: CaptureReport): CaptureReport {
  const { damage } = report;
  if (damage?.offset === 0)
    throw new CodecError(damage.code as CodecErrorCode, damage.message, { offset: 0 });
  return report;
}

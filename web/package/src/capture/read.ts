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
  for await (const events of readBatches(input, 'bytes')) {
    for (const event of events) if (event.type !== 'frame' || matches(event)) yield event;
  }
}

/** Reads a capture for its report alone, which is faster than taking every frame. */
export async function summarizeCapture(input: StreamInput): Promise<CaptureReport> {
  for await (const [event] of readBatches(input, 'report')) if (event.type === 'report') return event.report;
  throw new Error('the capture ended without a report');
}

/** Gives events some at a time: only the report, frames with empty `bytes` too, or everything. */
export async function* readBatches(
  input: StreamInput,
  detail: 'report' | 'facts' | 'bytes',
): AsyncGenerator<CaptureEvent[], void> {
  const reader = new capture.exports.CaptureReader();
  function* ready(): Generator<CaptureEvent[]> {
    if (detail === 'report') return reader.discard();
    for (let parts = reader.take(detail === 'bytes'); parts; parts = reader.take(detail === 'bytes')) {
      yield new Tape(parts as TapeParts).events();
    }
  }
  try {
    for await (const chunk of chunksOf(input, 'input')) {
      for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
        reader.push(chunk.subarray(start, start + PIECE_BYTES));
        for (const events of ready()) yield events;
      }
      if (reader.is_done()) break;
    }
    reader.end();
    yield* ready();
    yield [{ type: 'report', report: checked(reader.finish()) }];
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

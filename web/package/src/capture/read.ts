import type { CaptureReport } from '../generated/capture.js';
import { CodecError, type CodecErrorCode } from '../runtime/errors.js';
import { chunksOf, type StreamInput } from '../runtime/input.js';
import { checkKeys } from '../runtime/options.js';
import type { CaptureReader } from '../wasm/capture.js';
import type { CapturedFrame, CaptureEvent, CaptureNotice } from './events.js';
import { type FrameFilter, frameMatcher } from './filter.js';
import { capture } from './module.js';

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
  const reader = new capture.exports.CaptureReader();
  try {
    for await (const _ of feed(reader, input)) {
      for (let events = take(reader); events.length > 0; events = take(reader)) {
        for (const event of events) if (event.type === 'notice' || matches(event)) yield event;
      }
    }
    yield { type: 'report', report: finish(reader) };
  } finally {
    reader.free();
  }
}

/** Reads a capture for its report alone, which is faster than taking every frame. */
export async function summarizeCapture(input: StreamInput): Promise<CaptureReport> {
  const reader = new capture.exports.CaptureReader();
  try {
    for await (const _ of feed(reader, input)) reader.discard();
    return finish(reader);
  } finally {
    reader.free();
  }
}

/** Pauses whenever the reader may have events. */
async function* feed(reader: CaptureReader, input: StreamInput): AsyncGenerator<void> {
  for await (const chunk of chunksOf(input, 'input')) {
    reader.push(chunk);
    yield;
    if (reader.is_done()) return;
  }
  reader.end();
  yield;
}

function take(reader: CaptureReader): (CapturedFrame | CaptureNotice)[] {
  const [events, bytes, ends] = reader.take() as [(CapturedFrame | CaptureNotice)[], Uint8Array, Uint32Array];
  events.forEach((event, index) => {
    if (event.type === 'frame') event.bytes = bytes.subarray(index === 0 ? 0 : ends[index - 1], ends[index]);
  });
  return events;
}

function finish(reader: CaptureReader): CaptureReport {
  const report: CaptureReport = reader.finish();
  const { damage } = report;
  if (damage?.offset === 0)
    throw new CodecError(damage.code as CodecErrorCode, damage.message, { offset: 0 });
  return report;
}

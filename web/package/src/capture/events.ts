import type { CaptureReport, FrameFacts, Notice } from '../generated/capture.js';

/** One size-prefixed frame of a Kafka connection. `decodeBody` gives its fields. */
export interface CapturedFrame extends FrameFacts {
  type: 'frame';
  /** The frame with its size, or as much of its start as was captured. SASL secrets are overwritten. */
  bytes: Uint8Array;
}

/** Something that could not be read, or never came. */
export interface CaptureNotice extends Notice {
  type: 'notice';
}

/** Frames and notices come in order of time. The report comes once, last. */
export type CaptureEvent = CapturedFrame | CaptureNotice | { type: 'report'; report: CaptureReport };

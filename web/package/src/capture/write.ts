import type { Direction } from '../generated/capture.js';
import { isRequest } from '../runtime/direction.js';
import { invalidValue, rethrow } from '../runtime/errors.js';
import { type BinaryInput, toBytes } from '../runtime/input.js';
import { checkKeys } from '../runtime/options.js';
import { capture } from './module.js';

/** A frame, and who sent it to whom. */
export interface PcapFrame {
  /** Milliseconds since the Unix epoch. */
  time: number;
  /** A name for the side that sends requests. */
  client: string;
  /** A name for the side that answers. */
  server: string;
  /** Tells apart the connections between one client and one server. */
  connection?: number | string;
  direction: Direction;
  /** With its 4-byte size. */
  frame: BinaryInput;
}

const KEYS = ['time', 'client', 'server', 'connection', 'direction', 'frame'];

/**
 * Makes a pcap file from frames that never crossed a network, sorted by time. Servers get the
 * addresses 10.0.0.1:9092 and up, and clients 10.1.0.1 and up.
 */
export function writePcap(frames: Iterable<PcapFrame>): Uint8Array {
  if (!frames?.[Symbol.iterator]) throw invalidValue('frames', 'an array', frames);
  const sorted = Array.from(frames, check).sort((a, b) => a.time - b.time);
  const writer = new capture.exports.CaptureWriter();
  try {
    for (const { time, client, server, connection = '', direction, frame } of sorted) {
      writer.push(time, client, server, String(connection), isRequest(direction), toBytes(frame, 'frame'));
    }
    return writer.finish();
  } catch (error) {
    return rethrow(error);
  } finally {
    writer.free();
  }
}

function check(frame: PcapFrame, index: number): PcapFrame {
  const name = `frames[${index}]`;
  checkKeys(frame, KEYS, name);
  if (typeof frame.time !== 'number') throw invalidValue(`${name}.time`, 'a number', frame.time);
  for (const key of ['client', 'server'] as const) {
    if (typeof frame[key] !== 'string') throw invalidValue(`${name}.${key}`, 'a string', frame[key]);
  }
  return frame;
}

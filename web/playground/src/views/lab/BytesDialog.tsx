import type { Subject } from 'kafka-xray';
import type { Run } from 'kafka-xray/sim';
import { ByteInspector } from '../../components/bytes';
import { formatBytes } from '../../lib/format';
import { Dialog } from '../../ui';
import { messageOf } from './timeline';

export interface ShownBytes {
  title: string;
  bytes: Uint8Array;
  subject: Subject;
}

interface Frame {
  direction: string;
  api: string;
  apiVersion: number;
  frame: Uint8Array;
}

export function bytesOfFrame({ direction, api, apiVersion, frame }: Frame): ShownBytes {
  return {
    title: `${api} v${apiVersion} ${direction}`,
    bytes: frame,
    subject: direction === 'request' ? { kind: 'request' } : { kind: 'response', api, apiVersion },
  };
}

export function bytesOfBatch(partition: string, baseOffset: bigint, bytes: Uint8Array): ShownBytes {
  return { title: `Batch at offset ${baseOffset} of ${partition}`, bytes, subject: { kind: 'batches' } };
}

export function bytesOfEvent(run: Run, index: number): ShownBytes | undefined {
  const event = run.events[index];
  if (event?.kind === 'append')
    return bytesOfBatch(`${event.topic}-${event.partition}`, event.baseOffset, event.batch);
  const message = messageOf(run, index);
  return message && bytesOfFrame(message);
}

export function BytesDialog({ shown, onClose }: { shown: ShownBytes; onClose: () => void }) {
  return (
    <Dialog wide title={shown.title} meta={formatBytes(shown.bytes.length)} onClose={onClose}>
      <ByteInspector bytes={shown.bytes} as={shown.subject} label={shown.title} />
    </Dialog>
  );
}

import { type Batch, decodeBatches, rankReadings, spanTree } from 'kafka-xray';
import type { Values } from './fields';

/** A copy in which every batch has the CRC that its bytes give, or nothing if they all have. */
export function withCrcsMended(bytes: Uint8Array): Uint8Array | undefined {
  const [reading] = rankReadings(bytes, { as: { kind: 'batches' } });
  const crcs = spanTree(bytes, reading, { groupSize: bytes.length + 1 })
    .filter(({ fault }) => fault?.code === 'BAD_CHECKSUM')
    .flatMap((batch) => batch.children().filter(({ name }) => name === 'crc'));
  if (crcs.length === 0) return undefined;
  const mended = bytes.slice();
  const view = new DataView(mended.buffer);
  for (const { start, meaning } of crcs) view.setUint32(start, Number(meaning.replace('should be ', '')));
  return mended;
}

/** Decodes batches for the form. Throws rather than lose bytes that are not a whole batch. */
export function editableBatches(bytes: Uint8Array): Values[] {
  const { batches, bytesRead } = decodeBatches(bytes, { eager: true });
  if (bytesRead < bytes.length) throw new Error(`The bytes from ${bytesRead} on are not a whole batch.`);
  if (batches.some(({ magic }) => magic < 2)) throw new Error('Only batches of magic 2 can be built.');
  return batches.map(withoutDerivedValues);
}

/** Leaves out what follows from the records, so that it keeps following when they are edited. */
function withoutDerivedValues(batch: Batch): Values {
  const { position: _, size: __, crc: ___, magic: ____, records, ...header } = batch;
  const unless = (derived: bigint | undefined, value: bigint) => (value === derived ? undefined : value);
  const latest = records.map(({ timestamp }) => timestamp).sort((a, b) => Number(b - a))[0];
  const keepsTimes = batch.hasDeleteHorizon || batch.timestampType !== 'CreateTime' || records.length === 0;
  return {
    ...header,
    lastOffset: unless(records.at(-1)?.offset, batch.lastOffset),
    baseTimestamp: unless(keepsTimes ? undefined : records[0]?.timestamp, batch.baseTimestamp),
    maxTimestamp: unless(keepsTimes ? undefined : latest, batch.maxTimestamp),
    records: records.map(({ control: _, ...record }, index) => {
      const previous = records[index - 1];
      return { ...record, offset: unless(previous ? previous.offset + 1n : batch.baseOffset, record.offset) };
    }),
  };
}

import type { BatchInfo, Overview, Transaction } from 'kafka-xray/log';

const MOST_LANES = 12;

interface Lane {
  label: string;
  batches: BatchInfo[];
  transactions: Transaction[];
}

/** A lane for each producer. If they are many, the blocker and the first few have their own. */
export function lanesOf({ batches, transactions }: Overview): Lane[] {
  const blocker = transactions.find(({ status }) => status === 'open');
  const present = [...(blocker ? [blocker] : []), ...batches, ...transactions];
  const ids = [...new Set(present.map(({ producerId }) => producerId))];
  const own = ids
    .slice(0, ids.length > MOST_LANES ? MOST_LANES - 1 : MOST_LANES)
    .sort((a, b) => (a < b ? -1 : 1));
  const lane = (label: string): Lane => ({ label, batches: [], transactions: [] });
  const lanes = new Map(own.map((id) => [id, lane(id < 0n ? 'No producer id' : `Producer ${id}`)]));
  const others = lane(`${ids.length - own.length} others`);
  for (const batch of batches) (lanes.get(batch.producerId) ?? others).batches.push(batch);
  for (const transaction of transactions) lanes.get(transaction.producerId)?.transactions.push(transaction);
  return others.batches.length > 0 ? [...lanes.values(), others] : [...lanes.values()];
}

import type { Transaction } from 'kafka-xray/capture';
import { formatCount, formatDuration, formatSeconds } from '../../lib/format';
import { Outcome, Panel, VirtualList } from '../../ui';
import { recordCount } from './stories';

interface Props {
  transactions: Transaction[];
  captureStart: number;
  captureEnd: number;
  /** The number of the selected frame. */
  frame?: number;
  onSelect: (transaction: Transaction) => void;
}

const ENDINGS = { committed: 'Committed', aborted: 'Aborted', open: 'No end', unknown: 'Ended unseen' };

/** One producer's transactions, each a bar on a shared time axis. */
export function Timeline({ transactions, captureStart, captureEnd, frame = 0, onSelect }: Props) {
  const endOf = ({ outcome, endTime }: Transaction) => (outcome === 'open' ? captureEnd : endTime);
  const start = transactions[0]?.startTime ?? captureStart;
  const last = transactions.at(-1);
  const span = Math.max(last ? endOf(last) - start : 0, 1);
  const share = (millis: number) => `${(100 * millis) / span}%`;

  function renderRow(index: number) {
    const transaction = transactions[index];
    if (!transaction) return null;
    const { outcome, inferred, startTime, producerId, producerEpoch, records, partitions, groups } =
      transaction;
    const kind = outcome === 'unknown' ? 'plain' : outcome;
    const length = endOf(transaction) - startTime;
    const places = [...partitions, ...groups.map((group) => `offsets of ${group}`)].join(', ');
    const text = `${recordCount(records)}${places && `: ${places}`}; producer ${producerId} epoch ${producerEpoch}`;
    return (
      <div className="capture-transaction">
        <span>
          <Outcome kind={kind}>
            {ENDINGS[outcome]}
            {inferred && outcome === 'aborted' && ', inferred'}
          </Outcome>
        </span>
        <span className="capture-track" aria-hidden="true">
          <span
            className={`outcome-fill outcome-${kind}`}
            style={{ left: share(startTime - start), width: share(length) }}
          />
        </span>
        <span className="capture-number">{formatDuration(length)}</span>
        <span className="truncate" title={text}>
          {text}
        </span>
      </div>
    );
  }

  return (
    <Panel
      flush
      title="Transactions"
      meta={`${formatCount(transactions.length)}, from ${formatSeconds(start - captureStart)} to ${formatSeconds(start + span - captureStart)}`}
    >
      <VirtualList
        label="Transactions"
        count={transactions.length}
        rowHeight={30}
        height={165}
        minWidth={620}
        selected={transactions.findIndex(
          ({ firstFrame, lastFrame }) => firstFrame <= frame && frame <= lastFrame,
        )}
        onSelect={(index) => transactions[index] && onSelect(transactions[index])}
        renderRow={renderRow}
      />
    </Panel>
  );
}

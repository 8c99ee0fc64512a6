import type { EventOf, WorldState } from 'kafka-xray/sim';
import { plural } from '../../lib/format';
import { type Column, Panel, Table } from '../../ui';

const MAX_ROWS = 100;

const COLUMNS: Column<EventOf<'transaction'>>[] = [
  { header: 'Transactional id', cell: ({ transactionalId }) => <code>{transactionalId}</code> },
  { header: 'State', cell: ({ state }) => state },
  { header: 'Producer id', numeric: true, cell: ({ producerId }) => String(producerId) },
  { header: 'Epoch', numeric: true, cell: ({ epoch }) => epoch },
];

export function TransactionalIds({ world: { transactions } }: { world: WorldState }) {
  const count = plural(transactions.length, 'id');
  return (
    <Panel
      flush
      title="What the coordinator knows"
      meta={transactions.length > MAX_ROWS ? `the first ${MAX_ROWS} of ${count}` : count}
    >
      <Table
        label="Transactional ids"
        columns={COLUMNS}
        rows={transactions.slice(0, MAX_ROWS)}
        rowKey={(row) => row.transactionalId}
      />
    </Panel>
  );
}

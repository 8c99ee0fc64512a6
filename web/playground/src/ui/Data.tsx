import type { Key, ReactNode } from 'react';
import { CopyButton } from './CopyButton';

interface Item {
  label: string;
  value: ReactNode;
}

/** A row of headline figures. */
export function Stats({ items }: { items: readonly (Item & { hint?: ReactNode })[] }) {
  return (
    <dl className="stats">
      {items.map(({ label, value, hint }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="stats-value">{value}</dd>
          {hint && <dd className="stats-hint">{hint}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** Names on the left, values on the right. */
export function Facts({ items }: { items: readonly Item[] }) {
  return (
    <dl className="facts">
      {items.map(({ label, value }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  numeric?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row, index: number) => Key;
}

/** For up to a few hundred rows; longer lists belong in a VirtualList. */
export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>) {
  const align = (column: Column<Row>) => (column.numeric ? 'table-numeric' : undefined);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard
    <div className="table-scroll" tabIndex={0}>
      <table className="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.header} scope="col" className={align(column)}>
                {column.header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row, index)}>
              {columns.map((column) => (
                <td key={column.header} className={align(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface CodeProps {
  label?: string;
  copy?: boolean;
  children: string;
}

export function Code({ label, copy, children }: CodeProps) {
  return (
    <figure className="field">
      {label && <figcaption className="field-label">{label}</figcaption>}
      <div className="code">
        <pre>{children}</pre>
        {copy && <CopyButton text={children} variant="quiet" size="small" />}
      </div>
    </figure>
  );
}

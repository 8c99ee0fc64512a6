import { escapeText } from '../../text/index.js';
import { printLine } from './output.js';

export type Columns<Row> = Record<string, (row: Row) => string | number | bigint | null>;

/** The heading and the rows, with each cell escaped and padded to the width of its column. */
export function paddedCells<Row>(columns: Columns<Row>, rows: Row[], ifNull: string): string[][] {
  const cellsOf = (row: Row): string[] =>
    Object.values(columns).map((cell) => escapeText(String(cell(row) ?? ifNull)));
  const lines = [Object.keys(columns), ...rows.map(cellsOf)];
  const widths = lines[0].map((_, index) =>
    lines.reduce((width, cells) => Math.max(width, cells[index].length), 0),
  );
  return lines.map((cells) => cells.map((cell, index) => cell.padEnd(widths[index])));
}

/** Prints as Kafka's tools do, so that scripts read either: each cell is padded, then a tab follows. */
export function printTable<Row>(columns: Columns<Row>, rows: Row[]): void {
  for (const cells of paddedCells(columns, rows, 'None')) printLine(`${cells.join('\t')}\t`);
}

import type { Admin, AdminError } from '../../admin/index.js';
import { printJson } from '../support/output.js';
import { type Columns, printTable } from '../support/table.js';
import type { FlagName, Flags } from './flags.js';

export interface Subcommand {
  /** What follows its name, one form per line. */
  usage: string[];
  summary: string;
  flags: FlagName[];
  /** Checks the flags before it sends anything. Resolves to whatever left its result partial. */
  run(admin: Admin, flags: Flags): Promise<AdminError[]>;
}

export function printRows<Row>(flags: Flags, columns: Columns<Row>, rows: Row[]): void {
  if (flags.json) for (const row of rows) printJson(row);
  else printTable(columns, rows);
}

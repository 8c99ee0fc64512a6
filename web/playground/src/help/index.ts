import type { SpanFacts } from 'kafka-xray';
import { API_HELP, STORED_HELP } from './apis';
import { ERROR_HELP } from './errors';
import { COMMON_FIELD_HELP, FIELD_HELP } from './fields';
import { BATCH_HELP, FRAMING_HELP, RECORD_HELP } from './wire';

type Table = Record<string, string>;

function lookUp(table: Table | undefined, key: string): string | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** What an API, such as `EndTxn`, or a stored format, such as `OffsetCommitKey`, is for. */
export function apiHelp(name: string): string | undefined {
  return lookUp(API_HELP, name.replace(/(Request|Response)$/, '')) ?? lookUp(STORED_HELP, name);
}

/** What a field of a message, at any depth, is for. Batches and records are `Batch` and `Record`. */
export function fieldHelp(message: string, field: string): string | undefined {
  if (message === 'Batch') return lookUp(BATCH_HELP, field);
  if (message === 'Record') return lookUp(RECORD_HELP, field);
  if (/^(Request|Response)Header$|^Frame$/.test(message)) return lookUp(FRAMING_HELP, field);
  const api = message.replace(/(Request|Response)$/, '');
  const own = lookUp(FIELD_HELP[message], field) ?? lookUp(FIELD_HELP[api], field);
  // A name can mean something else in an API that these pages do not cover.
  const isShared = apiHelp(message) !== undefined || /^(throttleTimeMs|error(Code|Message))$/.test(field);
  return own ?? (isShared ? lookUp(COMMON_FIELD_HELP, field) : undefined);
}

/** What an error, such as `PRODUCER_FENCED`, means and what to do about it. */
export function errorHelp(name: string): string | undefined {
  return lookUp(ERROR_HELP, name);
}

/** The help for one row of a field tree. */
export function spanHelp({ owner, name, type, role }: SpanFacts): string | undefined {
  if (role === 'framing') return lookUp(FRAMING_HELP, name);
  if (type === 'Batch' || type === 'Record') return fieldHelp(type, type);
  return fieldHelp(owner, name) ?? apiHelp(type);
}

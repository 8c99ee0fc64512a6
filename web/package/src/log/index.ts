export type * from '../generated/log.js';
export { CodecError } from '../runtime/errors.js';
export type { LogData, LogFile, LogInput, RandomAccess, ReadOptions } from './files.js';
export { init } from './module.js';
export { dumpLog, type Log, openLog } from './open.js';
export type { LogPartition } from './partition.js';
export type * from './types.js';

export { decodeBatches } from './decode.js';
export { encodeBatch } from './encode.js';
export type {
  Batch,
  BatchInput,
  BatchRecord,
  Compression,
  Control,
  ControlType,
  DecodeBatchesOptions,
  DecodedBatches,
  RecordHeader,
  RecordInput,
  TimestampType,
} from './types.js';

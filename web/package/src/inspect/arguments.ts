import { CodecError } from '../runtime/errors.js';
import { type Limits, resolveLimits } from '../runtime/limits.js';

/** In the order that the wasm module numbers them. */
export const KINDS = ['request', 'response', 'batches', 'message'] as const;

/** The module holds a copy of the input, and has 4 GiB for everything. */
export function checkSize(bytes: Uint8Array): Uint8Array {
  if (bytes.length > 2 ** 30) throw new CodecError('LIMIT_EXCEEDED', 'the input is larger than 1 GiB');
  return bytes;
}

export function limitsArgument(limits: Limits | undefined): Uint32Array {
  const { maxFrameBytes, maxBatchBytes, maxDecompressedBytes, maxElements } = resolveLimits(limits);
  return Uint32Array.of(maxFrameBytes, maxBatchBytes, maxDecompressedBytes, maxElements);
}

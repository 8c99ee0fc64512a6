import { type Limits, resolveLimits } from '../runtime/limits.js';

/** In the order that the wasm module numbers them. */
export const KINDS = ['request', 'response', 'batches', 'message'] as const;

export function limitsArgument(limits: Limits | undefined): Uint32Array {
  const { maxFrameBytes, maxBatchBytes, maxDecompressedBytes, maxElements } = resolveLimits(limits);
  return Uint32Array.of(maxFrameBytes, maxBatchBytes, maxDecompressedBytes, maxElements);
}

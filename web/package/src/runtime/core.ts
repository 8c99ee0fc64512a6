import * as bindings from '../wasm/core.js';
import { WasmModule, type WasmSource } from './loader.js';

/** @internal */
export const core = new WasmModule(
  bindings,
  'kafka-xray',
  () => new URL('../wasm/core_bg.wasm', import.meta.url),
);

/** Loads the codec. Needed in browsers; harmless in Node, where importing is enough. */
export function init(source?: WasmSource): Promise<void> {
  return core.init(source);
}

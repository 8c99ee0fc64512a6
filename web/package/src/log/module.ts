import { WasmModule, type WasmSource } from '../runtime/loader.js';
import * as bindings from '../wasm/log.js';

/** @internal */
export const logModule = new WasmModule(
  bindings,
  'kafka-xray/log',
  () => new URL('../wasm/log_bg.wasm', import.meta.url),
);

/** Loads the log reader. Its functions do so themselves; call this to load early, or from `source`. */
export function init(source?: WasmSource): Promise<void> {
  return logModule.init(source);
}

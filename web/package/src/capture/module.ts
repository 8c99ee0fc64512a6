import { core } from '../runtime/core.js';
import { WasmModule, type WasmSource } from '../runtime/loader.js';
import * as bindings from '../wasm/capture.js';

/** @internal */
export const capture = new WasmModule(
  bindings,
  'kafka-xray/capture',
  () => new URL('../wasm/capture_bg.wasm', import.meta.url),
);

/** Loads the capture reader and the codec. Needed in browsers; harmless in Node. */
export async function init(source?: WasmSource): Promise<void> {
  await Promise.all([capture.init(source), core.init()]);
}

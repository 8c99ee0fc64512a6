import { rethrow } from '../runtime/errors.js';
import { WasmModule, type WasmSource } from '../runtime/loader.js';
import * as bindings from '../wasm/sim.js';

const sim = new WasmModule(bindings, 'kafka-xray/sim', () => new URL('../wasm/sim_bg.wasm', import.meta.url));

/** Loads the simulator. Needed in browsers; harmless in Node, where importing is enough. */
export function init(source?: WasmSource): Promise<void> {
  return sim.init(source);
}

/**
 * Calls into the module, turning its errors into `CodecError`s.
 * @internal
 */
export function withSimulator<T>(use: (exports: typeof bindings) => T): T {
  try {
    return use(sim.exports);
  } catch (error) {
    rethrow(error);
  }
}

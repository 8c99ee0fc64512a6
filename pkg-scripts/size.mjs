// Prints the size of each wasm module, and fails if the main entry's is over its budget.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { fail } from './process.mjs';
import { MODULES, WASM_OUTPUT } from './wasm.mjs';

const CORE_BUDGET_BYTES = 250_000;

for (const name of MODULES) {
  const wasm = readFileSync(join(WASM_OUTPUT, `${name}_bg.wasm`));
  const gzipped = gzipSync(wasm).length;
  console.log(`${name}.wasm: ${wasm.length} bytes, ${gzipped} gzipped`);
  if (name === 'core' && gzipped > CORE_BUDGET_BYTES)
    fail(`core.wasm may take ${CORE_BUDGET_BYTES} bytes gzipped`);
}

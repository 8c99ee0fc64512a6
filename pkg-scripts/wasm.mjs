import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { root, run } from './process.mjs';
import { WASM_TARGET, wasmToolchain } from './setup.mjs';

export const MODULES = ['core', 'log', 'capture', 'sim'];
export const WASM_OUTPUT = join(root, 'web/package/src/wasm');

const TARGET = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target');
const PASSES = [
  '-O2',
  '--strip-debug',
  // Packing cuts the zeros out of the schema tables, which then compress worse.
  '--skip-pass=memory-packing',
  // Merging whole call trees makes functions that cost V8 tens of megabytes to optimise.
  '--one-caller-inline-max-function-size=50',
];
const FEATURES = [
  'bulk-memory',
  'multivalue',
  'nontrapping-float-to-int',
  'reference-types',
  'sign-ext',
  'simd',
];

/**
 * Compiles WebAssembly modules and writes each with its JavaScript bindings.
 * @param {string[]} modules
 * @param {boolean} quick Skips the slow optimisations.
 */
export async function buildWasm(modules, quick) {
  const profile = quick ? 'wasm-quick' : 'wasm';
  const packages = modules.flatMap((name) => ['--package', `kafka-xray-wasm-${name}`]);
  run('cargo', ['build', '--profile', profile, '--target', WASM_TARGET, ...packages], wasmToolchain());
  run('cargo', ['build', '--quiet', '--package', 'kafka-xray-bindgen']);
  mkdirSync(WASM_OUTPUT, { recursive: true });
  // wasm-opt uses one core, so the modules go side by side.
  const compiled = join(TARGET, WASM_TARGET, profile);
  await Promise.all(modules.map((name) => bind(name, join(compiled, `kafka_xray_wasm_${name}.wasm`), quick)));
}

/**
 * @param {string} name
 * @param {string} compiled
 * @param {boolean} quick
 */
async function bind(name, compiled, quick) {
  const stamp = join(WASM_OUTPUT, `${name}.stamp`);
  const hash = createHash('sha256').update(readFileSync(compiled)).digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;
  rmSync(stamp, { force: true });
  run(join(TARGET, 'debug/kafka-xray-bindgen'), [compiled, WASM_OUTPUT, name]);
  if (!quick) {
    const file = join(WASM_OUTPUT, `${name}_bg.wasm`);
    const features = FEATURES.map((feature) => `--enable-${feature}`);
    const optimiser = join(root, 'node_modules/binaryen/bin/wasm-opt');
    await promisify(execFile)(process.execPath, [optimiser, file, ...PASSES, ...features, '--output', file]);
  }
  writeFileSync(stamp, hash);
}

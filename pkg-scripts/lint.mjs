import { join } from 'node:path';
import { pipFolder } from './pip.mjs';
import { run, runTool } from './process.mjs';

run('cargo', ['fmt', '--all', '--check']);
runTool('@biomejs/biome/bin/biome', ['ci', '--error-on-warnings']);
const ruff = join(pipFolder('ruff', '0.17.8'), 'bin/ruff');
for (const task of [['check'], ['format', '--check']]) {
  run(ruff, [...task, '--quiet', '--no-cache', '--line-length', '110', 'tests/kafka/python']);
}
for (const project of ['web/package', 'web/playground', 'pkg-scripts']) {
  runTool('typescript/bin/tsc', ['--project', project, '--noEmit']);
}
run('cargo', [
  'clippy',
  '--quiet',
  '--locked',
  '--workspace',
  '--all-targets',
  '--all-features',
  '--',
  '--deny',
  'warnings',
]);
run('cargo', ['check', '--quiet', '--manifest-path', 'tests/no-std/Cargo.toml', '--target-dir', 'target']);

import { run, runTool } from './process.mjs';

run('cargo', ['fmt', '--all', '--check']);
runTool('@biomejs/biome/bin/biome', ['ci', '--error-on-warnings']);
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

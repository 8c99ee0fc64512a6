// The two ways to install from source: a git URL, and the packaged crates.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../../pkg-scripts/process.mjs';
import { wasmToolchain } from '../../pkg-scripts/setup.mjs';
import { EXPECTED, emptyFolder, projectWith, run, tools } from './support/project.mjs';

const CRATES = ['codec', 'log', 'capture', 'sim'].map((name) => `kafka-xray-${name}`);
const { version } = JSON.parse(readFileSync(join(root, 'package.json')));

// Both builds reuse the dependencies that are already compiled.
const target = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target');

test('the packaged crates work from an outside project', () => {
  const packages = CRATES.flatMap((name) => ['--package', name]);
  run('cargo', ['package', '--allow-dirty', '--no-verify', ...packages], { cwd: root });
  const cwd = emptyFolder();
  for (const name of CRATES) run('tar', ['xzf', join(target, `package/${name}-${version}.crate`)], { cwd });
  const manifest = [
    '[package]\nname = "outside"\nedition = "2024"',
    '[[bin]]\nname = "outside"\npath = "main.rs"',
    '[profile.dev]\ndebug = false\n[profile.dev.package."*"]\nopt-level = 1',
    ...CRATES.map((name) => `[profile.dev.package.${name}]\nopt-level = 0`),
    ...CRATES.map((name) => `[dependencies.${name}]\nversion = "${version}"`),
    ...CRATES.map((name) => `[patch.crates-io.${name}]\npath = "${name}-${version}"`),
  ];
  writeFileSync(join(cwd, 'Cargo.toml'), manifest.join('\n'));
  cpSync(join(tools, 'project/main.rs'), join(cwd, 'main.rs'));
  cpSync(join(root, 'Cargo.lock'), join(cwd, 'Cargo.lock'));
  assert.equal(run('cargo', ['run', '--quiet', '--target-dir', target], { cwd }), 'true\n');
});

test('a git URL installs', () => {
  const repository = emptyFolder();
  const tracked = run('git', ['ls-files', '-z'], { cwd: root }).split('\0');
  for (const file of tracked.filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(repository, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@localhost'];
  for (const args of [['init'], ['add', '--all'], [...identity, 'commit', '--message', 'Test']]) {
    run('git', args, { cwd: repository });
  }
  const cwd = projectWith(`git+${pathToFileURL(repository)}`, {
    ...wasmToolchain(),
    CARGO_TARGET_DIR: target,
  });
  assert.deepEqual(JSON.parse(run(process.execPath, ['import.mjs'], { cwd })), EXPECTED);
});

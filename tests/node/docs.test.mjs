// Runs the manual's examples from the repository root, and follows its links.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { root } from '../../pkg-scripts/process.mjs';

const PAGES = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const BLOCK = /^(<!-- not run: .+ -->\n)?```(js|sh)\n([\s\S]*?)^```/gm;

// A copy of the root made of links, so that examples can write files.
const cwd = mkdtempSync(join(tmpdir(), 'kafka-xray-docs-'));
after(() => rmSync(cwd, { recursive: true }));
for (const name of ['tests', 'sim', 'docs']) symlinkSync(join(root, name), join(cwd, name));
mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
symlinkSync(root, join(cwd, 'node_modules/kafka-xray'));
symlinkSync(join(root, 'dist/cli/main.js'), join(cwd, 'node_modules/.bin/kafka-xray'));
const env = { ...process.env, PATH: `${join(cwd, 'node_modules/.bin')}${delimiter}${process.env.PATH}` };

const read = (page) => readFileSync(join(root, page), 'utf8');
const anchorOf = (heading) =>
  heading
    .replace(/^#+ /, '')
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

for (const page of PAGES) {
  const text = read(page);
  for (const { 1: excuse, 2: language, 3: code, index } of text.matchAll(BLOCK)) {
    if (excuse) continue;
    test(`${page}:${text.slice(0, index).split('\n').length} runs`, () => {
      const [program, ...args] =
        language === 'js'
          ? [process.execPath, '--input-type=module', '--eval', code]
          : ['bash', '-eo', 'pipefail', '-c', code];
      const { status, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8', maxBuffer: 1 << 26 });
      assert.equal(status, 0, stderr);
    });
  }

  test(`${page} links to pages and headings that exist`, () => {
    const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(
      ([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        if (!existsSync(join(root, target))) return true;
        return (
          anchor &&
          !read(target)
            .match(/^#+ .+/gm)
            .map(anchorOf)
            .includes(anchor)
        );
      },
    );
    assert.deepEqual(
      broken.map(([link]) => link),
      [],
    );
  });
}

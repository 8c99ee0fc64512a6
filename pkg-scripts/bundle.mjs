import { readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { root } from './process.mjs';

/** The only files of the package that import a library, and the library's licence. */
const LICENCES = {
  'text/base64.js': 'js-base64/LICENSE.md',
  'text/exact-json.js': 'lossless-json/LICENSE.md',
};

/** What `kafka-xray/codec` has in place of the main entry's wasm module. */
const CODEC_STAND_INS = new Map([
  ['runtime/core.js', 'codec/module.js'],
  ['wasm/core.js', 'wasm/codec.js'],
]);
/** What it shares with the other entries, so that there is one `CodecError` and one way to load. */
const CODEC_SHARED = ['runtime/errors.js', 'runtime/loader.js', 'text/base64.js', 'wasm/codec.js'];

/**
 * The main entry's scripts keep views of their module's memory, so the codec entry needs a copy of them for its own.
 * @param {string} dist
 */
export async function bundleCodec(dist) {
  const { build } = await import('rolldown');
  const file = join(dist, 'codec/index.js');
  /** @type {(source: string, importer: string | undefined) => { id: string, external?: true }} */
  const resolveId = (source, importer) => {
    const named = relative(dist, importer ? join(dirname(importer), source) : source).replaceAll(sep, '/');
    const name = CODEC_STAND_INS.get(named) ?? named;
    return CODEC_SHARED.includes(name) ? { id: `../${name}`, external: true } : { id: join(dist, name) };
  };
  await build({
    input: file,
    makeAbsoluteExternalsRelative: false,
    plugins: [{ name: 'codec', resolveId }],
    output: { file, comments: { jsdoc: false } },
  });
}

/**
 * Node spends longer on finding and linking a command's hundred small modules than most commands spend on their work.
 * So the command line runs from a few large ones.
 * @param {string} dist
 */
export async function bundleCommandLine(dist) {
  const { build } = await import('rolldown');
  const folder = join(dist, 'cli');
  /** @type {(code: string, file: string) => string} */
  const transform = (code, file) => {
    const place = JSON.stringify(relative(folder, file).replaceAll(sep, '/'));
    return code.replaceAll('import.meta.url', `new URL(${place}, import.meta.url)`);
  };
  await build({
    input: join(folder, 'main.js'),
    platform: 'node',
    external: [join(dist, 'sim/player.js')],
    plugins: [{ name: 'command-line', transform }],
    output: { dir: folder, chunkFileNames: 'part-[hash].js', comments: { jsdoc: false } },
  });
}

/**
 * Jest has a `require` of its own, which cannot load ES modules, so the entry that is meant for tests also comes as
 * CommonJS. It lies one folder deep, as the files that locate the wasm modules do.
 * @param {string} dist
 */
export async function bundleBrokerForJest(dist) {
  const { build } = await import('rolldown');
  const output = {
    file: join(dist, 'cjs/broker-bundle.js'),
    codeSplitting: false,
    comments: { jsdoc: false },
  };
  await build({
    input: join(dist, 'broker/index.js'),
    platform: 'node',
    output: { ...output, format: 'cjs' },
  });
}

/**
 * Puts each library inside the file that imports it. The package then has no dependencies, and a
 * browser can load it without a bundler.
 * @param {string} dist
 */
export async function bundleLibraries(dist) {
  // Not imported at the top, since the build may only just have installed it.
  const { build } = await import('rolldown');
  for (const [name, licence] of Object.entries(LICENCES)) {
    const file = join(dist, name);
    const banner = `/*! ${licence}\n\n${readFileSync(join(root, 'node_modules', licence), 'utf8')}*/`;
    await build({ input: file, output: { file, banner, comments: { jsdoc: false } } });
  }
}

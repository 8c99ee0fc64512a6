import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

/** Imports a module that is, or imports, the project's TypeScript. */
export async function load(url) {
  return (await runnerImport(fileURLToPath(url), { configFile: false, logLevel: 'silent' })).module;
}

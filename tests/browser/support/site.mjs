// Serves the built page from a sub-path on loopback, as a static host would.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { delayResponse } from './jitter.mjs';

const ROOT = fileURLToPath(new URL('../../../dist/playground', import.meta.url));
const PREFIX = '/some/sub-path/';
const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

export async function serveSite() {
  if (!existsSync(join(ROOT, 'index.html'))) {
    throw new Error('dist/playground is missing: run `npm run build` first.');
  }
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const file = join(ROOT, pathname.slice(PREFIX.length) || 'index.html');
    const body = pathname.startsWith(PREFIX) && (await readFile(file).catch(() => false));
    await delayResponse();
    if (!body) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}${PREFIX}`,
    close: () => server.close().closeAllConnections(),
  };
}

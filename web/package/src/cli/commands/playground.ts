import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineCommand, integerFlag, UsageError } from '../support/command.js';
import { flush, notice, printLine } from '../support/output.js';

const PAGE = fileURLToPath(new URL('../../playground', import.meta.url));
const DEFAULT_PORT = 9292;
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const CONTENT_TYPES: Record<string, string> = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** The page's files by URL path. Requests are looked up here and never reach the file system. */
function readPage(): Map<string, Buffer> {
  const entries = readdirSync(PAGE, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return new Map(files.map((file) => [`/${relative(PAGE, file).replaceAll(sep, '/')}`, readFileSync(file)]));
}

function respond(page: Map<string, Buffer>, request: IncomingMessage, response: ServerResponse): void {
  const refuse = (status: number, reason: string): void => {
    response.writeHead(status, { 'content-type': 'text/plain', allow: 'GET, HEAD' }).end(`${reason}\n`);
  };
  const requested = request.url?.split('?')[0];
  const path = requested === '/' ? '/index.html' : (requested ?? '');
  const file = page.get(path);
  // Another site can point its own name at loopback, but cannot forge the Host header.
  if (!LOOPBACK_HOST.test(request.headers.host ?? '')) refuse(403, 'Open this page as localhost');
  else if (request.method !== 'GET' && request.method !== 'HEAD') refuse(405, 'Method not allowed');
  else if (!file) refuse(404, 'Not found');
  else {
    response.writeHead(200, {
      'cache-control': 'no-cache',
      'content-length': file.length,
      'content-type': CONTENT_TYPES[extname(path)] ?? 'application/octet-stream',
      'x-content-type-options': 'nosniff',
    });
    response.end(file);
  }
}

async function listen(page: Map<string, Buffer>, port: number, mayMove: boolean): Promise<number> {
  const server = createServer((request, response) => respond(page, request, response));
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (mayMove) return listen(page, 0, false);
    throw new Error(`port ${port} is in use; choose another with --port`);
  }
  return (server.address() as AddressInfo).port;
}

export const command = defineCommand({
  usage: ['playground [--port N]'],
  description: 'Serves the playground on loopback. Whatever you open in it stays in your browser.',
  flags: {
    port: { value: 'N', help: `The port; 0 picks a free one (default: ${DEFAULT_PORT}, or a free one)` },
  },
  async run(flags, positionals) {
    if (positionals.length > 0) throw new UsageError(`unexpected argument "${positionals[0]}"`);
    const wanted = flags.port === undefined ? DEFAULT_PORT : integerFlag('port', flags.port, 0, 65535);
    const port = await listen(readPage(), wanted, flags.port === undefined);
    printLine(`http://127.0.0.1:${port}/`);
    await flush();
    notice('Serving the playground at that address. Press Ctrl+C to stop.');
    return 0;
  },
});

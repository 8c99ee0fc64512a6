import { closeSync, openSync, readSync, statSync } from 'node:fs';

/** The engine keeps a copy of its own, so the file's megabytes go back at once, and not at some later collection. */
export function compileFile(file: URL): WebAssembly.Module {
  const { size } = statSync(file);
  const buffer = new ArrayBuffer(size, { maxByteLength: size });
  const bytes = new Uint8Array(buffer, 0, size);
  const descriptor = openSync(file, 'r');
  try {
    readSync(descriptor, bytes);
    return new WebAssembly.Module(bytes);
  } finally {
    closeSync(descriptor);
    buffer.resize(0);
  }
}

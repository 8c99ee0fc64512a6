import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { run, waitFor } from './harness/index.mjs';
import { connect } from './harness/socket.mjs';

const PROCESSES = new URL('./harness/processes.mjs', import.meta.url);
const SERVER = `require('net').createServer().listen(0, '127.0.0.1', function () { console.log(this.address().port) })`;

test('a test that is killed leaves no process and no files', async () => {
  const doomed = `
    import { scratchDirectory, spawnOwned } from ${JSON.stringify(PROCESSES)};
    spawnOwned(process.execPath, ['-e', ${JSON.stringify(SERVER)}]).stdout.once('data', (port) => {
      const facts = JSON.stringify({ port: Number(port), directory: scratchDirectory() });
      process.stdout.write(facts, () => process.kill(process.pid, 'SIGKILL'));
    });`;
  const { stdout, code } = await run(process.execPath, ['--input-type=module', '-e', doomed], {
    check: false,
  });
  assert.equal(code, null);
  const { port, directory } = JSON.parse(stdout);
  const isRefused = () =>
    connect({ host: '127.0.0.1', port }).then(
      (socket) => void socket.close(),
      () => true,
    );
  await waitFor('the server to die', isRefused);
  await waitFor('the directory to go', () => !existsSync(directory));
});

// Child processes and folders that never outlive this process, however it ends.
import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/**
 * Has a shell run `script` once its input closes, which happens even if this process is killed.
 * Returns a function that calls it off.
 */
function whenThisProcessEnds(script, argument) {
  const shell = spawn('sh', ['-c', `read -r line || { ${script}; }`, 'sh', argument], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  shell.unref();
  shell.stdin.unref();
  shell.stdin.on('error', () => {});
  return () => shell.stdin.end('\n');
}

/** Makes an empty folder that is deleted when this process ends. */
export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'kafka-xray-'));
  // The pause lets the processes that write there die first.
  whenThisProcessEnds('sleep 1; rm -rf "$1"', directory);
  return directory;
}

/** Like `spawn`, and adds `exited`: a promise of the exit code, null after a signal. */
export function spawnOwned(command, args, options = {}) {
  const child = spawn(command, args, options);
  child.stdin?.on('error', () => {});
  child.exited = new Promise((resolve, reject) => {
    child.once('close', resolve);
    child.once('error', (cause) =>
      reject(new Error(`Cannot run ${command}. The live tests need JDK 17+ and Maven.`, { cause })),
    );
  });
  if (child.pid) child.once('exit', whenThisProcessEnds('kill -9 "$1"', String(child.pid)));
  return child;
}

/** Runs a command to its end. Unless `check` is false, a failure throws with its output. */
export async function run(command, args, { input = '', check = true, label = command } = {}) {
  const child = spawnOwned(command, args);
  child.stdin.end(input);
  const [code, stdout, stderr] = await Promise.all([
    child.exited,
    readText(child.stdout),
    readText(child.stderr),
  ]);
  if (check && code !== 0) {
    throw new Error(`${label} exited with ${code}\n${stdout.slice(-4000)}\n${stderr.slice(-8000)}`);
  }
  return { stdout, stderr, code };
}

/** Starts a command, to be talked to line by line. */
export function converse(command, args, { label = command, env } = {}) {
  const child = spawnOwned(command, args, { env });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-8000);
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (line) => child.stdin.write(`${line}\n`);
  async function nextLine() {
    const { value, done } = await lines.next();
    if (done) throw new Error(`${label} exited with ${await child.exited}\n${stderr}`);
    return value;
  }
  return {
    pid: child.pid,
    send,
    nextLine,
    ask(line) {
      send(line);
      return nextLine();
    },
    async stop() {
      child.kill('SIGKILL');
      child.stdout.destroy();
      await child.exited;
    },
  };
}

async function readText(stream) {
  return Buffer.concat(await stream.toArray()).toString();
}

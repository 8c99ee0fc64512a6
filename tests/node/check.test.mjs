// The checker, on programs of every habit. tests/kafka/check.test.mjs has the exercises.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { parseSeed } from '../../dist/cli/check/seed.js';
import { freePort, scratchDirectory, waitFor } from '../kafka/harness/index.mjs';
import { exercise, onlyFlags, runCheck, startCheck, verdictOf } from './support/check.mjs';
import { cli } from './support/command.mjs';

const WORKER = fileURLToPath(new URL('check/worker.mjs', import.meta.url));
const worker = (...habits) => [process.execPath, WORKER, ...habits];
const behindShell = (command) => ['sh', '-c', '"$@"; exit $?', 'sh', ...command];
const scratch = scratchDirectory();

const pidsIn = (file) => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);
/** A zombie has ended, though nobody may be there to collect it. */
const alive = (pids) =>
  pids.filter((pid) => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout));

describe('check', { concurrency: 4 }, () => {
  test('tells the shortest failing run, with its lesson and the flag that repeats it', async () => {
    const flags = onlyFlags('kill-before:OffsetCommit:3', 'kill-after:Produce:1', 'kill-before:Produce:1');
    const { code, stdout } = await runCheck(flags, [process.execPath, exercise('javascript/1-shipping.js')]);
    assert.equal(code, 1);
    assert.match(stdout, /^Not exactly-once: 2 of 3 disturbed runs failed \(duplicate in 2\)/);
    assert.match(stdout, /Instance 1 writes "key-1"="shipped value-1" to results, but the response never/);
    assert.match(stdout, /gets "key-1"="shipped value-1" from results twice instead of once/);
    assert.match(stdout, /Repeat it: +--only kill-after:Produce:1\n.*kafka-xray sim exactly-once-pipeline/);
    assert.match(stdout, /Effects outside Kafka/);
  });

  test('passes a program behind a shell, and ends the processes that it started', async () => {
    const PIDS = join(scratch, 'finished');
    const verdict = await verdictOf(onlyFlags('freeze:EndTxn:1'), behindShell(worker('helpers')), { PIDS });
    assert.deepEqual([verdict.code, verdict.holds, verdict.runs, verdict.anomalies], [0, true, 1, []]);
    assert.ok(pidsIn(PIDS).length >= 4 * 3);
    assert.deepEqual(alive(pidsIn(PIDS)), []);
  });

  test('Ctrl+C ends them too, and gives no verdict', async () => {
    const PIDS = join(scratch, 'interrupted');
    const child = startCheck([], behindShell(worker('helpers')), { PIDS });
    await waitFor('the program', () => pidsIn(PIDS).length >= 3);
    child.kill('SIGINT');
    const [stdout, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'exit')]);
    assert.deepEqual([code, stdout, alive(pidsIn(PIDS))], [1, [], []]);
  });

  test('a check that is killed outright still ends its program', async () => {
    const PIDS = join(scratch, 'killed');
    const child = startCheck([], ['sh', '-c', 'sleep 600 & sleep 1; echo $! > "$PIDS"; wait'], {
      PIDS,
      TMPDIR: scratch,
    });
    await waitFor('the program', () => pidsIn(PIDS)[0]);
    child.kill('SIGKILL');
    await waitFor('its end', () => alive(pidsIn(PIDS)).length === 0);
  });

  test('restarts a program that handles one record and exits', async () => {
    const flags = ['--records', '2', ...onlyFlags('kill-after:EndTxn:1')];
    assert.equal((await verdictOf(flags, worker('one-at-a-time'))).holds, true);
  });

  test('output that differs between runs can be compared by key', async () => {
    const { code, kinds, anomalies } = await verdictOf([], worker('pid'));
    assert.deepEqual([code, kinds], [1, ['not-repeatable']]);
    assert.match(anomalies[0].message, /compare by them with --compare key/);
    const seed = join(scratch, 'seed.jsonl');
    writeFileSync(seed, '\ufeff{"key": "a", "value": {"n": 1}}\r\n{"key": "b", "value": "x"}\r\n', 'utf16le');
    const flags = ['--compare', 'key', '--seed', seed, ...onlyFlags('kill-after:Produce:2')];
    assert.equal((await verdictOf(flags, worker('pid'))).holds, true);
  });

  test('a program that gives up but stays alive is stuck', async () => {
    const { code, stdout } = await runCheck(
      ['--patience', '12', ...onlyFlags('lose-response:EndTxn:1')],
      worker('hangs'),
    );
    assert.equal(code, 1);
    assert.match(stdout, /The pipeline never finishes.*"key-2"="value-2".*giving up/s);
  });

  test('a program that cannot run twice at once is not blamed for it', async () => {
    const flags = ['--records', '1', ...onlyFlags('freeze:Produce', 'kill-after:Produce')];
    const verdict = await verdictOf(flags, worker('port'), { PORT: await freePort() });
    assert.deepEqual([verdict.holds, verdict.runs, verdict.untried], [true, 1, 1]);
    assert.match(verdict.limits[0], /could not work beside a frozen one/);
  });

  test('says why nothing could be checked', async () => {
    const silent = await verdictOf([], ['sh', '-c', 'echo no such config; exit 3']);
    assert.deepEqual([silent.code, silent.holds, silent.kinds], [1, false, ['no-connection']]);
    assert.match(silent.anomalies[0].message, /code 3.*KAFKA_BOOTSTRAP_SERVERS.*no such config/s);
    assert.deepEqual((await verdictOf(['--patience', '1'], ['sleep', '600'])).kinds, ['no-connection']);
    assert.deepEqual((await verdictOf(['--budget', '1'], ['sleep', '600'])).kinds, ['out-of-time']);
    assert.match((await runCheck([], ['./no-such-program'])).stderr, /cannot run .*no such file/);
    assert.equal((await runCheck(onlyFlags('melt'), ['true'])).code, 2);
    assert.equal((await runCheck([], [])).code, 2);
  });
});

test('a seed is records, or else values', () => {
  const pairs = (text) => parseSeed(text).map(({ key, value }) => `${key} ${value}`);
  assert.deepEqual(pairs('[INFO] a\r\n\r\nb\r\n'), ['key-1 [INFO] a', 'key-2 b']);
  assert.deepEqual(pairs('{"id": 1, "value": 1.50}\n'), ['key-1 {"id": 1, "value": 1.50}']);
  assert.deepEqual(pairs('[\n{"key": 9007199254740993,\n"value": {"base64": "AP8="}},\n{"value": null}]'), [
    '9007199254740993 0,255',
    'null null',
  ]);
  assert.throws(() => pairs('{"value": 1}\n{"valeu": 2}'), /record 2 needs/);
  assert.throws(() => pairs('{"value": 1}\n{"value": '), /line 2 is not JSON/);
  assert.throws(() => pairs('// exported\n{"value": 1}'), /line 1 is not JSON/);
  assert.throws(() => pairs('\n'), /no records/);
  assert.throws(() => pairs('x\n'.repeat(1001)), { code: 'LIMIT_EXCEEDED' });
});

test('--exercises writes them out, and overwrites nothing', () => {
  const directory = join(scratch, 'exercises');
  assert.equal(cli(['check', '--exercises', directory]).status, 0);
  assert.deepEqual(readdirSync(join(directory, 'python')), readdirSync(exercise('python')));
  assert.match(cli(['check', '--exercises', directory]).stderr, /not empty/);
});

// Remakes tests/fixtures/transaction: 40 committed and 20 aborted records, sent by our encoder.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jsonLines, runJava, startCluster } from '../harness/index.mjs';
import { commit40Abort20 } from '../oracle/transaction.mjs';

const FIXTURES = fileURLToPath(new URL('../../fixtures/transaction', import.meta.url));
const SEGMENT = '00000000000000000000';
const names = { transactionalId: 'payments-1', topic: 'payments' };

/** Finds the request behind each state, by walking both lists in order. */
function withCauses(states, frames) {
  const causes = {
    Empty: 'InitProducerId',
    Ongoing: 'Produce',
    PrepareCommit: 'EndTxn',
    PrepareAbort: 'EndTxn',
  };
  let causedBy = -1;
  return states.map((entry) => {
    const api = causes[entry.state];
    const isNext = (frame, index) => index > causedBy && frame.direction === 'request' && frame.api === api;
    if (api) causedBy = frames.findIndex(isNext);
    return { ...entry, causedBy };
  });
}

const cluster = await startCluster();
try {
  const { frames } = await commit40Abort20(cluster, { ...names, protocol: 2 });
  const { logDirectory } = cluster.brokers[0];
  mkdirSync(join(FIXTURES, 'payments-0'), { recursive: true });
  for (const file of [`payments-0/${SEGMENT}.log`, `payments-0/${SEGMENT}.txnindex`]) {
    copyFileSync(join(logDirectory, file), join(FIXTURES, file));
  }
  const stateLog = join(FIXTURES, 'transaction-state.log');
  copyFileSync(join(logDirectory, `__transaction_state-0/${SEGMENT}.log`), stateLog);
  writeFileSync(join(FIXTURES, 'fetch-response-v12.bin'), frames.at(-1).bytes);

  const run = {
    kafkaVersion: '4.4.0',
    transactionVersion: 2,
    ...names,
    frames: frames.map(({ bytes, ...frame }) => ({ ...frame, hex: Buffer.from(bytes).toString('hex') })),
    coordinatorLog: withCauses(jsonLines((await runJava('CoordinatorLog', [stateLog])).stdout), frames),
  };
  writeFileSync(join(FIXTURES, 'run.json'), `${JSON.stringify(run, null, 2)}\n`);
} finally {
  await cluster.stop();
}

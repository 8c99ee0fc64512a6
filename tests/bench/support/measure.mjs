// Timing that works in Node and in browsers.

const WARM_UP_MS = 100;
const SAMPLE_MS = 5;
const ROUNDS = 21;

/** On a busy machine, `--cpu-time` gives steadier figures than the wall clock. */
const now = globalThis.process?.argv.includes('--cpu-time') ? cpuTime : () => performance.now();

function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Holds each result, so that the engine cannot skip the work. */
export let lastResult;

/**
 * Runs the sides in turn, many times over, so that a busy moment costs them all alike.
 * @param {Record<string, () => unknown>} sides A side may be async.
 * @returns {Promise<Record<string, number>>} The median microseconds per call of each side.
 */
export async function race(sides) {
  const runs = [];
  for (const [name, run] of Object.entries(sides)) {
    runs.push({ name, run, calls: await callsPerSample(run), samples: [] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (let turn = 0; turn < runs.length; turn++) {
      const { run, calls, samples } = runs[(round + turn) % runs.length];
      samples.push((await time(run, calls)) / calls);
    }
  }
  return Object.fromEntries(runs.map(({ name, samples }) => [name, median(samples) * 1000]));
}

async function callsPerSample(run) {
  let calls = 1;
  for (let spent = 0; spent < WARM_UP_MS; ) {
    const elapsed = await time(run, calls);
    spent += elapsed;
    if (elapsed < SAMPLE_MS) calls *= 2;
  }
  return calls;
}

async function time(run, calls) {
  const start = now();
  for (let call = 0; call < calls; call++) {
    lastResult = run();
    if (lastResult instanceof Promise) lastResult = await lastResult;
  }
  return now() - start;
}

function median(samples) {
  return samples.toSorted((a, b) => a - b)[samples.length >> 1];
}

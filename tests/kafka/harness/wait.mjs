import { setTimeout as sleep } from 'node:timers/promises';

/** Polls `check` until it gives a truthy value, and returns that value. */
export async function waitFor(what, check, { timeoutMs = 120_000, intervalMs = 50 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Waited ${timeoutMs} ms for ${what}`);
    await sleep(intervalMs);
  }
}

// With JITTER=MS, every file and every call to a worker is late by up to MS, which brings out races.
import { setTimeout as sleep } from 'node:timers/promises';

const LONGEST_MS = Number(process.env.JITTER ?? 0);

export async function delayResponse() {
  if (LONGEST_MS > 0) await sleep(Math.random() * LONGEST_MS);
}

export async function delayWorkerCalls(context) {
  if (LONGEST_MS === 0) return;
  await context.addInitScript((longestMs) => {
    const { postMessage } = Worker.prototype;
    // A test may stop the page's clock later.
    const realTimeout = setTimeout.bind(globalThis);
    let previous = Promise.resolve();
    Worker.prototype.postMessage = function (...message) {
      const due = new Promise((resolve) => realTimeout(resolve, Math.random() * longestMs));
      previous = Promise.all([previous, due]).then(() => postMessage.apply(this, message));
    };
  }, LONGEST_MS);
}

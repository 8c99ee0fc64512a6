// The decode benchmark in Chromium. The peers need Node's Buffer and zlib, so we run alone, beside
// the same code in this Node.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as codec from 'kafka-xray';
import { chromium } from 'playwright-core';
import { root } from '../../pkg-scripts/process.mjs';
import { findChromium } from '../../pkg-scripts/system.mjs';
import { timeDecoding } from './support/decode-alone.mjs';
import { heading, microseconds, table } from './support/report.mjs';

/** Never contacted: every request is answered from the repository. */
const ORIGIN = 'http://localhost';

async function timeInBrowser(browser) {
  const page = await browser.newPage();
  await page.route('**/*', (route) => {
    const { pathname } = new URL(route.request().url());
    const contentType = pathname.endsWith('.wasm') ? 'application/wasm' : 'text/javascript';
    if (pathname !== '/') return route.fulfill({ contentType, body: readFileSync(join(root, pathname)) });
    // An isolated page gets a precise clock.
    const headers = {
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-embedder-policy': 'require-corp',
    };
    return route.fulfill({ contentType: 'text/html', headers, body: '<link rel="icon" href="data:,">' });
  });
  await page.goto(ORIGIN);
  return page.evaluate(async () => {
    const codec = await import('/dist/index.js');
    await codec.init();
    return (await import('/tests/bench/support/decode-alone.mjs')).timeDecoding(codec);
  });
}

const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu'] });
const version = browser.version();
const inBrowser = await timeInBrowser(browser).finally(() => browser.close());
const inNode = await timeDecoding(codec);

heading('Decoding 1 MB in a browser', `Chromium ${version}, Node ${process.version}`);
const row = table('Case', 'Chromium', 'Node');
for (const [name, time] of Object.entries(inBrowser))
  row(name, microseconds(time), microseconds(inNode[name]));

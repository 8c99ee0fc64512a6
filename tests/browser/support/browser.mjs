// Drives Chromium, and records everything that a well-behaved page never does.
import { chromium } from 'playwright-core';
import { findChromium } from '../../../pkg-scripts/system.mjs';
import { delayWorkerCalls } from './jitter.mjs';
import { serveSite } from './site.mjs';

export const LAPTOP = { width: 1366, height: 768 };
export const PHONE = { width: 390, height: 844 };

export async function startBrowser() {
  const executablePath = findChromium();
  const site = await serveSite();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] }).catch((error) => {
    site.close();
    throw error;
  });
  return {
    newPage: (options) => watchedPage(browser, site.url, options),
    async close() {
      await browser.close();
      site.close();
    },
  };
}

async function watchedPage(browser, siteUrl, options) {
  const context = await browser.newContext({
    viewport: LAPTOP,
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  context.setDefaultTimeout(45_000);
  await delayWorkerCalls(context);

  const problems = [];
  // Chromium reports violations of the content security policy as console errors.
  context.on('console', (message) => {
    if (message.type() === 'error') problems.push(`console: ${message.text()}`);
  });
  context.on('weberror', (event) => problems.push(`uncaught: ${event.error().stack}`));
  context.on('dialog', (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  context.on('request', (request) => {
    const url = request.url();
    if (!url.startsWith(siteUrl) && !url.startsWith('blob:')) problems.push(`request: ${url}`);
  });

  const page = await context.newPage();
  /** Loads an address such as "#/log", or a whole share link, afresh. */
  async function open(address = '') {
    await page.goto('about:blank');
    await page.goto(new URL(address, siteUrl).href);
    await page.locator('main h1').waitFor();
  }
  return { context, page, open, problems };
}

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import axe from 'axe-core';
import { startBrowser } from './browser.mjs';

export { LAPTOP, PHONE } from './browser.mjs';

let starting;
after(async () => (await starting)?.close());

/**
 * A test with a page of its own. It also fails on a console error, an uncaught exception, a breach
 * of the content security policy or a request to anywhere else. `options` go to `newContext`.
 */
export function pageTest(name, body, options) {
  test(name, async (t) => {
    starting ??= startBrowser();
    const session = await (await starting).newPage(options);
    try {
      await body({ ...session, t });
      assert.deepEqual(session.problems, []);
    } finally {
      for (const problem of session.problems) t.diagnostic(problem);
      await session.context.close();
    }
  });
}

/** Fails if axe finds a serious or critical violation. */
export async function checkAccessibility(page) {
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run({ resultTypes: ['violations'], preload: false }),
  );
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  assert.deepEqual(serious, []);
}

/** Fails if the page as a whole scrolls sideways. */
export async function checkFitsWidth(page) {
  const { scrollWidth, clientWidth } = await page.evaluate(() => {
    const { scrollWidth, clientWidth } = document.documentElement;
    return { scrollWidth, clientWidth };
  });
  assert.ok(scrollWidth <= clientWidth, `${scrollWidth} px of page in ${clientWidth} px of window`);
}

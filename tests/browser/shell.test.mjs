import assert from 'node:assert/strict';
import { checkAccessibility, checkFitsWidth, PHONE, pageTest } from './support/index.mjs';

const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

pageTest(
  'an unknown address says so, as text, and lists the views',
  async ({ page, open }) => {
    await open('#/%3Cimg%20src=x%3E/%E0%A4%A');
    await page.getByText('There is no view named "<img src=x>"').waitFor();
    assert.equal(await page.locator('main img').count(), 0);
    assert.deepEqual(await page.locator('main a').allTextContents(), [
      'Inspect',
      'Build',
      'Log',
      'Capture',
      'Lab',
    ]);
    await checkAccessibility(page);
    await checkFitsWidth(page);
  },
  { viewport: PHONE },
);

pageTest('the theme follows the system until it is chosen, and the choice lasts', async ({ page, open }) => {
  await open('#/nowhere');
  const light = await background(page);
  await page.emulateMedia({ colorScheme: 'dark' });
  const dark = await background(page);
  assert.notEqual(dark, light);

  await page.getByRole('button', { name: 'Use the light theme' }).click();
  assert.equal(await background(page), light);
  await open('#/nowhere');
  assert.equal(await background(page), light);

  await page.getByRole('button', { name: 'Use the dark theme' }).click();
  assert.equal(await background(page), dark);
  await page.emulateMedia({ colorScheme: 'light' });
  assert.equal(await background(page), light);
});

pageTest(
  'the policy blocks inline scripts and styles, and the test support notices',
  async ({ page, open, problems }) => {
    await open('#/nowhere');
    const ran = await page.evaluate(async () => {
      const script = Object.assign(document.createElement('script'), { text: 'window.ran = true' });
      const style = Object.assign(document.createElement('style'), { textContent: 'body { display: none }' });
      document.head.append(script, style);
      await new Promise((resolve) => document.addEventListener('securitypolicyviolation', resolve));
      return window.ran === true || getComputedStyle(document.body).display === 'none';
    });
    assert.equal(ran, false);
    const noticed = problems.splice(0);
    assert.equal(noticed.length, 2);
    for (const problem of noticed) assert.match(problem, /Content Security Policy/);
  },
);

const INKS = [
  'accent',
  'good',
  'warning',
  'danger',
  'marker',
  'plain',
  ...[0, 1, 2, 3, 4, 5].map((n) => `hue-${n}`),
];
const GROUNDS = ['bg', 'surface', 'sunken', 'hover', 'selected'];
const PAIRS = [
  ['on-accent', 'accent'],
  ...INKS.flatMap((ink) => [...GROUNDS, `${ink}-soft`].map((ground) => [ink, ground])),
  ...['text', 'muted'].flatMap((ink) =>
    [...GROUNDS, ...INKS.map((name) => `${name}-soft`)].map((ground) => [ink, ground]),
  ),
];

/** Relative luminance, as WCAG 2 defines it. */
function luminance(color) {
  const [red, green, blue] = color.match(/\d+/g).map((channel) => {
    const share = channel / 255;
    return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

pageTest('every ink reads at 4.5:1 on its grounds, in light and dark', async ({ page, open }) => {
  await open('#/nowhere');
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const colors = await page.evaluate((pairs) => {
      const resolve = (token) => {
        document.body.style.color = `var(--${token})`;
        return getComputedStyle(document.body).color;
      };
      return pairs.map((pair) => pair.map(resolve));
    }, PAIRS);
    const faint = PAIRS.filter((_, index) => {
      const [darker, lighter] = colors[index].map(luminance).sort((a, b) => a - b);
      return (lighter + 0.05) / (darker + 0.05) < 4.5;
    });
    assert.deepEqual(faint, [], colorScheme);
  }
});

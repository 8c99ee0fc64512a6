// Takes a picture of the built page, after the steps given, in their order.
import { parseArgs } from 'node:util';
import { LAPTOP, PHONE, startBrowser } from './browser.mjs';

const USAGE = `usage: node tests/browser/support/screenshot.mjs ADDRESS OUT.png
  [--dark | --both] [--phone | --size WIDTHxHEIGHT] [--full]
  [--click NAME]... [--press KEY]... [--wait TEXT]... [--file PATH]...
--both also writes OUT-dark.png. All --file paths are chosen together, before the other steps.`;

const flag = { type: 'boolean' };
const list = { type: 'string', multiple: true };
const { values, positionals, tokens } = parseArgs({
  allowPositionals: true,
  tokens: true,
  options: {
    ...{ dark: flag, both: flag, phone: flag, full: flag, size: { type: 'string' } },
    ...{ click: list, press: list, wait: list, file: list },
  },
});
const [address, out] = positionals;
if (!out) {
  console.error(USAGE);
  process.exit(2);
}

const STEPS = {
  click: (page, name) => {
    const control = page.getByRole('button', { name, exact: true });
    return control.or(page.getByText(name)).filter({ visible: true }).last().click();
  },
  press: (page, key) => page.keyboard.press(key),
  wait: (page, text) => page.getByText(text).first().waitFor(),
};

function viewport() {
  if (!values.size) return values.phone ? PHONE : LAPTOP;
  const [width, height] = values.size.split('x').map(Number);
  return { width, height };
}

const browser = await startBrowser();
try {
  const colorScheme = values.dark ? 'dark' : 'light';
  const { page, open, problems } = await browser.newPage({ viewport: viewport(), colorScheme });
  await open(address);
  if (values.file) await page.locator('input[type=file]').first().setInputFiles(values.file);
  for (const { name, value } of tokens) await STEPS[name]?.(page, value);
  await page.waitForLoadState('networkidle');
  await page.getByRole('progressbar').first().waitFor({ state: 'hidden' });
  await page.screenshot({ path: out, fullPage: values.full });
  if (values.both) {
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.screenshot({ path: out.replace(/(\.png)?$/, '-dark.png'), fullPage: values.full });
  }
  for (const problem of problems) console.error(problem);
} finally {
  await browser.close();
}

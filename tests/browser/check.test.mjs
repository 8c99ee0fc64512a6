import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { exercise, onlyFlags, startCheck } from '../node/support/check.mjs';
import { pageTest } from './support/index.mjs';

pageTest('the check page draws the shortest failing run, and any other', async ({ page, problems, t }) => {
  const flags = ['--ui', '--json', ...onlyFlags('kill-before:Produce:1', 'kill-after:Produce:1')];
  const child = startCheck(flags, [process.execPath, exercise('javascript/1-shipping.js')]);
  t.after(() => child.kill('SIGINT') && once(child, 'exit'));
  let ui;
  for await (const line of createInterface({ input: child.stdout })) {
    ({ ui } = JSON.parse(line));
    if (ui) break;
  }
  await page.goto(ui);
  const shortest = page.getByRole('region', { name: 'The shortest failing run' });
  await shortest.getByText(/twice instead of once/).waitFor();
  await page.getByRole('region', { name: 'Messages' }).getByText('killed').waitFor();

  await page.getByRole('link', { name: 'killed before Produce number 1 takes effect: held' }).click();
  await page.reload();
  await page.getByText("Its output is the undisturbed run's.").waitFor();
  await page.goBack();
  await shortest.getByRole('link', { name: /lesson/ }).click();
  await page.getByRole('heading', { name: 'An exactly-once pipeline' }).first().waitFor();
  await page.goto('about:blank');
  // This page comes from the command, not from the tests' own server.
  problems.splice(
    0,
    problems.length,
    ...problems.filter((it) => !it.startsWith(`request: ${new URL(ui).origin}/`)),
  );
});

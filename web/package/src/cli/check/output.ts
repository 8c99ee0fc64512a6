// Prints a check's result, and serves it to the page.
import { escapeText, shellQuote, wrapped } from '../../text/index.js';
import { printJson, printLine } from '../support/output.js';
import type { CheckPage, CheckReport } from './report.js';
import { holds, limitsOf, shortestFirst, storyOf, titleOf, triedRuns, verdictOf } from './words.js';

const WIDTH = 110;

export function printJsonVerdict(report: CheckReport, ui: string | undefined): void {
  const [failed, runs] = [shortestFirst(report), triedRuns(report.runs).length];
  const [first] = failed;
  printJson({
    holds: holds(report),
    runs,
    untried: report.runs.length - runs,
    anomalies: failed.flatMap(({ anomalies }) => anomalies),
    shortest: first && { run: first.run, story: storyOf(first) },
    limits: limitsOf(report),
    ui,
  });
}

export function printVerdict(report: CheckReport, ui: string | undefined): void {
  const paragraph = (text: string, lead = ''): void => {
    for (const [index, line] of wrapped(text, WIDTH - lead.length).entries())
      printLine((index === 0 ? lead : ' '.repeat(lead.length)) + line);
  };
  paragraph(verdictOf(report));
  const failed = shortestFirst(report);
  const [shortest] = failed;
  if (shortest) {
    printLine(`\nThe shortest failing run: ${titleOf(shortest)}.\n`);
    for (const [index, line] of storyOf(shortest).entries())
      paragraph(line, `${`${index + 1}`.padStart(4)}. `);
    printLine('');
    for (const { message } of shortest.anomalies) paragraph(message);
    if (shortest.printed)
      printLine(['The program printed:', ...shortest.printed.split('\n').map(escapeText)].join('\n  '));
    printLine(`\nRepeat it:    --only ${shortest.run}`);
    printLine(`The lesson:   kafka-xray sim ${shortest.anomalies[0].lesson}`);
    if (!ui) printLine(`As a diagram: --only ${shortest.run} --ui`);
    const shown = new Set(shortest.anomalies.map(({ kind }) => kind));
    for (const { kind, run, message } of failed.flatMap(({ anomalies }) => anomalies)) {
      if (shown.has(kind)) continue;
      shown.add(kind);
      printLine('');
      paragraph(`Also, with --only ${run}: ${message}`);
    }
  }
  printLine('');
  for (const note of limitsOf(report)) paragraph(note);
  if (ui) printLine(`\n${ui}`);
}

export async function serveReport(
  report: CheckReport,
  command: string[],
): Promise<{ address: string; close(): void }> {
  const page: CheckPage = {
    command: command.map(shellQuote).join(' '),
    holds: holds(report),
    verdict: verdictOf(report),
    limits: limitsOf(report).join(' '),
    steps: report.steps,
    shortest: shortestFirst(report)[0]?.run,
    runs: report.runs.map((run) => ({
      ...run,
      title: titleOf(run),
      story: storyOf(run),
      repeat: `--only ${run.run}`,
      anomalies: run.anomalies.map(({ records, ...anomaly }) => anomaly),
    })),
  };
  const { address, close } = await (await import('../live/channel.js')).serveLivePage({
    state: () => page,
    bytes: () => undefined,
    perform: () => Promise.reject(new Error('The check is over.')),
  });
  return { address: address.replace('#/live', '#/check'), close };
}

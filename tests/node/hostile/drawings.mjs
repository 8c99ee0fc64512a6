// Runs to export as diagrams and HTML files.
import { exportHtml, exportMermaid, exportSvg, runScenario } from 'kafka-xray/sim';
import { many } from './bytes.mjs';
import { LIMIT, SLOW } from './endings.mjs';

const waits = (count) => ({ formatVersion: 1, steps: Array(count).fill({ do: 'wait', ms: 1 }) });

const sends = (count, { clients = 1, ...send } = {}) => ({
  formatVersion: 1,
  topics: [{ name: 't' }],
  actors: many(clients, (index) => ({ name: `p${index}`, type: 'producer' })),
  steps: many(count, (index) => ({ actor: `p${index % clients}`, do: 'send', topic: 't', ...send })),
});

const captioned = (count, text) => ({
  ...sends(count),
  story: many(count, (index) => ({ on: { api: 'Produce', nth: index + 1 }, text })),
});

function draw(scenario) {
  const run = runScenario(scenario);
  return [exportSvg(run), exportMermaid(run)];
}

const page = (scenario, switches = 0) =>
  exportHtml({
    ...scenario,
    params: { n: { label: 'n', type: 'integer', default: 0 } },
    switches: many(switches, (index) => ({ label: `${index}`, set: { n: index + 1 }, explanation: '' })),
  });

export const drawings = {
  'too many rows': [LIMIT, () => draw(waits(10_001)), SLOW],
  'thousands of rows between the most clients': ['OK', () => draw(sends(2400, { clients: 64 })), SLOW],
  'rows of long values': ['OK', () => draw(sends(200, { value: '<'.repeat(20_000) })), SLOW],
  'the most captions, all long': ['OK', () => draw(captioned(200, '< '.repeat(10_000))), SLOW],
  'the most events in a file': ['OK', () => page(waits(24_990)), SLOW],
  'too many events, over all endings': [LIMIT, () => page(waits(2000), 32), SLOW],
  'the most switches': ['OK', () => page(sends(1), 32)],
  'too many switches': [LIMIT, () => page(sends(1), 33)],
  'endings with many records': [LIMIT, () => page(sends(1, { count: 500_000 }), 32), SLOW],
  'one ending with long values': [
    LIMIT,
    () => page(sends(1, { count: 1000, value: '\x01'.repeat(32_000) })),
    SLOW,
  ],
  'captions that grow when they are escaped': [
    LIMIT,
    () => page(captioned(25, '<'.repeat(32_000)), 32),
    SLOW,
  ],
};

// The Rust codec against other crates, with criterion. Prints the medians as ratios at the end.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { probe, root, run } from '../../pkg-scripts/process.mjs';
import { heading, microseconds, ratio, table } from './support/report.mjs';

const PEERS = ['kafka-protocol', 'kafka-wire-codec', 'krabka-protocol'];
/** Criterion times one side after another, so a busy second would otherwise count against one alone. */
const PASSES = 4;
const target = join(root, 'target/native-bench');
const results = join(target, 'criterion');
const isResult = (folder) => folder !== 'report';

/** Each case's lowest median in microseconds, by side. */
const cases = new Map();
// krabka-protocol asks for a newer compiler than it needs.
const manifest = ['--manifest-path', 'tests/bench/native/Cargo.toml', '--ignore-rust-version'];
for (let pass = 0; pass < PASSES; pass++) {
  rmSync(results, { recursive: true, force: true });
  run('cargo', ['bench', ...manifest, '--', '--quiet'], { ...process.env, CARGO_TARGET_DIR: target });
  for (const group of readdirSync(results).filter(isResult).sort()) {
    const medians = cases.get(group) ?? new Map();
    cases.set(group, medians);
    for (const side of readdirSync(join(results, group)).filter(isResult)) {
      const { median } = JSON.parse(readFileSync(join(results, group, side, 'new/estimates.json'), 'utf8'));
      medians.set(
        side,
        Math.min(median.point_estimate / 1000, medians.get(side) ?? Number.POSITIVE_INFINITY),
      );
    }
  }
}

heading('Native Rust', probe('rustc', ['--version']));
const row = table('Case', 'kafka-xray', ...PEERS.map((peer) => `vs ${peer}`));
for (const [group, medians] of cases) {
  const ours = medians.get('kafka-xray');
  row(group, microseconds(ours), ...PEERS.map((peer) => ratio(medians.get(peer), ours)));
  for (const [side, time] of medians) {
    if (side !== 'kafka-xray' && !PEERS.includes(side)) row(`  ${side}`, microseconds(time));
  }
}

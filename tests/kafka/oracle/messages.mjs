// Messages written by Kafka's own classes. See RandomMessages.java for what a sample holds.
import { runJava } from '../harness/index.mjs';

/** Formats of tiered storage, share group state and the quorum-state file, which the codec leaves out. */
const OUT_OF_SCOPE = /^(Remote|ShareSnapshot|ShareUpdate|QuorumStateData)/;

/** In 3.9.1 only, because it was an unstable draft or has since been renamed. */
const NOT_REMOVED = /^(Share|ListClientMetricsResources)/;

/** JSON lines for each version in Kafka 4.4, then for each that only 3.9.1 still has. */
export async function randomMessageLines(seed, count) {
  const current = lines(await runJava('RandomMessages', [seed, count]));
  const known = new Set(current.map(({ name, version }) => `${name} ${version}`));
  const input = [...known].join('\n');
  const removed = lines(await runJava('RandomMessages', [seed, count], { kafka: '3.9', input })).filter(
    ({ name }) => !NOT_REMOVED.test(name),
  );
  return [...current, ...removed].filter(({ name }) => !OUT_OF_SCOPE.test(name)).map(({ text }) => text);
}

function lines({ stdout }) {
  return stdout
    .trimEnd()
    .split('\n')
    .map((text) => {
      const [, name, version] = /"name":"(\w+)","version":(\d+)/.exec(text);
      return { name, version, text };
    });
}

import { readOptions } from '../../admin/config/index.js';
import { AdminError } from '../../admin/errors.js';
import { parseServers } from '../../admin/network/address.js';
import { startRelay } from '../../broker/proxy/start.js';
import type { ProxyOptions } from '../../broker/proxy/types.js';
import { Narrator } from '../live/narrator.js';
import { announce, readFaults, SERVING_FLAGS, stopSignal } from '../live/serving.js';
import { defineCommand, type FlagValues, integerFlag, UsageError } from '../support/command.js';
import { notice } from '../support/output.js';
import { FILTER_FLAGS, filterFromFlags, matcherFor } from './capture/flags.js';
import { frameLines } from './capture/frames.js';

const FLAGS = {
  'bootstrap-server': { value: 'HOST:PORT', help: 'A broker, or several joined by commas (required)' },
  'command-config': { value: 'FILE', help: 'Java client properties; only those for trusting TLS are used' },
  port: { value: 'N', help: 'The port that clients bootstrap from (default: a free one)' },
  ...SERVING_FLAGS,
  json: { help: 'Print the address, then each frame with its body, as lines of JSON' },
  api: { ...FILTER_FLAGS.api, help: 'Print only these APIs; repeat the flag or use commas' },
  'client-id': { ...FILTER_FLAGS['client-id'], help: "Print only this client's frames" },
  'transactional-id': { ...FILTER_FLAGS['transactional-id'], help: 'Print only frames that concern this id' },
  errors: { help: 'Print only responses with an error code, and frames that cannot be decoded' },
} as const;

export const command = defineCommand({
  usage: ['proxy --bootstrap-server HOST:PORT [--command-config FILE] [--port N] [FLAGS]'],
  description: `Stands between your clients and a real cluster, on loopback, and prints each frame until Ctrl+C.
Point a client at the address that it prints, without TLS. The proxy speaks TLS to the brokers, and
passes the client's own SASL login through. It lends no password or certificate.`,
  flags: FLAGS,
  serves: true,
  async run(flags, positionals) {
    if (positionals.length > 0) throw new UsageError(`unexpected argument "${positionals[0]}"`);
    const { json = false, ui } = flags;
    const filter = filterFromFlags(flags);
    const matches = await matcherFor(filter);
    const lineOf = json ? (await import('./capture/json.js')).frameJson : frameLines();
    const options = await optionsOf(flags);
    const armFaults = await readFaults(flags.faults);
    const pageModules =
      ui && (await Promise.all([import('../live/proxy-stage.js'), import('../live/channel.js')]));
    const stopped = stopSignal();

    const relay = await startRelay(options);
    const isFiltered = Object.keys(filter).length > 0;
    relay.observer.detail = json ? 'Bytes' : ui ? 'All' : isFiltered ? 'Facts' : 'Lines';
    let page: { address: string; close(): void } | undefined;
    let narrator: Narrator | undefined;
    try {
      const stage = pageModules && new pageModules[0].ProxyStage(relay);
      armFaults(stage || relay);
      if (stage) page = await pageModules[1].serveLivePage(stage);
      await announce(relay.bootstrap, page?.address, json);
      narrator = new Narrator(relay.observer, { json, matches, lineOf });
      if (!json) {
        const watch = page ? ' Open the other address to watch them.' : '';
        notice(`Clients connect to ${relay.bootstrap}, without TLS.${watch} Press Ctrl+C to stop.`);
      }
      await stopped;
    } finally {
      page?.close();
      await relay.close().finally(() => narrator?.finish());
    }
    return 0;
  },
});

async function optionsOf(flags: FlagValues<typeof FLAGS>): Promise<ProxyOptions> {
  const { 'bootstrap-server': bootstrapServers, 'command-config': path, record } = flags;
  if (bootstrapServers === undefined) throw new UsageError('--bootstrap-server is required');
  try {
    parseServers(bootstrapServers);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  if (record === '') throw new UsageError(`--record needs a value: ${FLAGS.record.value}`);
  const port = integerFlag('port', flags.port ?? '0', 0, 65535);
  try {
    const { tls } = path === undefined ? { tls: undefined } : await readOptions(path, { withSasl: false });
    return { bootstrapServers, tls, port, record, onNotice: notice };
  } catch (error) {
    throw error instanceof AdminError ? new Error(`${error.code}: ${error.message}`) : error;
  }
}

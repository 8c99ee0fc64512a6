import { invalidConfig } from '../errors.js';

export interface Address {
  host: string;
  port: number;
  /** How messages name it. */
  label: string;
}

export interface Broker extends Address {
  id: number;
}

const ENTRY = /^(?:[\w-]+:\/\/)?(?:\[([\w:.%]+)\]|([\w.-]+)):(\d{1,5})$/;

export function hostAndPort({ host, port }: { host: string; port: number }): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function toBroker({ nodeId, host, port }: { nodeId: number; host: string; port: number }): Broker {
  return { id: nodeId, host, port, label: `broker ${nodeId} (${hostAndPort({ host, port })})` };
}

/** Reads `host:port` entries. As in Java, a listener name may come first and is ignored. */
export function parseServers(servers: string | readonly string[]): Address[] {
  const entries = [servers ?? []].flat().flatMap((text) => String(text).split(/[\s,]+/));
  const addresses = entries.filter(Boolean).map(parseServer);
  if (addresses.length === 0) throw invalidConfig('no bootstrap server is given, and there is no default');
  return addresses;
}

function parseServer(entry: string): Address {
  const [, ipv6, name, digits] = ENTRY.exec(entry) ?? [];
  const address = { host: ipv6 ?? name, port: Number(digits) };
  if (address.port >= 1 && address.port <= 65535) return { ...address, label: hostAndPort(address) };
  const shown = entry.replace(/.*@/, '…@');
  throw invalidConfig(`the bootstrap server "${shown}" is not HOST:PORT, such as broker1:9092 or [::1]:9092`);
}

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Below the range that the system lends to outgoing connections. */
const [FIRST_PORT, LAST_PORT] = [12_000, 32_000];

let nextPort = FIRST_PORT;

/** A loopback port that is free, and that no other test process will be given while this one lives. */
export async function freePort() {
  while (nextPort <= LAST_PORT) {
    const port = nextPort++;
    if ((await claim(port)) && (await canListen(port))) return port;
  }
  throw new Error(`No port from ${FIRST_PORT} to ${LAST_PORT} is free`);
}

/** A broker listens only seconds later. Holding the UDP port of that number warns the others off. */
async function claim(port) {
  const socket = createSocket('udp4').unref();
  const isOurs = await isListening(socket.bind(port, LOOPBACK));
  if (!isOurs) socket.close();
  return isOurs;
}

async function canListen(port) {
  const server = createServer();
  const isFree = await isListening(server.listen(port, LOOPBACK));
  if (isFree) await once(server.close(), 'close');
  return isFree;
}

function isListening(socket) {
  return once(socket, 'listening').then(
    () => true,
    () => false,
  );
}

import type { Socket } from 'node:net';

/** The largest frame fits, with its size. */
const MAX_UNSENT_BYTES = 256 * 2 ** 20 + 4;

/** Bounds what a set of sockets has yet to send. Each holds little more than one frame, but they may be many. */
export class Backlog {
  /** The longest congested first. */
  readonly #congested = new Map<number, Socket>();
  readonly #onShed: (connection: number) => void;

  /** `onShed` is called before a connection is closed for having waited longest. */
  constructor(onShed: (connection: number) => void) {
    this.#onShed = onShed;
  }

  /** Returns false if the connection must now wait for the socket's `drain`. */
  write(connection: number, socket: Socket | undefined, frame: Uint8Array): boolean {
    // Before Node 21, `write` gives false for any large frame, even one that the system took at once.
    if (!socket?.writable || socket.write(frame) || socket.writableLength === 0) return true;
    this.#congested.set(connection, socket);
    this.#shed();
    return false;
  }

  /** Its socket has drained or closed. Returns whether it was waiting for that. */
  release(connection: number): boolean {
    return this.#congested.delete(connection);
  }

  #shed(): void {
    let unsent = 0;
    for (const socket of this.#congested.values()) unsent += socket.writableLength;
    for (const [connection, socket] of this.#congested) {
      if (unsent <= MAX_UNSENT_BYTES) return;
      unsent -= socket.writableLength;
      this.#congested.delete(connection);
      this.#onShed(connection);
      socket.destroy();
    }
  }
}

// Runs the Rust host on real time, between the listeners and whoever watches the traffic.
// Not the global, which a test's fake timers replace.
import { performance } from 'node:perf_hooks';
import type { Change } from '../generated/broker.js';
import { compileFile } from '../node/compile.js';
import { rethrow } from '../runtime/errors.js';
import type { Host } from '../wasm/sim.js';
import { instantiate } from '../wasm/sim-instance.js';
import { Alarm } from './alarm.js';
import { ArmedFaults } from './armed.js';
import type { Fault, InjectedFault } from './fault.js';
import { Recording } from './files.js';
import { joinAddress, type Listeners } from './listeners.js';
import { Notices } from './notices.js';
import type { Outputs } from './outputs.js';
import { hostToAdvertise, type Settings } from './settings.js';
import { type Link, type Passage, Traffic } from './traffic.js';

let compiled: WebAssembly.Module | undefined;

/** The simulator's module, with a memory of its own. */
export function newInstance(): ReturnType<typeof instantiate> {
  compiled ??= compileFile(new URL('../wasm/sim_bg.wasm', import.meta.url));
  return instantiate(compiled);
}

/** Follows a cluster as it runs. It is called from within the host, and so must not use it. */
export interface Watcher {
  passage(link: Link): void;
  change(time: number, broker: number, change: Change): void;
  notice(text: string): void;
}

export class Cluster {
  watcher: Watcher | undefined;
  readonly bootstrap: string;
  readonly traffic = new Traffic();
  readonly #listeners: Listeners;
  readonly #notices: Notices;
  readonly #recording: Recording | undefined;
  readonly #links = new Map<number, Link>();
  readonly #faults = new ArmedFaults(
    (json) => this.use((host) => host.inject(json)),
    (id) => this.#host?.remove_fault(id),
  );
  readonly #alarm = new Alarm(
    () => this.#now(),
    () => this.use(() => {}),
  );
  readonly #startedAt = performance.now();
  readonly #clockOrigin = Math.round(performance.timeOrigin + this.#startedAt);
  #host: Host | undefined;
  #jumped = 0;

  constructor(listeners: Listeners, settings: Settings) {
    this.#listeners = listeners;
    this.#notices = new Notices(settings.onNotice);
    const bound = listeners.addresses;
    const host = settings.advertisedHost ?? hostToAdvertise(settings.host, bound[0].address);
    this.bootstrap = bound.map(({ port }) => joinAddress(host, port)).join(',');
    const addresses = bound.map(({ port }) => [host, port]);
    try {
      this.#host = new (newInstance().Host)({ ...settings, addresses, clockOrigin: this.#clockOrigin });
    } catch (error) {
      rethrow(error);
    }
    this.#recording = settings.record === undefined ? undefined : new Recording(settings.record);
    listeners.serve({
      connect: (broker, clientHost) => this.use((host) => host.connect(broker, clientHost)),
      receive: (connection, bytes) => this.use((host) => host.receive(connection, bytes)),
      drained: (connection) => this.use((host) => host.drained(connection)),
      disconnect: (connection) => this.use((host) => host.disconnect(connection)),
      notice: (connection, text) => this.#notice(connection, text),
    });
  }

  /** Milliseconds since 1970, on the clock that jumps. */
  get time(): number {
    return this.#clockOrigin + this.#now();
  }

  /** Brings the host up to date, calls it, and acts on all that follows. */
  use<T>(call: (host: Host) => T): T {
    const host = this.#host;
    if (!host) throw new Error('the broker is closed');
    const now = this.#now();
    try {
      host.run(now, this.#outputs, this.watcher !== undefined);
      return call(host);
    } catch (error) {
      rethrow(error);
    } finally {
      this.#alarm.ringBy(host.run(now, this.#outputs, this.watcher !== undefined));
    }
  }

  advance(ms: number): void {
    this.#jumped += ms;
    this.#alarm.ring();
  }

  /** `onStrike` is called from within the host, and so must not use it. */
  inject(fault: Fault, onStrike?: () => void): InjectedFault {
    return this.#faults.inject(fault, onStrike);
  }

  /** Throws, once all is closed, if the recording is not whole. */
  async close(): Promise<void> {
    if (!this.#host) return;
    // Nothing else refers to its instance, so the whole of that is collected.
    this.#host = undefined;
    this.watcher = undefined;
    this.#alarm.clear();
    const closed = this.#listeners.close();
    for (const link of this.#links.values()) this.#pass({ link, time: this.time, byClient: false });
    this.#links.clear();
    this.traffic.close();
    await closed;
    await this.#recording?.close();
  }

  #now(): number {
    return Math.floor(performance.now() - this.#startedAt) + this.#jumped;
  }

  readonly #outputs: Outputs = {
    frame: (time, connection, broker, peer, byClient, view) => {
      const bytes = Buffer.allocUnsafe(view.length);
      bytes.set(view);
      const link = this.#links.get(connection) ?? this.#link(connection, broker, peer);
      this.#pass({ link, time: this.#clockOrigin + time, byClient, bytes });
      return byClient || this.#listeners.write(connection, bytes);
    },
    close: (time, connection, byClient) => {
      const link = this.#links.get(connection);
      if (link) this.#pass({ link, time: this.#clockOrigin + time, byClient });
      this.#links.delete(connection);
      this.#listeners.end(connection);
    },
    pause: (connection, isPaused) => this.#listeners.pause(connection, isPaused),
    strike: (fault) => this.#faults.struck(fault),
    change: (time, broker, change) => this.watcher?.change(this.#clockOrigin + time, broker, change),
    notice: (connection, text) => this.#notice(connection, text),
  };

  #link(id: number, broker: number, peer: number | undefined): Link {
    const addressOf = (number = broker): string => {
      const { address, port } = this.#listeners.addresses[number - 1];
      return joinAddress(address, port);
    };
    const { client, server } = this.#listeners.endsOf(id) ?? {
      client: addressOf(peer),
      server: addressOf(broker),
    };
    const link = { id, client, server, broker, peer };
    this.#links.set(id, link);
    return link;
  }

  #pass(passage: Passage): void {
    this.traffic.add(passage);
    this.watcher?.passage(passage.link);
    const failure = this.#recording?.add(passage);
    if (failure) this.#notice(undefined, `the recording has stopped: ${failure.message}`);
  }

  #notice(connection: number | undefined, text: string): void {
    this.watcher?.notice(text);
    const client = connection === undefined ? undefined : (this.#listeners.endsOf(connection)?.client ?? '');
    this.#notices.give(text, client);
  }
}

import { useEffect, useState } from 'react';
import type { CallProgress, Handlers, Reply, Request } from './serve';

interface CallOptions {
  onProgress?: (progress: CallProgress) => void;
  transfer?: Transferable[];
}

interface Pending extends CallOptions {
  resolve: (result: never) => void;
  reject: (error: Error) => void;
}

/** Typed calls into a worker that runs `serve(handlers)`. The worker starts on the first call. */
export class WorkerClient<Served extends Handlers<Served>> {
  readonly #start: () => Worker;
  readonly #pending = new Map<number, Pending>();
  #worker: Worker | undefined;
  #nextId = 0;

  constructor(start: () => Worker) {
    this.#start = start;
  }

  call<Name extends keyof Served & string>(
    name: Name,
    argument: Parameters<Served[Name]>[0],
    options: CallOptions = {},
  ): Promise<Awaited<ReturnType<Served[Name]>>> {
    return new Promise((resolve, reject) => {
      const request: Request = { id: this.#nextId++, name, argument };
      this.#worker ??= this.#connect();
      this.#worker.postMessage(request, options.transfer ?? []);
      this.#pending.set(request.id, { ...options, resolve, reject });
    });
  }

  /** Ends the worker, the only way to stop WebAssembly mid-call. Whatever it held is lost. */
  cancel() {
    this.#stop(new DOMException('Cancelled', 'AbortError'));
  }

  #connect(): Worker {
    const worker = this.#start();
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#receive(data);
    worker.onerror = ({ message }) =>
      this.#stop(new Error(message || 'The background worker did not load. Reload the page.'));
    return worker;
  }

  #receive(reply: Reply) {
    const pending = this.#pending.get(reply.id);
    if (reply.kind === 'progress') return pending?.onProgress?.(reply.progress);
    this.#pending.delete(reply.id);
    if (reply.kind === 'result') pending?.resolve(reply.result as never);
    else pending?.reject(Object.assign(new Error(), reply.failure));
  }

  #stop(reason: Error) {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }
}

/** A worker that ends with its component. */
export function useWorker<Served extends Handlers<Served>>(start: () => Worker) {
  const [client] = useState(() => new WorkerClient<Served>(start));
  useEffect(() => () => client.cancel(), [client]);
  return client;
}

export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError';
}

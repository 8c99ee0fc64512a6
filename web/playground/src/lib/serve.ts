/** The worker's side of a call; lib/worker.ts is the page's side. */

export interface CallProgress {
  done: number;
  total?: number;
  detail?: string;
}

export interface Call {
  /** Cheap to call often: the page hears of it at most twenty times a second. */
  progress(progress: CallProgress): void;
  /** Moves a buffer of the result to the page instead of copying it. */
  transfer(buffer: Transferable): void;
}

export type Handlers<Self> = { [Name in keyof Self]: (argument: never, call: Call) => unknown };

export interface Request {
  id: number;
  name: string;
  argument: unknown;
}

export type Reply =
  | { id: number; kind: 'progress'; progress: CallProgress }
  | { id: number; kind: 'result'; result: unknown }
  | { id: number; kind: 'failure'; failure: { message: string } };

const PROGRESS_INTERVAL_MS = 50;

export function serve<Served extends Handlers<Served>>(handlers: Served) {
  self.onmessage = async ({ data: { id, name, argument } }: MessageEvent<Request>) => {
    const transfer: Transferable[] = [];
    let quietUntil = 0;
    const call: Call = {
      transfer: (buffer) => transfer.push(buffer),
      progress(progress) {
        if (performance.now() < quietUntil) return;
        quietUntil = performance.now() + PROGRESS_INTERVAL_MS;
        reply({ id, kind: 'progress', progress });
      },
    };
    try {
      const result = await handlers[name as keyof Served](argument as never, call);
      reply({ id, kind: 'result', result }, transfer);
    } catch (error) {
      reply({ id, kind: 'failure', failure: describe(error) });
    }
  };
}

function reply(message: Reply, transfer: Transferable[] = []) {
  self.postMessage(message, { transfer });
}

/** Cloning an error would drop the fields that a CodecError adds. */
function describe(error: unknown) {
  if (!(error instanceof Error)) return { message: String(error) };
  const { code, offset, path } = error as { code?: unknown; offset?: unknown; path?: unknown };
  return { name: error.name, message: error.message, code, offset, path };
}

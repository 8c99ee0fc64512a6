import { useWorker, type WorkerClient } from '../../lib/worker';
import type { Handlers } from './inspect.worker';

export type InspectWorker = WorkerClient<Handlers>;

export function useInspectWorker(): InspectWorker {
  return useWorker<Handlers>(
    () => new Worker(new URL('./inspect.worker.ts', import.meta.url), { type: 'module' }),
  );
}

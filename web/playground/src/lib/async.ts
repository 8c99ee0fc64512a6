import { type DependencyList, useEffect, useMemo, useState } from 'react';

interface Async<Value> {
  /** While loading, the value before. */
  value?: Value;
  error?: unknown;
  loading: boolean;
}

type Task<Value> = () => Promise<Value> | Value;

/**
 * Runs `task` whenever `inputs` change, and ignores the results of earlier runs. Those still run on,
 * so a task that changes what a worker holds must call it before its first `await`.
 */
export function useAsync<Value>(task: Task<Value> | null, inputs: DependencyList): Async<Value> {
  // biome-ignore lint/correctness/useExhaustiveDependencies: the caller lists what the task reads
  const current = useMemo(() => task && { task }, inputs);
  const [settled, setSettled] = useState<{ of: unknown; value?: Value; error?: unknown }>();

  useEffect(() => {
    if (!current) return setSettled(undefined);
    let wanted = true;
    (async () => current.task())().then(
      (value) => wanted && setSettled({ of: current, value }),
      (error) => wanted && setSettled({ of: current, error }),
    );
    return () => {
      wanted = false;
    };
  }, [current]);

  if (!current) return { loading: false };
  const loading = settled?.of !== current;
  return { value: settled?.value, error: loading ? undefined : settled?.error, loading };
}

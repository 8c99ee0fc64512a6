import { useMemo } from 'react';
import { navigate, useRoute } from './route';

let waiting: { view: string; ticket: string; value: unknown } | undefined;

/** Opens another view on a value that is too large, or too private, for the address. */
export function handOff(view: string, value: unknown) {
  waiting = { view, ticket: Math.random().toString(36).slice(2, 8), value };
  navigate(view, { from: waiting.ticket });
}

/** What the current address was handed, if anything. A reload forgets it. */
export function useHandoff(view: string): unknown {
  const ticket = useRoute().query.get('from');
  return useMemo(
    () => (waiting?.view === view && waiting.ticket === ticket ? waiting.value : undefined),
    [view, ticket],
  );
}

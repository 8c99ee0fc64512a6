import { useMemo } from 'react';
import { navigate, useRoute } from './route';

/** Back and Forward return to earlier ones, but each can hold many megabytes. */
const MAX_KEPT = 10;

let kept: { view: string; ticket: string; value: unknown }[] = [];

/** Opens a view on a value that is too large, or too private, for the address. */
export function handOff(view: string, value: unknown) {
  const ticket = Math.random().toString(36).slice(2, 8);
  kept = [...kept, { view, ticket, value }].slice(-MAX_KEPT);
  navigate(view, { from: ticket });
}

/** What the current address was handed, if anything. A reload forgets it. */
export function useHandoff(view: string): unknown {
  const ticket = useRoute().query.get('from');
  return useMemo(() => kept.find((it) => it.view === view && it.ticket === ticket)?.value, [view, ticket]);
}

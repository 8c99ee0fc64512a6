import { useMemo, useSyncExternalStore } from 'react';

/** `#/lab/lost-ack?s=x` has the view "lab", the rest ["lost-ack"] and the query "s=x". */
interface Route {
  view: string;
  rest: string[];
  query: URLSearchParams;
}

type Query = Record<string, string | number | undefined>;

function parse(hash: string): Route {
  const [path = '', ...query] = hash.replace(/^#/, '').split('?');
  const [view = '', ...rest] = path.split('/').filter(Boolean).map(decodeSegment);
  return { view, rest, query: new URLSearchParams(query.join('?')) };
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function subscribe(notify: () => void) {
  window.addEventListener('hashchange', notify);
  return () => window.removeEventListener('hashchange', notify);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

export function href(path: string, query: Query = {}): string {
  const params = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== undefined) params.set(key, String(value));
  }
  return params.size > 0 ? `#/${path}?${params}` : `#/${path}`;
}

export function navigate(path: string, query?: Query, options: { replace?: boolean } = {}) {
  if (options.replace) location.replace(href(path, query));
  else location.assign(href(path, query));
}

import { init } from 'kafka-xray';
import { type ComponentType, lazy } from 'react';

const modules = import.meta.glob<{ default: ComponentType }>('../views/*/index.tsx');

function view(name: string, title: string) {
  const Component = lazy(async () => {
    const load = modules[`../views/${name}/index.tsx`];
    if (!load) throw new Error(`This build has no ${title} view.`);
    const [module] = await Promise.all([load(), init()]);
    return module;
  });
  return { name, title, Component };
}

/** The first one opens when the address names none. */
export const VIEWS = [
  view('inspect', 'Inspect'),
  view('build', 'Build'),
  view('log', 'Log'),
  view('capture', 'Capture'),
  view('lab', 'Lab'),
] as const;

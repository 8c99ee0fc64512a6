import { Suspense, useEffect, useRef } from 'react';
import { href, useRoute } from '../lib/route';
import { LinkButton, Progress, View } from '../ui';
import { OutcomePatterns } from '../ui/Outcome';
import { ErrorBoundary } from './ErrorBoundary';
import logo from './logo.svg';
import { ThemeToggle } from './ThemeToggle';
import { VIEWS } from './views';
import './shell.css';

export function App() {
  const route = useRoute();
  const active = route.view === '' ? VIEWS[0] : VIEWS.find(({ name }) => name === route.view);
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = `${active?.title ?? 'No such page'} · kafka-xray`;
    window.scrollTo(0, 0);
  }, [active]);
  useEffect(ignoreStrayDrops, []);

  return (
    <>
      <header className="shell-header">
        {/* A link to "#main" would replace the route, which lives in the fragment. */}
        <button type="button" className="button shell-skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <a className="shell-brand" href={href(VIEWS[0].name)}>
          <img src={logo} alt="" width={24} height={24} />
          <span>kafka-xray</span>
        </a>
        <nav className="shell-nav" aria-label="Views">
          {VIEWS.map((view) => (
            <a key={view.name} href={href(view.name)} aria-current={view === active && 'page'}>
              {view.title}
            </a>
          ))}
        </nav>
        <p className="shell-promise">Runs in your browser. Nothing is uploaded.</p>
        <ThemeToggle />
      </header>
      <main ref={main} tabIndex={-1} className="shell-main">
        <ErrorBoundary resetOn={route}>
          <Suspense key={active?.name} fallback={<Loading />}>
            {active ? <active.Component /> : <NoSuchPage name={route.view} />}
          </Suspense>
        </ErrorBoundary>
      </main>
      <OutcomePatterns />
    </>
  );
}

function Loading() {
  return (
    <div className="shell-loading">
      <Progress label="Loading" />
    </div>
  );
}

function NoSuchPage({ name }: { name: string }) {
  return (
    <View title="No such page" lead={`There is no view named "${name}". Try one of these.`}>
      <div className="row">
        {VIEWS.map((view) => (
          <LinkButton key={view.name} href={href(view.name)}>
            {view.title}
          </LinkButton>
        ))}
      </div>
    </View>
  );
}

/** A file that misses its drop zone would otherwise replace the page, and the work on it. */
function ignoreStrayDrops() {
  const ignore = (event: DragEvent) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  };
  window.addEventListener('dragover', ignore);
  window.addEventListener('drop', ignore);
  return () => {
    window.removeEventListener('dragover', ignore);
    window.removeEventListener('drop', ignore);
  };
}

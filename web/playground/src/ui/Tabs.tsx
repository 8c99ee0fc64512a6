import { type KeyboardEvent, type ReactNode, useEffect, useId } from 'react';

interface Props<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  tabs: readonly { value: Value; label: ReactNode }[];
  /** The content of the active tab. */
  children?: ReactNode;
}

export function Tabs<Value extends string>(props: Props<Value>) {
  const { label, value, onChange, tabs, children } = props;
  const id = useId();
  const active = tabs.findIndex((tab) => tab.value === value);

  // Unlike scrollIntoView, this moves only the row of tabs and never the page.
  useEffect(() => {
    const tab = document.getElementById(`${id}-${active}`);
    const row = tab?.parentElement;
    if (tab && row) row.scrollLeft = tab.offsetLeft + (tab.offsetWidth - row.clientWidth) / 2;
  }, [id, active]);

  function move(event: KeyboardEvent) {
    const targets: Record<string, number> = {
      ArrowLeft: (active + tabs.length - 1) % tabs.length,
      ArrowRight: (active + 1) % tabs.length,
      Home: 0,
      End: tabs.length - 1,
    };
    const index = targets[event.key] ?? -1;
    const tab = tabs[index];
    if (!tab) return;
    event.preventDefault();
    onChange(tab.value);
    document.getElementById(`${id}-${index}`)?.focus();
  }

  return (
    <div className="tabs">
      <div className="tabs-list" role="tablist" aria-label={label} onKeyDown={move}>
        {tabs.map((tab, index) => (
          <button
            key={tab.value}
            id={`${id}-${index}`}
            type="button"
            role="tab"
            aria-selected={index === active}
            aria-controls={id}
            tabIndex={index === active ? 0 : -1}
            onClick={() => onChange(tab.value)}
          >
            {tab.label}
          </button>
        ))}
      </div>
      <div id={id} className="tabs-panel" role="tabpanel" aria-labelledby={`${id}-${active}`}>
        {children}
      </div>
    </div>
  );
}

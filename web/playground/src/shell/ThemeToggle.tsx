import { useState } from 'react';
import { useMediaQuery } from '../lib/measure';
import { IconButton } from '../ui';

type Theme = 'light' | 'dark';

const STORAGE_KEY = 'kafka-xray-theme';

function storedTheme(): Theme | undefined {
  try {
    const theme = localStorage.getItem(STORAGE_KEY);
    return theme === 'light' || theme === 'dark' ? theme : undefined;
  } catch {
    return undefined;
  }
}

function storeTheme(theme: Theme | undefined) {
  try {
    if (theme) localStorage.setItem(STORAGE_KEY, theme);
    else localStorage.removeItem(STORAGE_KEY);
  } catch {
    // Storage can be blocked; the choice then lasts until the page closes.
  }
}

function applyTheme(theme: Theme | undefined) {
  document.documentElement.dataset.theme = theme ?? 'system';
}

export function restoreTheme() {
  applyTheme(storedTheme());
}

export function ThemeToggle() {
  const system = useMediaQuery('(prefers-color-scheme: dark)') ? 'dark' : 'light';
  const [chosen, setChosen] = useState(storedTheme);
  const other = (chosen ?? system) === 'dark' ? 'light' : 'dark';

  function toggle() {
    // Choosing what the system already asks for goes back to following the system.
    const choice = other === system ? undefined : other;
    applyTheme(choice);
    storeTheme(choice);
    setChosen(choice);
  }

  return (
    <IconButton icon={other === 'dark' ? 'moon' : 'sun'} label={`Use the ${other} theme`} onClick={toggle} />
  );
}

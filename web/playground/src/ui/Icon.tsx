const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z';
const LENS = 'M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5ZM10.5 10.5 14 14';
const TRAY = 'M2.5 10.5v3h11v-3';

/** Strokes on a 16 by 16 grid. */
const PATHS = {
  play: 'M4.5 2.75v10.5L13 8Z',
  pause: 'M5.25 3v10M10.75 3v10',
  next: 'M2.5 8h11M9 3.5 13.5 8 9 12.5',
  previous: 'M13.5 8h-11M7 3.5 2.5 8 7 12.5',
  first: 'M3.5 3v10M12.5 3.5v9L6 8Z',
  last: 'M12.5 3v10M3.5 3.5v9L10 8Z',
  copy: 'M5.5 5.5h8v8h-8ZM10.5 3V2.5h-8v8H3',
  check: 'm3 8.5 3.25 3.25L13 4.5',
  link: 'm6 10 4-4M7 4.25l1.2-1.2a3.35 3.35 0 0 1 4.75 4.75L11.75 9M9 11.75l-1.2 1.2A3.35 3.35 0 0 1 3.05 8.2L4.25 7',
  download: `${TRAY}M8 2v8M4.75 7 8 10.25 11.25 7`,
  upload: `${TRAY}M8 10.5v-8M4.75 5.5 8 2.25l3.25 3.25`,
  folder: 'M1.75 3.25H6l1.5 2h6.75v7.5H1.75Z',
  file: 'M3.5 1.75H9l3.5 3.5v9h-9ZM8.75 2v3.5h3.5',
  close: 'm4 4 8 8M12 4l-8 8',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  search: LENS,
  zoomIn: `${LENS}M5 7h4M7 5v4`,
  zoomOut: `${LENS}M5 7h4`,
  edit: 'm2.5 13.5.75-3.25L11 2.5 13.5 5l-7.75 7.75ZM9.5 4 12 6.5',
  fork: 'M4.5 2v12M4.5 11c0-4 7-1.5 7-6V2.5M9.25 4.5 11.5 2.25l2.25 2.25',
  reset: 'M2.75 8A5.25 5.25 0 1 0 4.3 4.3L2.5 6M2.5 2.5V6H6',
  info: `${RING}M8 7.5V11M8 5v.01`,
  good: `${RING}M5.25 8.25l2 2 3.5-4`,
  warning: 'M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.01',
  error: `${RING}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  clock: `${RING}M8 4.5V8l2.25 1.5`,
  left: 'M10 3.5 5.5 8l4.5 4.5',
  right: 'M6 3.5 10.5 8 6 12.5',
  down: 'M3.5 6 8 10.5 12.5 6',
  up: 'M3.5 10 8 5.5l4.5 4.5',
  trash: 'M2.5 4.25h11M6 4V2.25h4V4M4 4.5l.5 9.25h7L12 4.5',
  bytes: 'M2.5 4h3M8 4h5.5M2.5 8h6M11 8h2.5M2.5 12H4M6.5 12h4',
  diamond: 'M8 2.5 13.5 8 8 13.5 2.5 8Z',
  sun: 'M8 5.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5ZM8 1.25v1M8 13.75v1M1.25 8h1M13.75 8h1M3.2 3.2l.7.7M12.1 12.1l.7.7M3.2 12.8l.7-.7M12.1 3.9l.7-.7',
  moon: 'M13.75 9.5A6 6 0 1 1 6.5 2.25a5.25 5.25 0 0 0 7.25 7.25Z',
} as const;

export type IconName = keyof typeof PATHS;

/** Decoration only: the words beside it, or its button's label, carry the meaning. */
export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" width={size} height={size} aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

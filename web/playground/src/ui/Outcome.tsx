import type { ReactNode } from 'react';
import { Icon } from './Icon';

const OUTCOMES = {
  committed: { label: 'Committed', icon: 'check' },
  aborted: { label: 'Aborted', icon: 'close' },
  open: { label: 'Open', icon: 'clock' },
  marker: { label: 'Marker', icon: 'diamond' },
  plain: { label: 'No transaction', icon: 'minus' },
} as const;

export type OutcomeKind = keyof typeof OUTCOMES;

const KINDS = Object.keys(OUTCOMES) as OutcomeKind[];

export function Outcome({ kind, children }: { kind: OutcomeKind; children?: ReactNode }) {
  return (
    <span className={`badge outcome-badge outcome-${kind}`}>
      <Icon name={OUTCOMES[kind].icon} size={12} />
      {children ?? OUTCOMES[kind].label}
    </span>
  );
}

export function OutcomeLegend({ kinds = KINDS }: { kinds?: readonly OutcomeKind[] }) {
  return (
    <ul className="outcome-legend" aria-label="Legend">
      {KINDS.filter((kind) => kinds.includes(kind)).map((kind) => (
        <li key={kind}>
          <span className={`outcome-fill outcome-${kind}`} />
          {OUTCOMES[kind].label}
        </li>
      ))}
    </ul>
  );
}

/** The SVG counterpart of the `outcome-fill` class. */
export function outcomeFill(kind: OutcomeKind): string {
  if (kind === 'aborted' || kind === 'open') return `url(#outcome-${kind})`;
  return kind === 'marker' ? 'var(--marker)' : `var(--${kind}-soft)`;
}

/** The textures that `outcomeFill` names. The shell renders them once. */
export function OutcomePatterns() {
  const tile = { width: 5, height: 5, patternUnits: 'userSpaceOnUse' };
  return (
    <svg className="visually-hidden" aria-hidden="true">
      <pattern id="outcome-aborted" {...tile} patternTransform="rotate(45)">
        <rect width={5} height={5} fill="var(--aborted-soft)" />
        <rect width={1.5} height={5} fill="var(--aborted)" opacity={0.4} />
      </pattern>
      <pattern id="outcome-open" {...tile}>
        <rect width={5} height={5} fill="var(--open-soft)" />
        <circle cx={2.5} cy={2.5} r={1} fill="var(--open)" opacity={0.45} />
      </pattern>
    </svg>
  );
}

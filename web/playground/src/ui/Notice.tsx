import type { ReactNode } from 'react';
import { messageOf } from '../lib/errors';
import { spellOverrides } from '../lib/format';
import { Icon } from './Icon';

export type Tone = 'info' | 'good' | 'warning' | 'danger';

export const TONE_ICONS = {
  info: 'info',
  good: 'good',
  warning: 'warning',
  danger: 'error',
} as const;

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = 'info', title, actions, children }: NoticeProps) {
  return (
    <div className={`notice tone-${tone}`} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon name={TONE_ICONS[tone]} />
      <div className="notice-text">
        {title && <p className="notice-title">{title}</p>}
        {children}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function ErrorNotice({ error, ...rest }: NoticeProps & { error: unknown }) {
  return (
    <Notice tone="danger" {...rest}>
      <p className="notice-lines">{spellOverrides(messageOf(error))}</p>
    </Notice>
  );
}

/** Stands where content will be, and says how to get some. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge tone-${tone ?? 'plain'}`}>{children}</span>;
}

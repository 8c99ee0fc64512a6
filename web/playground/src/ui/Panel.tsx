import type { ReactNode } from 'react';
import { classes } from '../lib/classes';

interface ViewProps {
  title: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** The frame of a whole view. */
export function View({ title, lead, actions, className, children }: ViewProps) {
  return (
    <div className={classes('stack', className)}>
      <div className="view-header">
        <div className="view-heading">
          <h1>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface PanelProps {
  title?: ReactNode;
  meta?: ReactNode;
  actions?: ReactNode;
  /** Lets the content run to the edges. */
  flush?: boolean;
  className?: string;
  children?: ReactNode;
}

export function Panel({ title, meta, actions, flush, className, children }: PanelProps) {
  return (
    <section
      className={classes('panel', className)}
      aria-label={typeof title === 'string' ? title : undefined}
    >
      {(title || meta || actions) && (
        <div className="panel-header">
          {title && <h2>{title}</h2>}
          {meta && <div className="panel-meta">{meta}</div>}
          {actions && <div className="panel-actions row">{actions}</div>}
        </div>
      )}
      <div className={classes('panel-body', flush && 'panel-flush')}>{children}</div>
    </section>
  );
}

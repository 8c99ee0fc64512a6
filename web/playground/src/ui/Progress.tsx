import type { ReactNode } from 'react';
import { Button } from './Button';

interface Props {
  label: string;
  done?: number;
  total?: number;
  detail?: ReactNode;
  onCancel?: () => void;
}

export function Progress({ label, done = 0, total, detail, onCancel }: Props) {
  const percent = total ? Math.min(100, Math.floor((100 * done) / total)) : undefined;
  return (
    <div className="progress">
      <div className="grow">
        <div className="row">
          <span className="grow truncate">{label}</span>
          <span className="muted">{detail ?? (percent !== undefined && `${percent}%`)}</span>
        </div>
        <div className="progress-track" role="progressbar" aria-label={label} aria-valuenow={percent}>
          {percent === undefined ? (
            <div className="progress-bar progress-unknown" />
          ) : (
            <div className="progress-bar" style={{ width: `${percent}%` }} />
          )}
        </div>
      </div>
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
    </div>
  );
}

import type { Status } from 'kafka-xray/log';
import { Badge, Outcome, outcomeFill } from '../../ui';

export const STATUS_LABELS: Record<Status, string> = {
  committed: 'Committed',
  aborted: 'Aborted',
  open: 'Open',
  plain: 'No transaction',
  unknown: 'Outcome unknown',
  marker: 'Marker',
};

export const STATUSES = Object.keys(STATUS_LABELS) as Status[];

export function markerName(outcome: Status | null | undefined): string {
  if (outcome === 'committed') return 'COMMIT';
  if (outcome === 'aborted') return 'ABORT';
  return outcome ? 'COMMIT or ABORT' : 'Control record';
}

export function StatusBadge({
  status,
  marker,
  uncertain,
}: {
  status: Status;
  marker?: Status | null;
  uncertain?: boolean;
}) {
  const label = `${status === 'marker' ? markerName(marker) : STATUS_LABELS[status]}${uncertain ? ' (uncertain)' : ''}`;
  return status === 'unknown' ? <Badge>{label}</Badge> : <Outcome kind={status}>{label}</Outcome>;
}

/** The attributes that paint an SVG shape for a status. */
export function paint(status: Status) {
  if (status === 'unknown') return { className: 'log-shape log-unknown', fill: 'transparent' };
  return { className: `log-shape outcome-${status}`, fill: outcomeFill(status) };
}

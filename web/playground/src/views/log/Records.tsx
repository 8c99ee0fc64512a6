import { toJson } from 'kafka-xray';
import type { Bound, Bounds, HiddenRange, LogRecord, Reason, RecordFilter, View } from 'kafka-xray/log';
import { useState } from 'react';
import { useSchemas } from '../../components/values/schemas';
import { useAsync } from '../../lib/async';
import { bounded, decodedRecordText, formatCount, formatTime, plural } from '../../lib/format';
import type { CallProgress } from '../../lib/serve';
import { isAbort } from '../../lib/worker';
import { Button, Empty, ErrorNotice, Notice, Progress } from '../../ui';
import { boundedCount, type Session, useKeptIn } from './session';
import { StatusBadge } from './status';

interface Props {
  session: Session;
  filter: RecordFilter;
  onOpen: (offset: bigint) => void;
}

/** The worker sends a line of text in place of the key and the value. */
type Previewed = LogRecord & { preview: string };

const PAGE = 100;
const PREVIEW_CHARS = 600;

const REASONS: Record<Reason, string> = {
  marker: 'Skipped: a marker',
  aborted: 'Skipped: aborted',
  behindLso: 'Waits behind the LSO',
  unreplicated: 'Waits for replication',
  deleted: 'Deleted: before the log start',
  absent: 'Absent: compacted away, or not copied',
  damaged: 'In damaged bytes',
  unknown: 'Delivered only if it committed',
};

const firstOffset = (row: LogRecord | HiddenRange) => ('reason' in row ? row.firstOffset : row.offset);

export function Records({ session, filter, onOpen }: Props) {
  const { worker, partition, summary } = session;
  // Where each page after the first starts, as far as the one on show.
  const [paging, setPaging] = useKeptIn(session, 'pages', { of: '', starts: [] as bigint[] });
  const of = toJson(filter);
  const starts = paging.of === of ? paging.starts : [];
  const fromOffset = starts.at(-1) ?? filter.fromOffset;
  const [progress, setProgress] = useState<CallProgress>();
  const schemas = useSchemas();
  const found = useAsync(() => {
    setProgress(undefined);
    return worker.call(
      'rows',
      { partition, schemas, filter: { ...filter, fromOffset, limit: PAGE + 1 } },
      { onProgress: setProgress },
    );
  }, [session, filter, fromOffset, schemas]);
  const rows = found.value?.slice(0, PAGE);
  const next = found.value?.[PAGE];

  if (isAbort(found.error))
    return <Notice title="The search was cancelled">Change a filter to search again.</Notice>;
  if (found.error) return <ErrorNotice title="The records could not be read" error={found.error} />;
  return (
    <>
      {found.loading && Boolean(progress?.done) && (
        <Progress label="Searching" {...progress} onCancel={() => worker.call('stopSearch', null)} />
      )}
      {!rows?.length && found.loading && <div aria-busy />}
      {rows?.length === 0 && !found.loading && <Empty title="No record passes these filters" />}
      {rows && rows.length > 0 && (
        <div className="table-scroll log-records" key={starts.length} aria-busy={found.loading}>
          <table className="table" aria-label="Records">
            <thead>
              <tr>
                <th scope="col">Offset</th>
                <th scope="col" className="log-wide">
                  Status
                </th>
                <th scope="col" className="log-wide">
                  Producer
                </th>
                <Heading
                  level="read_uncommitted"
                  view={summary.readUncommitted}
                  bounds={summary.bounds}
                  gets={summary.bounds.readUncommitted}
                />
                <Heading
                  level="read_committed"
                  view={summary.readCommitted}
                  bounds={summary.bounds}
                  gets={summary.bounds.readCommitted}
                />
              </tr>
            </thead>
            <tbody>
              {rows.map((row) =>
                'reason' in row ? (
                  <GapRow key={row.firstOffset} gap={row} />
                ) : (
                  <RecordRow key={row.offset} record={row} onOpen={onOpen} />
                ),
              )}
            </tbody>
          </table>
        </div>
      )}
      {(next || starts.length > 0) && (
        <div className="row">
          <Button
            icon="left"
            disabled={starts.length === 0}
            onClick={() => setPaging({ of, starts: starts.slice(0, -1) })}
          >
            Previous
          </Button>
          <Button
            icon="right"
            disabled={!next}
            onClick={() =>
              next && !found.loading && setPaging({ of, starts: [...starts, firstOffset(next)] })
            }
          >
            Next
          </Button>
          <span className="muted small">Page {formatCount(starts.length + 1)}</span>
        </div>
      )}
    </>
  );
}

function Heading({ level, view, bounds, gets }: { level: string; view: View; bounds: Bounds; gets: Bound }) {
  const missed = [
    view.waiting > 0 && `${boundedCount(view.waiting, bounds.waiting)} waiting`,
    view.aborted > 0 && `${boundedCount(view.aborted, bounds.aborted)} aborted`,
    view.unknown > 0 && `${formatCount(view.unknown)} unknown`,
    view.markers > 0 && plural(view.markers, 'marker'),
    view.absent > 0 && `${formatCount(view.absent)} absent`,
  ].filter(Boolean);
  return (
    <th scope="col" className="log-level">
      <strong>
        {level} gets {bounded(gets, plural(view.delivered, 'record'))}
      </strong>
      {missed.length > 0 && <div className="log-wide">Left out: {missed.join(', ')}</div>}
    </th>
  );
}

function GapRow({ gap: { firstOffset, lastOffset, reason } }: { gap: HiddenRange }) {
  return (
    <tr>
      <td className="mono muted">
        {firstOffset === lastOffset ? String(firstOffset) : `${firstOffset}–${lastOffset}`}
      </td>
      <td className="log-wide" />
      <td className="log-wide" />
      <td colSpan={2} className="log-hidden">
        {REASONS[reason]}
      </td>
    </tr>
  );
}

function RecordRow({ record, onOpen }: { record: Previewed; onOpen: Props['onOpen'] }) {
  const { offset, timestamp, producerId, hidden } = record;
  const text = contents(record);
  const cell = (reason: Reason | null) =>
    reason ? (
      <td className={`log-hidden log-${reason}`}>{REASONS[reason]}</td>
    ) : (
      <td className="log-delivered mono" title={timestamp < 0n ? text : `${formatTime(timestamp)}\n${text}`}>
        {text}
      </td>
    );
  return (
    <tr>
      <td>
        <Button
          size="small"
          variant="quiet"
          className="mono"
          aria-label={`Open the batch of offset ${offset}`}
          onClick={() => onOpen(offset)}
        >
          {String(offset)}
        </Button>
      </td>
      <td className="log-wide">
        <StatusBadge status={record.status} marker={record.marker} uncertain={record.uncertain} />
      </td>
      <td className="log-wide mono">{producerId >= 0n && String(producerId)}</td>
      {cell(hidden.read_uncommitted)}
      {cell(hidden.read_committed)}
    </tr>
  );
}

function contents({ decoded, preview }: Previewed): string {
  return decoded ? decodedRecordText(decoded).slice(0, PREVIEW_CHARS) : preview;
}

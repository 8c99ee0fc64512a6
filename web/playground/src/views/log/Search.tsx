import type { Summary } from 'kafka-xray/log';
import { useEffect, useMemo, useState } from 'react';
import { SchemaList } from '../../components/values/SchemaList';
import { useSchemas } from '../../components/values/schemas';
import { useAsync } from '../../lib/async';
import { formatTime } from '../../lib/format';
import type { Delivery } from '../../lib/payload';
import type { CallProgress } from '../../lib/serve';
import { useKept } from '../../lib/work';
import { isAbort } from '../../lib/worker';
import {
  Badge,
  Button,
  type Column,
  ErrorNotice,
  Notice,
  Progress,
  Select,
  Table,
  TextField,
  type Tone,
} from '../../ui';
import { BatchPanel } from './BatchPanel';
import { List } from './List';
import { errorsOf, NO_SEARCH, type SearchFields, toOptions } from './search-fields';
import type { Found } from './search-topic';
import { partitionName, type Session } from './session';
import { StatusBadge } from './status';
import './search.css';

type Match = Found['matches'][number];

interface Props {
  worker: Session['worker'];
  summaries: Summary[];
  /** The partition on show, whose topic is the one to search unless another is chosen. */
  shown: Summary;
}

type Place = Pick<Match, 'partition' | 'offset'>;

const DELIVERIES: Record<Delivery, [label: string, tone?: Tone]> = {
  never: ['Never', 'danger'],
  blocked: ['Blocked', 'warning'],
  ahead: ['Not yet', 'info'],
  passed: ['Passed'],
  unknown: ['Unknown'],
};

const topicOf = (summary: Summary): string => summary.topic ?? partitionName(summary);

/** Dropping more files, as the results may advise, starts a new piece of work. The search carries over. */
let latest = { isOpen: false, typed: NO_SEARCH, asked: undefined as SearchFields | undefined };

/** Searches all the partitions of one topic. */
export function Search({ worker, summaries, shown }: Props) {
  const topics = useMemo(
    () => [...new Set(summaries.filter((it) => !it.internalTopic).map(topicOf))].sort(),
    [summaries],
  );
  const [isOpen, setOpen] = useKept('searching', latest.isOpen);
  const [typed, setTyped] = useKept('search', latest.typed);
  const [asked, setAsked] = useKept('searched', latest.asked);
  useEffect(() => {
    latest = { isOpen, typed, asked };
  });
  const [progress, setProgress] = useState<CallProgress>();
  const [opened, setOpened] = useState<Place>();
  const schemas = useSchemas();
  const found = useAsync(
    asked && isOpen && topics.includes(asked.topic)
      ? () => {
          const { topic, group } = asked;
          const partitions = summaries.flatMap((it, index) => (topicOf(it) === topic ? index : []));
          const request = { topic, partitions, group, schemas, options: toOptions(asked) };
          setProgress(undefined);
          return worker.call('search', request, { onProgress: setProgress });
        }
      : null,
    [worker, summaries, asked, isOpen, schemas],
  );
  const topic = [typed.topic, topicOf(shown), ...topics].find((it) => topics.includes(it));
  if (topic === undefined) return null;

  const errors = errorsOf(typed);
  const field = (name: keyof SearchFields, label: string, placeholder?: string) => (
    <TextField
      {...{ label, placeholder }}
      value={typed[name]}
      error={errors[name]}
      onChange={(value) => setTyped({ ...typed, [name]: value })}
    />
  );
  return (
    <details
      className="panel log-search"
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <strong>Find a record</strong>{' '}
        <span className="muted">by field, key or text, in JSON, Avro or Protobuf</span>
      </summary>
      {isOpen && (
        <div className="stack">
          <form
            className="stack"
            aria-label="Find a record"
            onSubmit={(event) => {
              event.preventDefault();
              if (Object.values(errors).some(Boolean)) return;
              setOpened(undefined);
              setAsked({ ...typed, topic });
            }}
          >
            <div className="log-filters">
              <Select
                label="Topic"
                value={topic}
                options={topics}
                onChange={(it) => setTyped({ ...typed, topic: it })}
              />
              {field('where', 'Fields', 'id=123 AND customer.country=DE')}
              {field('key', 'Key')}
              {field('text', 'Contains')}
              {field('group', 'Consumer group')}
            </div>
            <div className="log-filters">
              {field('fromOffset', 'First offset')}
              {field('toOffset', 'Last offset')}
              {field('fromTime', 'Earliest time (UTC)', '2026-03-01 14:30')}
              {field('toTime', 'Latest time (UTC)')}
              <Button type="submit" variant="primary" className="log-filter-actions">
                Find
              </Button>
            </div>
          </form>
          <SchemaList />
          {found.loading && (
            <Progress label="Searching" {...progress} onCancel={() => worker.call('stopFinding', null)} />
          )}
          {isAbort(found.error) && <Notice title="The search was cancelled" />}
          {found.error !== undefined && !isAbort(found.error) && (
            <ErrorNotice title="The search failed" error={found.error} />
          )}
          {found.value && !found.loading && <Results found={found.value} onOpen={setOpened} />}
          {opened && <MatchBytes {...{ worker, summaries, opened }} onClose={() => setOpened(undefined)} />}
        </div>
      )}
    </details>
  );
}

function Results({ found, onOpen }: { found: Found; onOpen: (place: Place) => void }) {
  const { matches, headline, caveats, hasUnread } = found;
  const columns: Column<Match>[] = [
    {
      header: 'Record',
      cell: ({ name, partition, offset }) => (
        <Button size="small" variant="quiet" className="mono" onClick={() => onOpen({ partition, offset })}>
          {`${name} offset ${offset}`}
        </Button>
      ),
    },
    { header: 'Status', cell: ({ status, uncertain }) => <StatusBadge {...{ status, uncertain }} /> },
    {
      header: 'Key and value',
      cell: ({ contents, isByHeader, timestamp }) => (
        <div className="log-search-contents">
          <div className="mono">{contents}</div>
          {timestamp >= 0n && <div className="muted small">{formatTime(timestamp)}</div>}
          {isByHeader && <Badge tone="warning">The text is in a header only</Badge>}
        </div>
      ),
    },
  ];
  if (matches[0]?.delivery) columns.push({ header: 'For the group', cell: DeliveryCell });
  return (
    <section className="stack" aria-label="Search results">
      <Notice tone={hasUnread ? 'warning' : 'info'} title={headline}>
        {caveats.length > 0 && <List items={caveats} render={(it) => it} />}
      </Notice>
      {matches.length > 0 && (
        <Table
          label="Matches"
          columns={columns}
          rows={matches}
          rowKey={(it) => `${it.partition} ${it.offset}`}
        />
      )}
    </section>
  );
}

function MatchBytes({
  worker,
  summaries,
  opened,
  onClose,
}: Omit<Props, 'shown'> & { opened: Place; onClose: () => void }) {
  const { value, error } = useAsync(async () => {
    const { partition } = opened;
    const summary = summaries[partition];
    const batch = await worker.call('batchAt', opened);
    if (!batch || !summary) return undefined;
    const session = { worker, partition, summary, name: partitionName(summary), isExample: false };
    return { ...batch, session };
  }, [worker, summaries, opened]);
  if (error !== undefined) return <ErrorNotice title="The batch could not be read" error={error} />;
  return value && <BatchPanel {...value} takesFocus onClose={onClose} />;
}

function DeliveryCell({ delivery }: Match) {
  if (!delivery) return null;
  const [label, tone] = DELIVERIES[delivery.kind];
  return (
    <div className="log-search-delivery">
      <Badge tone={tone}>{label}</Badge> <span className="small">{delivery.text}</span>
    </div>
  );
}

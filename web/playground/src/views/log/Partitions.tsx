import type { BatchInfo, Damage, Note, Summary } from 'kafka-xray/log';
import { useMemo, useState } from 'react';
import { useAsync } from '../../lib/async';
import { ErrorNotice, Panel, Select, Tabs } from '../../ui';
import { BatchPanel } from './BatchPanel';
import { Coordinator } from './Coordinator';
import { Evidence } from './Evidence';
import { Filters, NO_FILTERS, toFilter } from './Filters';
import { Records } from './Records';
import { Strip } from './Strip';
import { partitionName, type Session } from './session';
import { Transactions } from './Transactions';
import { Explanation, Verdict } from './Verdict';

interface Props {
  worker: Session['worker'];
  summaries: Summary[];
  ignored: Note[];
  onHighWatermark: (offset: bigint | undefined) => void;
}

const isBlocked = (summary: Summary) => summary.lastStableOffset < summary.highWatermark;

export function Partitions({ worker, summaries, ignored, onHighWatermark }: Props) {
  const [partition, setPartition] = useState(Math.max(0, summaries.findIndex(isBlocked)));
  const summary = summaries[partition];
  const session = useMemo(() => summary && { worker, partition, summary }, [worker, partition, summary]);
  const subjects = summaries.filter((it) => it.internalTopic !== 'transactionState');
  const options = summaries.map((it, value) => ({
    value,
    label: `${partitionName(it)}${isBlocked(it) ? ' (blocked)' : ''}`,
  }));
  return (
    <>
      {summaries.length > 1 && (
        <Select
          className="log-partition"
          label="Partition"
          value={partition}
          options={options}
          onChange={setPartition}
        />
      )}
      {session && (
        <Partition
          key={partition}
          session={session}
          ignored={ignored}
          onHighWatermark={subjects.length === 1 && subjects[0] === summary ? onHighWatermark : undefined}
        />
      )}
    </>
  );
}

interface PartitionProps {
  session: Session;
  ignored: Note[];
  onHighWatermark?: Props['onHighWatermark'];
}

function Partition({ session, ignored, onHighWatermark }: PartitionProps) {
  const { worker, partition, summary } = session;
  const isCoordinator = summary.internalTopic === 'transactionState';
  const [tab, setTab] = useState(isCoordinator ? 'coordinator' : 'records');
  const [fields, setFields] = useState(NO_FILTERS);
  const filter = useMemo(() => toFilter(fields), [fields]);
  const [wanted, setWanted] = useState<{ place: BatchInfo | Damage } | { offset: bigint }>();
  const lookup = useAsync(
    wanted
      ? async () => ('place' in wanted ? wanted.place : worker.call('batchAt', { partition, ...wanted }))
      : null,
    [session, wanted],
  );
  const opened = lookup.value;
  const open = (place: BatchInfo | Damage) => setWanted({ place });
  const openAt = (offset: bigint) => setWanted({ offset });
  const tabs = [
    ...(isCoordinator ? [{ value: 'coordinator', label: 'Coordinator' }] : []),
    { value: 'records', label: 'Records' },
    { value: 'transactions', label: 'Transactions' },
  ];
  const isEmpty = summary.segments.every(({ batches }) => batches === 0);
  return (
    <>
      <Verdict summary={summary} />
      {!isEmpty && (
        <Strip
          session={session}
          opened={opened && 'baseOffset' in opened ? opened : undefined}
          onOpen={open}
        />
      )}
      {lookup.error !== undefined && <ErrorNotice title="The batch could not be read" error={lookup.error} />}
      {opened && <BatchPanel session={session} place={opened} onClose={() => setWanted(undefined)} />}
      <Explanation verdict={summary.verdict} />
      {!isEmpty && (
        <Panel title={isCoordinator ? 'What the coordinator wrote' : 'What consumers get'}>
          <Tabs label="Contents" value={tab} onChange={setTab} tabs={tabs}>
            {tab === 'coordinator' ? (
              <Coordinator session={session} onOpen={openAt} />
            ) : (
              <div className="stack">
                <Filters
                  fields={fields}
                  onChange={setFields}
                  summary={summary}
                  withText={tab === 'records'}
                />
                {tab === 'records' && <Records session={session} filter={filter} onOpen={openAt} />}
                {tab === 'transactions' && <Transactions session={session} filter={filter} />}
              </div>
            )}
          </Tabs>
        </Panel>
      )}
      <Evidence summary={summary} ignored={ignored} onOpen={open} onHighWatermark={onHighWatermark} />
    </>
  );
}

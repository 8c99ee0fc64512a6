import { type StateMachine, transactionStateMachine } from 'kafka-xray';
import type { FrameFilter } from 'kafka-xray/capture';
import { useMemo, useRef, useState } from 'react';
import { StateDiagram } from '../../diagrams';
import { useAsync } from '../../lib/async';
import { formatCount, plural } from '../../lib/format';
import type { CallProgress } from '../../lib/serve';
import type { WorkerClient } from '../../lib/worker';
import { Button, Empty, ErrorNotice, IconButton, Panel, Progress } from '../../ui';
import type { Handlers } from './capture.worker';
import { Filters } from './Filters';
import { Findings } from './Findings';
import { FrameDetails } from './FrameDetails';
import { FrameDiagram } from './FrameDiagram';
import { FrameList } from './FrameList';
import { type Opened, PAGE_FRAMES, type Page, type Query } from './model';
import { StoryList } from './StoryList';
import { isTransactional, storiesOf } from './stories';
import { Timeline } from './Timeline';

interface Props {
  opened: Opened;
  memberMachine: StateMachine;
  worker: WorkerClient<Handlers>;
}

export function Explorer({ opened, memberMachine, worker }: Props) {
  const { report } = opened;
  const stories = useMemo(() => storiesOf(report), [report]);
  const coordinatorMachine = useMemo(() => transactionStateMachine(), []);
  const [query, setQuery] = useState<Query>({ filter: { story: stories[0]?.id }, place: { page: 0 } });
  const explorer = useRef<HTMLDivElement>(null);
  const [chosen, setChosen] = useState<number>();
  /** Counts the times that the filters were reset, which empties their fields. */
  const [resets, setResets] = useState(0);
  const [progress, setProgress] = useState<CallProgress>();
  const wanted = stories.find(({ id }) => id === query.filter.story);
  const {
    value: page,
    error,
    loading,
  } = useAsync(async () => {
    setProgress(undefined);
    return { ...(await worker.call('page', query, { onProgress: setProgress })), story: wanted };
  }, [query]);

  // Until the next page comes, the rows on show belong to the story before.
  const story = page ? page.story : wanted;
  const rows = page?.rows ?? [];
  const row =
    rows.find(({ number }) => number === chosen) ?? rows.find(({ entered }) => entered.length > 0) ?? rows[0];
  const machine = story?.member
    ? memberMachine
    : story?.producer && isTransactional(story.producer) && coordinatorMachine;

  function show(storyId: number | undefined, frame?: number) {
    setChosen(frame);
    const isOnPage = !loading && storyId === story?.id && rows.some(({ number }) => number === frame);
    if (isOnPage) return;
    setQuery({ filter: { story: storyId }, place: frame === undefined ? { page: 0 } : { frame } });
    setResets(resets + 1);
  }

  function showFinding(storyId: number, frame: number) {
    show(storyId, frame);
    explorer.current?.scrollIntoView({ block: 'start' });
  }

  function refilter(filter: FrameFilter) {
    const { transactionalId } = filter;
    const named = stories.find(({ producer }) => producer && producer.transactionalId === transactionalId);
    const next = transactionalId === query.filter.transactionalId ? wanted : (named ?? wanted);
    setQuery({ filter: { ...filter, story: next?.id }, place: { page: 0 } });
  }

  const searchAll = () => setQuery({ filter: { ...query.filter, story: undefined }, place: { page: 0 } });

  const Frames = story ? FrameDiagram : FrameList;

  return (
    <>
      <Findings findings={report.findings} stories={stories} onShow={showFinding} />
      <div className="capture-explorer" ref={explorer}>
        <div className="stack">
          <StoryList stories={stories} selected={wanted} onSelect={(next) => show(next?.id)} />
          {machine && (
            <Panel
              title={story?.member ? 'Member state' : 'Coordinator state'}
              meta={row && `at frame ${row.number}`}
            >
              <div aria-busy={loading}>
                <StateDiagram
                  label={machine.name}
                  machine={machine}
                  current={row?.state}
                  previous={row?.previousState}
                  inferred
                />
              </div>
            </Panel>
          )}
        </div>
        <div className="stack">
          {wanted?.producer && wanted.producer.transactions.length > 0 && (
            <Timeline
              key={wanted.id}
              transactions={wanted.producer.transactions}
              captureStart={report.startTime ?? 0}
              captureEnd={report.endTime ?? 0}
              frame={story === wanted ? row?.number : undefined}
              onSelect={({ lastFrame }) => show(wanted.id, lastFrame)}
            />
          )}
          <Panel
            flush
            title="Frames"
            meta={page && `${plural(page.total, 'frame')}${story ? ` of ${story.name}` : ''}`}
            actions={
              page && <Pager page={page} onTurn={(index) => setQuery({ ...query, place: { page: index } })} />
            }
          >
            <Filters key={resets} opened={opened} onChange={refilter} />
            {loading && progress && <Progress label="Reading the file again" {...progress} />}
            {error !== undefined && <ErrorNotice error={error} />}
            <div aria-busy={loading}>
              {row && <Frames rows={rows} selected={row.number} onSelect={setChosen} />}
              {page?.total === 0 && (
                <Empty title="No frame matches">
                  {story && <Button onClick={searchAll}>Look in all frames</Button>}
                </Empty>
              )}
            </div>
          </Panel>
        </div>
      </div>
      {row && <FrameDetails row={row} worker={worker} onShow={(frame) => show(story?.id, frame)} />}
    </>
  );
}

function Pager({ page: { index, total }, onTurn }: { page: Page; onTurn: (index: number) => void }) {
  const count = Math.ceil(total / PAGE_FRAMES);
  if (count <= 1) return null;
  return (
    <>
      <IconButton
        icon="left"
        label="Earlier frames"
        disabled={index === 0}
        onClick={() => onTurn(index - 1)}
      />
      <span className="small">
        Page {formatCount(index + 1)} of {formatCount(count)}
      </span>
      <IconButton
        icon="right"
        label="Later frames"
        disabled={index === count - 1}
        onClick={() => onTurn(index + 1)}
      />
    </>
  );
}

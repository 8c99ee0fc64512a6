import type { Run, Scenario } from 'kafka-xray/sim';
import { useRef, useState } from 'react';
import { useAsync } from '../../lib/async';
import { useHandoff } from '../../lib/handoff';
import { href } from '../../lib/route';
import { isAbort } from '../../lib/worker';
import { ErrorNotice, LinkButton, Progress, View } from '../../ui';
import { Bench } from './Bench';
import type { Simulator, Trial } from './lab.worker';
import { readLink, recall, SCENARIO_PATH } from './sources';

interface Props {
  simulator: Simulator;
  name: string;
  link: string | null;
}

interface Take {
  trial: Trial;
  /** The event on show: -1 before the first, and the number of events after the last. */
  at: number;
}

/** Finds the scenario that the address stands for, and runs it. */
export function Experiment({ simulator, name, link }: Props) {
  const file = useHandoff(SCENARIO_PATH);
  const first = useAsync(async (): Promise<Take> => {
    const opened = typeof file === 'string' ? { text: file, at: -1 } : undefined;
    const source = recall() ?? (link === null ? opened : await readLink(link));
    if (source) return { trial: await simulator.call('runScenario', source.text), at: source.at };
    if (`lab/${name}` === SCENARIO_PATH)
      throw new Error('This address holds no scenario. Open the file again.');
    return { trial: await simulator.call('runLesson', name), at: -1 };
  }, [simulator, name, link, file]);

  if (first.value) return <Takes simulator={simulator} name={name} first={first.value} />;
  if (first.loading) return <Progress label="Running the simulator" onCancel={() => simulator.cancel()} />;
  return (
    <View title="Lab" actions={<LinkButton href={href('lab')}>All lessons</LinkButton>}>
      <ErrorNotice title="This did not run" error={first.error} />
    </View>
  );
}

/** Runs a changed scenario, and shows the event that `place` picks. Resolves to whether it ran. */
export type Change = (scenario: Scenario, place: (run: Run) => number) => Promise<boolean>;

const MAX_UNDO = 50;

/** Holds the run on show, and the ones before it for Undo. */
function Takes({ simulator, name, first }: Omit<Props, 'link'> & { first: Take }) {
  const [take, setTake] = useState(first);
  const [earlier, setEarlier] = useState<Take[]>([]);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const latestChange = useRef(0);

  const change: Change = async (scenario, place) => {
    const mine = ++latestChange.current;
    setBusy(true);
    setError(undefined);
    try {
      const trial = await simulator.call('runScenario', scenario);
      if (mine !== latestChange.current) return false;
      setEarlier([...earlier.slice(1 - MAX_UNDO), take]);
      setTake({ trial, at: place(trial.run) });
      return true;
    } catch (failure) {
      if (mine === latestChange.current && !isAbort(failure)) setError(failure);
      return false;
    } finally {
      if (mine === latestChange.current) setBusy(false);
    }
  };

  const before = earlier.at(-1);
  function undo() {
    if (busy) {
      // The last change is the one that is still running.
      latestChange.current++;
      return setBusy(false);
    }
    if (before) setTake(before);
    setEarlier(earlier.slice(0, -1));
    setError(undefined);
  }

  return (
    <Bench
      simulator={simulator}
      path={`lab/${name}`}
      trial={take.trial}
      at={Math.max(-1, Math.min(take.at, take.trial.run.events.length))}
      busy={busy}
      error={error}
      onSeek={(at) => setTake(({ trial }) => ({ trial, at }))}
      onChange={change}
      onUndo={before && undo}
    />
  );
}

import { type Run, type Step, type WorldState, withMove } from 'kafka-xray/sim';
import { useState } from 'react';
import { formatDuration } from '../../lib/format';
import { Button, Panel, Segmented, Select, TextField } from '../../ui';
import type { Change } from './Experiment';
import { nameOf } from './Logs';
import { Prose } from './Prose';

type Actor = Run['actors'][number];

interface Props {
  run: Run;
  world: WorldState;
  event: number;
  busy: boolean;
  onChange: Change;
}

interface MoveProps {
  actor: Actor;
  world: WorldState;
  onMove: (step: Step) => void;
}

const WAITS = [1000, 10_000, 60_000];

/** Lets the user make each actor's next move, at the moment on show. */
export function Driver({ run, world, event, busy, onChange }: Props) {
  const [chosen, setChosen] = useState<string>();
  const actor =
    run.actors.find(({ name }) => name === chosen) ??
    run.actors.find(({ type }) => type === 'producer') ??
    run.actors[0];

  function onMove(step: Step) {
    if (!busy) onChange(withMove(run, step, event), (next) => next.events.length);
  }

  if (!actor) return null;
  const moves = { actor, world, onMove };
  return (
    <Panel className="lab-driver">
      {run.events.length === 0 && (
        <div className="lab-guide-text">
          {run.scenario.intro?.map((text) => (
            <p key={text}>
              <Prose text={text} />
            </p>
          ))}
        </div>
      )}
      <h2 className="lab-eyebrow">Who</h2>
      <div className="row">
        <Segmented
          label="Who moves"
          value={actor.name}
          onChange={setChosen}
          options={run.actors.map(({ name }) => name)}
        />
      </div>
      <h2 className="lab-eyebrow">Does</h2>
      <div className="row">
        {actor.type === 'producer' && <ProducerMoves {...moves} />}
        {actor.type === 'consumer' && <ConsumerMoves {...moves} />}
        {actor.type === 'admin' && <AdminMoves {...moves} />}
        {actor.type === 'broker' && (
          <span className="muted small">A broker only answers. You can stop it below.</span>
        )}
      </div>
      <h2 className="lab-eyebrow">Or</h2>
      <div className="row">
        <NodeMoves {...moves} />
        {WAITS.map((ms) => (
          <Button key={ms} icon="clock" onClick={() => onMove({ do: 'wait', ms })}>
            Wait {formatDuration(ms)}
          </Button>
        ))}
      </div>
    </Panel>
  );
}

/** The call to highlight for a newcomer. Every other call stays available, legal or not. */
const USUAL_NEXT_CALL: Record<string, string> = {
  UNINITIALIZED: 'initTransactions',
  READY: 'begin',
  IN_TRANSACTION: 'send',
  ABORTABLE_ERROR: 'abort',
};

function ProducerMoves({ actor, world, onMove }: MoveProps) {
  const [target, setTarget] = useState<string>();
  const log = world.logs.find((log) => nameOf(log) === target) ?? world.logs[0];
  const state = world.producers.find((producer) => producer.actor === actor.name)?.state ?? 'UNINITIALIZED';
  const usual = actor.transactionalId === null ? 'send' : USUAL_NEXT_CALL[state];
  const button = (label: string, step: Step) => (
    <Button className="mono" variant={step.do === usual ? 'primary' : 'default'} onClick={() => onMove(step)}>
      {label}
    </Button>
  );
  const call = (name: 'initTransactions' | 'begin' | 'commit' | 'abort') =>
    actor.transactionalId !== null && button(name, { actor: actor.name, do: name });
  return (
    <>
      {call('initTransactions')}
      {call('begin')}
      {log && button('send', { actor: actor.name, do: 'send', topic: log.topic, partition: log.partition })}
      {log && world.logs.length > 1 && (
        <Select
          label="Send to"
          hideLabel
          value={nameOf(log)}
          onChange={setTarget}
          options={world.logs.map(nameOf)}
        />
      )}
      {call('commit')}
      {call('abort')}
    </>
  );
}

function ConsumerMoves({ actor, onMove }: MoveProps) {
  return (
    <>
      <Button variant="primary" onClick={() => onMove({ actor: actor.name, do: 'read' })}>
        Read what is there
      </Button>
      <Button onClick={() => onMove({ actor: actor.name, do: 'start' })}>Keep polling</Button>
      <Button onClick={() => onMove({ actor: actor.name, do: 'stop' })}>Stop polling</Button>
    </>
  );
}

function AdminMoves({ actor, onMove }: MoveProps) {
  const [pattern, setPattern] = useState('');
  return (
    <>
      <Button
        variant="primary"
        className="mono"
        onClick={() => onMove({ actor: actor.name, do: 'listTransactions', ...(pattern && { pattern }) })}
      >
        listTransactions
      </Button>
      <TextField
        label="Pattern"
        hideLabel
        mono
        placeholder="pattern, or none"
        value={pattern}
        onChange={setPattern}
      />
    </>
  );
}

function NodeMoves({ actor, world, onMove }: MoveProps) {
  const status = world.nodes[actor.name] ?? 'up';
  const frozen = status === 'frozen';
  const crashed = status === 'crashed';
  return (
    <>
      <Button
        disabled={crashed}
        onClick={() => onMove({ actor: actor.name, do: frozen ? 'thaw' : 'freeze' })}
      >
        {frozen ? 'Thaw' : 'Freeze'} {actor.name}
      </Button>
      <Button onClick={() => onMove({ actor: actor.name, do: crashed ? 'restart' : 'crash' })}>
        {crashed ? 'Restart' : 'Crash'} {actor.name}
      </Button>
    </>
  );
}

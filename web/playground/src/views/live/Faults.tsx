import { errorCodes } from 'kafka-xray';
import { type FormEvent, useMemo } from 'react';
import { plural } from '../../lib/format';
import { useKept } from '../../lib/work';
import { Badge, Button, Panel, Select, TextField } from '../../ui';
import type { Command, LiveState } from './channel';

const ACTIONS = ['error', 'drop', 'delay', 'disconnect'] as const;
const APIS = [
  'Produce',
  'Fetch',
  'InitProducerId',
  'AddPartitionsToTxn',
  'AddOffsetsToTxn',
  'TxnOffsetCommit',
  'EndTxn',
  'WriteTxnMarkers',
  'FindCoordinator',
  'JoinGroup',
  'SyncGroup',
  'Heartbeat',
  'ConsumerGroupHeartbeat',
  'OffsetCommit',
  'OffsetFetch',
  'ListOffsets',
  'Metadata',
];
const DIRECTIONS = [
  { value: 'request', label: 'request, before its effect' },
  { value: 'response', label: 'response, after its effect' },
] as const;

const FIRST_DRAFT = {
  action: 'error' as (typeof ACTIONS)[number],
  error: 'COORDINATOR_NOT_AVAILABLE',
  ms: '5000',
  api: 'EndTxn',
  direction: 'request' as 'request' | 'response',
  times: '1',
};

export function Faults({ state, perform }: { state: LiveState; perform: (command: Command) => void }) {
  const errors = useMemo(
    () =>
      errorCodes()
        .flatMap(({ code, name }) => (code === 0 ? [] : [name]))
        .sort(),
    [],
  );
  const [draft, setDraft] = useKept('fault', FIRST_DRAFT);
  const { action, error, ms, api, direction, times } = draft;
  const field = <Key extends keyof typeof draft>(key: Key) => ({
    value: draft[key],
    onChange: (value: (typeof draft)[Key]) => setDraft({ ...draft, [key]: value }),
  });

  function arm(event: FormEvent) {
    event.preventDefault();
    const effect =
      action === 'error' ? { action, error } : action === 'delay' ? { action, ms: Number(ms) } : { action };
    perform({ do: 'inject', fault: { ...effect, message: { api, direction }, times: Number(times) } });
  }

  return (
    <Panel title="Faults">
      <form className="live-form" onSubmit={arm}>
        <Select label="Action" options={ACTIONS} {...field('action')} />
        {action === 'error' && <Select label="Error" options={errors} {...field('error')} />}
        {action === 'delay' && (
          <TextField required type="number" min={0} label="Milliseconds" {...field('ms')} />
        )}
        <Select label="API" options={APIS} {...field('api')} />
        <Select label="On the" options={DIRECTIONS} {...field('direction')} />
        <TextField required type="number" min={1} label="Times" {...field('times')} />
        <Button type="submit" variant="primary">
          Arm
        </Button>
      </form>
      <ul className="live-faults" aria-label="Armed faults">
        {state.faults.map(({ id, description, hits, times }) => (
          <li key={id} className="row">
            <Badge tone={hits === times ? undefined : 'warning'}>{hits === times ? 'spent' : 'armed'}</Badge>
            <span>
              {description}: struck {hits} of {plural(times, 'time')}
            </span>
            <Button size="small" variant="quiet" onClick={() => perform({ do: 'remove', id })}>
              Remove
            </Button>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

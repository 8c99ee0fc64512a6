import type { Subject } from 'kafka-xray';
import { useMemo, useState } from 'react';
import { messageOf } from '../../lib/errors';
import { useRoute } from '../../lib/work';
import { Code, CopyButton, ErrorNotice, Progress, View } from '../../ui';
import { Findings } from '../capture/Findings';
import { BytesDialog, type ShownBytes } from '../lab/BytesDialog';
import { Controls } from './Controls';
import { Channel, type Command, useLiveState } from './channel';
import { Faults } from './Faults';
import { Logs } from './Logs';
import { Routes } from './Routes';
import { States } from './States';
import { Traffic } from './Traffic';
import '../capture/capture.css';
import '../lab/world.css';
import './live.css';

export default function Live() {
  const token = useRoute().query.get('token');
  if (token) return <Session key={token} token={token} />;
  return (
    <View
      title="Live"
      lead="Watch your own clients on a broker that runs on this machine, or on their way to a real cluster. Open the address that either command prints."
    >
      <Code copy>npx kafka-xray broker --ui</Code>
      <Code copy>npx kafka-xray proxy --bootstrap-server HOST:PORT --ui</Code>
    </View>
  );
}

function Session({ token }: { token: string }) {
  const channel = useMemo(() => new Channel(token), [token]);
  const { state, error } = useLiveState(channel);
  const [shown, setShown] = useState<ShownBytes>();
  const [failure, setFailure] = useState<string>();

  function attempt(action: Promise<unknown>) {
    action.then(
      () => setFailure(undefined),
      (cause) => setFailure(messageOf(cause)),
    );
  }
  const perform = (command: Command) => attempt(channel.perform(command));
  const open = (title: string, subject: Subject, query: Record<string, string>) =>
    attempt(channel.bytes(query).then((bytes) => setShown({ title, subject, bytes })));

  function openFrame(number: number) {
    const entry = state?.entries.find((it) => it.kind === 'frame' && it.frame.number === number);
    if (entry?.kind !== 'frame') return setFailure(`Frame ${number} is no longer kept.`);
    const { api, apiVersion, direction } = entry.frame;
    const isResponse = direction === 'response' && api !== null && apiVersion !== null;
    const subject: Subject = isResponse ? { kind: 'response', api, apiVersion } : { kind: 'request' };
    open(`Frame ${number}: ${api ?? 'Unknown'} ${direction}`, subject, { frame: String(number) });
  }

  return (
    <View
      title="Live"
      lead={
        state && (
          <>
            Point your clients at <code>{state.bootstrap}</code>
            {'routes' in state
              ? ', without TLS. They reach a real cluster, and so do the effects of faults.'
              : '. Nothing leaves this machine.'}
          </>
        )
      }
      actions={state && <CopyButton text={state.bootstrap} label="Copy the address" />}
    >
      {error !== undefined && <ErrorNotice error={error} />}
      {failure && <ErrorNotice error={new Error(failure)} />}
      {!state && error === undefined && <Progress label="Connecting" />}
      {state && (
        <>
          <Findings
            findings={state.findings.map(([finding]) => finding)}
            stories={state.findings.map(([{ story }, name]) => ({ id: story, name: name ?? 'A client' }))}
            onShow={(_, frame) => openFrame(frame)}
          />
          <div className="live-columns">
            <div className="stack">
              <Traffic state={state} onOpen={openFrame} />
              <Faults state={state} perform={perform} />
            </div>
            <div className="stack">
              <States state={state} />
              {'routes' in state ? (
                <Routes routes={state.routes} />
              ) : (
                <>
                  <Logs state={state} onOpen={(title, query) => open(title, { kind: 'batches' }, query)} />
                  <Controls state={state} perform={perform} />
                </>
              )}
            </div>
          </div>
        </>
      )}
      {shown && <BytesDialog shown={shown} onClose={() => setShown(undefined)} />}
    </View>
  );
}

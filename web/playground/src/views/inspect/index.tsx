import type { Paste, Reading } from 'kafka-xray';
import { useMemo, useState } from 'react';
import { type InspectWorker, useInspectWorker } from '../../components/bytes/worker';
import { useAsync } from '../../lib/async';
import { useHandoff } from '../../lib/handoff';
import { useRoute } from '../../lib/route';
import { Empty, ErrorNotice, Progress, View } from '../../ui';
import { Failure, Findings, type Found, holdsSecrets } from './Findings';
import { SourcePanel } from './SourcePanel';
import { fromRoute, loadExamples, type Source, type Stated } from './source';
import './inspect.css';

const NOTHING: Source = { text: '' };

async function find(worker: InspectWorker, paste: Paste, as: Stated, isChosen?: boolean): Promise<Found> {
  try {
    const [reading, ...rest] = await worker.call('rank', [paste, { as }]);
    // A choice between guesses must be as easy to change as it was to make.
    const others = isChosen && rest.length === 0 ? await worker.call('rank', [paste]).catch(() => []) : rest;
    const nameOf = ({ title }: Reading) => title.replace(/ v\d+$/, '');
    return { paste, as, reading, others: others.filter((other) => nameOf(other) !== nameOf(reading)) };
  } catch (error) {
    return { paste, as, others: [], error };
  }
}

export default function Inspect() {
  const { query } = useRoute();
  const handed = useHandoff('inspect');
  const asked = useMemo(() => {
    try {
      return { source: fromRoute(query, handed) };
    } catch (error) {
      return { source: NOTHING, error };
    }
  }, [query, handed]);
  const { value: examples = [], error: examplesError } = useAsync(loadExamples, []);
  const opening = examples.find(({ label }) => label.includes('Produce request'))?.source;

  // An edit lasts until the address changes.
  const [edit, setEdit] = useState<{ of: unknown; source: Source }>();
  const edited = edit?.of === asked ? edit.source : undefined;
  const source = edited ?? asked.source ?? opening ?? NOTHING;
  const setSource = (source: Source) => setEdit({ of: asked, source });

  const worker = useInspectWorker();
  const input = source.file ?? source.text;
  const isEmpty = typeof input === 'string' && input.trim() === '';
  const parsed = useMemo(
    () => (isEmpty ? undefined : once(() => worker.call('parse', input))),
    [worker, input, isEmpty],
  );
  const finding = useAsync(
    parsed
      ? async () => ({ input, ...(await find(worker, await parsed(), source.as, source.isChosen)) })
      : null,
    [parsed, source.as],
  );
  const found = finding.value;

  const [secretsShownFor, setSecretsShownFor] = useState<unknown>();
  const showSecrets = found !== undefined && secretsShownFor === found.paste;
  const isUnread = finding.loading && found?.input !== input;
  const holdsSecret = !isUnread && !showSecrets && found !== undefined && holdsSecrets(found);
  const mayHoldSecret = !source.isTyped && source.example === undefined;
  const hiddenBecause = isUnread ? 'Reading…' : holdsSecret ? 'Hidden: it holds a secret' : undefined;

  return (
    <View title="Inspect" lead="Every byte of a Kafka frame, batch or stored record, explained.">
      <SourcePanel
        source={source}
        examples={examples}
        hiddenBecause={mayHoldSecret ? hiddenBecause : undefined}
        onChange={setSource}
      />
      {!edited && asked.error !== undefined && (
        <ErrorNotice error={asked.error} title="This link cannot be opened" />
      )}
      {examplesError !== undefined && (
        <ErrorNotice error={examplesError} title="The recorded frames did not load" />
      )}
      {finding.loading && source.file && <Progress label={`Reading ${source.file.name}`} />}
      {finding.error !== undefined && <Failure error={finding.error} />}
      {isEmpty && examples.length > 0 && (
        <Empty title="Nothing to inspect yet">Paste some bytes, or open a recorded frame.</Empty>
      )}
      <div className="stack" aria-busy={finding.loading}>
        {found && (
          <Findings
            {...{ worker, found, showSecrets }}
            as={source.as}
            onState={(as) => setSource({ ...source, as, isChosen: true })}
            onShowSecrets={(show) => setSecretsShownFor(show ? found.paste : undefined)}
          />
        )}
      </div>
    </View>
  );
}

/** Choosing another reading must not parse the text again. */
function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

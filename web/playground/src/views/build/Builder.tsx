import { describeMessage } from 'kafka-xray';
import { useDeferredValue, useMemo, useState } from 'react';
import { ByteInspector, bytesHref } from '../../components/bytes';
import { ForgottenHandoff } from '../../components/ForgottenHandoff';
import { apiHelp } from '../../help';
import { Button, CopyButton, Notice, Panel, View } from '../../ui';
import { Chooser } from './Chooser';
import { Comparison } from './Comparison';
import { bodyFields, build, type Draft, headerFields, messageName, subjectOf } from './draft';
import { Export } from './Export';
import { EXAMPLES } from './examples';
import { includes } from './fields';
import { FormContext } from './form/context';
import { StructForm } from './form/StructForm';

export interface Work {
  draft: Draft;
  compareWith?: number;
  /** The bytes that the draft was opened from had a wrong CRC. */
  hadBadCrc?: boolean;
}

function linkTo(bytes: Uint8Array, { draft, compareWith }: Work): string {
  const link = bytesHref('build', bytes, subjectOf(draft));
  if (link === null) throw new Error('This is too large for a link. Download it instead.');
  return new URL(compareWith === undefined ? link : `${link}&compare=${compareWith}`, location.href).href;
}

export function Builder({ start }: { start: Work }) {
  const [work, setWork] = useState(start);
  const { draft, compareWith } = work;
  const edit = (change: Partial<Draft>) => setWork({ ...work, draft: { ...draft, ...change } });

  // Encoding yields to typing.
  const shown = useDeferredValue(work);
  const { bytes, error } = useMemo(() => build(shown.draft), [shown.draft]);

  const message = messageName(draft);
  const schema = message && describeMessage(message);
  const { version } = draft;
  const facts = { version, error, owner: message ?? 'Batch', isFlexible: false };
  const header = headerFields(draft);

  return (
    <View
      title="Build"
      lead="Fill in a message and watch its bytes. Lengths and checksums follow by themselves."
      actions={
        <CopyButton
          icon="link"
          label="Copy link"
          disabled={!bytes}
          text={() => (bytes ? linkTo(bytes, shown) : '')}
        />
      }
    >
      {work === start && <ForgottenHandoff view="build" />}
      <Chooser
        draft={draft}
        compareWith={compareWith}
        onChange={(draft, compareWith) => setWork({ draft, compareWith })}
      />
      <div className="row">
        <span className="muted small">Compare:</span>
        {EXAMPLES.map((example) => (
          <Button key={example.label} size="small" onClick={() => setWork(example)}>
            {example.label}
          </Button>
        ))}
      </div>
      <div className="build-columns">
        <div className="stack" key={`${draft.kind} ${draft.name}`}>
          {header.length > 0 && (
            <Panel title={draft.kind === 'message' ? 'Version or key type in front' : 'Header'}>
              <FormContext value={{ ...facts, owner: 'RequestHeader' }}>
                <StructForm
                  fields={header}
                  prefix=""
                  values={draft.header}
                  onChange={(header) => edit({ header })}
                />
              </FormContext>
            </Panel>
          )}
          <Panel title="Fields" meta={message}>
            <div className="stack">
              {message && <p className="muted small">{apiHelp(message)}</p>}
              <FormContext
                value={
                  schema
                    ? {
                        ...facts,
                        versions: schema.versions,
                        isFlexible: includes(schema.flexibleVersions, version),
                      }
                    : facts
                }
              >
                <StructForm
                  fields={bodyFields(draft)}
                  prefix=""
                  values={draft.body}
                  onChange={(body) => edit({ body })}
                />
              </FormContext>
            </div>
          </Panel>
        </div>
        <div className="stack build-result">
          {work.hadBadCrc && (
            <Notice tone="warning" title="The CRC was wrong, and is computed anew">
              The batch changed after it was written. Its new CRC hides that damage, and does not undo it.
            </Notice>
          )}
          {error && (
            <Notice tone="danger" title={`Cannot encode this: ${error.code}`}>
              {error.message}
            </Notice>
          )}
          {shown.compareWith !== undefined && <Comparison draft={shown.draft} other={shown.compareWith} />}
          {bytes && bytes.length > 0 && shown.compareWith === undefined && (
            <ByteInspector bytes={bytes} as={subjectOf(shown.draft)} label="Built bytes" compact />
          )}
          {bytes && <Export bytes={bytes} draft={shown.draft} />}
        </div>
      </div>
    </View>
  );
}

import type { Paste, Reading } from 'kafka-xray';
import { Explorer } from '../../components/bytes/Explorer';
import { FaultNotice, faultTitle } from '../../components/bytes/FaultNotice';
import { HexView } from '../../components/bytes/HexView';
import type { InspectWorker } from '../../components/bytes/worker';
import { ErrorNotice, Panel, Switch } from '../../ui';
import { Actions } from './Actions';
import { ReadAs } from './ReadAs';
import type { Stated } from './source';
import { Verdict } from './Verdict';

/** The bytes of a source, and what they are taken to be. */
export interface Found {
  paste: Paste;
  as: Stated;
  reading?: Reading;
  others: Reading[];
  /** Why there is no reading. */
  error?: unknown;
}

interface Props {
  worker: InspectWorker;
  found: Found;
  as: Stated;
  onState: (as: Stated) => void;
  showSecrets: boolean;
  onShowSecrets: (show: boolean) => void;
}

export function holdsSecrets({ reading, error }: Found): boolean {
  return reading ? reading.secrets.length > 0 : /SASL/.test(String(error));
}

export function Findings({ worker, found, as, onState, showSecrets, onShowSecrets }: Props) {
  const { paste, reading, others, error } = found;
  const isMasked = holdsSecrets(found) && !showSecrets;
  const secretSwitch = holdsSecrets(found) && (
    <Switch label="Show secrets" checked={showSecrets} onChange={onShowSecrets} />
  );
  const controls = <ReadAs as={as} onChange={onState} />;
  return (
    <>
      <Verdict paste={paste} reading={reading} others={others} onChoose={onState} controls={controls} />
      {reading?.fault && <FaultNotice fault={reading.fault} />}
      {reading ? (
        <Explorer
          {...{ worker, reading, showSecrets }}
          bytes={paste.bytes}
          label="the input"
          heading={(selected) => (
            <>
              <strong className="grow">Fields</strong>
              {secretSwitch}
              <Actions {...{ paste, reading, selected, isMasked }} isStated={found.as !== undefined} />
            </>
          )}
        />
      ) : (
        <>
          <Failure error={error} />
          <Panel title="Bytes" actions={secretSwitch} flush>
            <HexView
              bytes={paste.bytes}
              label="Bytes of the input"
              masked={isMasked ? [{ start: 0, end: paste.bytes.length }] : []}
            />
          </Panel>
        </>
      )}
    </>
  );
}

export function Failure({ error }: { error: unknown }) {
  return <ErrorNotice error={error} title={faultTitle((error as { code?: unknown }).code)} />;
}

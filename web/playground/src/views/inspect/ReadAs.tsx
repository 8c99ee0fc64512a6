import { apis, describeMessage, type MessageName, messageNames } from 'kafka-xray';
import { useMemo } from 'react';
import { Select } from '../../ui';
import type { Stated } from './source';

interface Props {
  as: Stated;
  onChange: (as: Stated) => void;
}

const KINDS = [
  { value: 'any', label: 'Whatever fits best' },
  { value: 'request', label: 'Request' },
  { value: 'response', label: 'Response' },
  { value: 'batches', label: 'Record batches' },
  { value: 'message', label: 'Body or stored format' },
] as const;

const ANY = '';

function versionsOf(message: string): string[] {
  if (!messageNames().includes(message as MessageName)) return [];
  const { min, max } = describeMessage(message as MessageName).versions;
  return Array.from({ length: max - min + 1 }, (_, index) => String(min + index));
}

/** Lets a person say what the bytes are. */
export function ReadAs({ as, onChange }: Props) {
  const kind = as?.kind;
  const isResponse = kind === 'response';
  const name = as?.api ?? as?.message ?? ANY;
  const version = as?.apiVersion ?? as?.version;
  const names = useMemo(
    () => (isResponse ? apis().map((api) => api.name) : messageNames()).sort(),
    [isResponse],
  );
  const versions = versionsOf(isResponse ? `${name}Response` : name);
  const any = { value: ANY, label: 'Any' };

  function state(name: string, version: string) {
    const number = version === ANY ? undefined : Number(version);
    const named = name || undefined;
    onChange(
      isResponse ? { kind, api: named, apiVersion: number } : { kind, message: named, version: number },
    );
  }

  return (
    <div className="inspect-read-as row">
      <Select
        label="Read as"
        value={kind ?? 'any'}
        options={KINDS}
        onChange={(kind) => onChange(kind === 'any' ? undefined : { kind })}
      />
      {(isResponse || kind === 'message') && (
        <>
          <Select<string>
            label={isResponse ? 'API' : 'Message'}
            value={name}
            options={[any, ...names]}
            onChange={(name) => state(name, ANY)}
          />
          <Select<string>
            label="Version"
            value={String(version ?? ANY)}
            options={[any, ...versions]}
            disabled={name === ANY}
            onChange={(version) => state(name, version)}
          />
        </>
      )}
    </div>
  );
}

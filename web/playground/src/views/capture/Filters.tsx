import type { FrameFilter } from 'kafka-xray/capture';
import { useMemo, useState } from 'react';
import { Select, TextField } from '../../ui';
import type { Opened } from './model';

const UNSET = -1;

/** Lists are chosen from by index, because a user's id can be any text, even empty. */
const BLANK = { api: UNSET, clientId: UNSET, transactionalId: UNSET, error: UNSET, from: '', to: '' };

export function Filters({ opened, onChange }: { opened: Opened; onChange: (filter: FrameFilter) => void }) {
  const [form, setForm] = useState(BLANK);
  const lists = useMemo(
    () => ({
      ...opened.choices,
      transactionalId: opened.report.producers.flatMap(({ transactionalId }) => transactionalId ?? []).sort(),
      error: ['Any error', ...opened.choices.error],
    }),
    [opened],
  );

  function change(changes: Partial<typeof BLANK>) {
    const next = { ...form, ...changes };
    setForm(next);
    onChange({
      api: lists.api[next.api],
      clientId: lists.clientId[next.clientId],
      transactionalId: lists.transactionalId[next.transactionalId],
      error: next.error === 0 || lists.error[next.error],
      fromElapsedMs: millisOf(next.from),
      toElapsedMs: millisOf(next.to),
    });
  }

  const select = (key: keyof typeof lists, label: string) => (
    <Select
      label={label}
      value={form[key]}
      options={[
        { value: UNSET, label: 'No filter' },
        ...lists[key].map((label, value) => ({ value, label })),
      ]}
      onChange={(value) => change({ [key]: value })}
    />
  );
  const time = (key: 'from' | 'to', label: string) => (
    <TextField
      label={label}
      inputMode="decimal"
      value={form[key]}
      error={form[key].trim() !== '' && millisOf(form[key]) === undefined && 'Seconds, such as 1.5'}
      onChange={(value) => change({ [key]: value })}
    />
  );
  return (
    <div className="capture-filters">
      {select('api', 'API')}
      {select('clientId', 'Client id')}
      {select('transactionalId', 'Transactional id')}
      {select('error', 'Error')}
      {time('from', 'From second')}
      {time('to', 'To second')}
    </div>
  );
}

function millisOf(seconds: string): number | undefined {
  const number = /^\s*(\d+\.?\d*|\.\d+)\s*s?\s*$/.exec(seconds)?.[1];
  return number === undefined ? undefined : Number(`${number}e3`);
}

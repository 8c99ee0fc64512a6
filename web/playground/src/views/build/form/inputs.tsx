import { errorCodes } from 'kafka-xray';
import { useState } from 'react';
import { formatBytes, toHex } from '../../../lib/format';
import { Button, Checkbox, Segmented, Select, TextField } from '../../../ui';
import { isSame } from '../fields';
import type { EditorProps } from './context';

const LONGEST_EDITABLE_BYTES = 4096;

interface InputProps extends EditorProps {
  error?: string;
}

/** Keeps what was typed, such as "007", for as long as it means the current value. */
function useTyped(
  value: unknown,
  shown: string,
  parse: (text: string) => unknown,
  onChange: (value: unknown) => void,
) {
  const [typed, setTyped] = useState<string>();
  return {
    value: typed !== undefined && isSame(parse(typed), value) ? typed : shown,
    onChange(text: string) {
      setTyped(text);
      onChange(parse(text));
    },
  };
}

function parseNumber(text: string, { type, automatic }: InputProps['field']): unknown {
  const trimmed = text.trim();
  if (trimmed === '') return automatic ? undefined : text;
  if (type === 'float64') return Number.isNaN(Number(trimmed)) && trimmed !== 'NaN' ? text : Number(trimmed);
  if (!/^(-?\d+|0x[\da-f]+)$/i.test(trimmed)) return text;
  return type === 'int64' ? BigInt(trimmed) : Number(trimmed);
}

function NumberInput({ field, path, value, onChange, error }: InputProps) {
  const typed = useTyped(value, String(value ?? ''), (text) => parseNumber(text, field), onChange);
  const name =
    field.isErrorCode && (errorCodes().find(({ code }) => code === value)?.name ?? 'Not a known error');
  const problem = error && typeof value === 'string' ? 'Type a number.' : error;
  return (
    <TextField
      label={path}
      hideLabel
      mono
      placeholder={field.automatic}
      hint={name}
      error={problem}
      {...typed}
    />
  );
}

function parseHex(text: string): unknown {
  const digits = text.replace(/\s/g, '');
  if (!/^([\da-f]{2})*$/i.test(digits)) return { unparsed: text };
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

/** The bytes as text, if a one-line input can hold them without loss. */
function printable(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  return /[\p{C}\ufffd]/u.test(text) ? undefined : text;
}

function BytesInput({ path, value, onChange, error }: InputProps) {
  const bytes = value instanceof Uint8Array ? value : undefined;
  const isShort = bytes !== undefined && bytes.length <= LONGEST_EDITABLE_BYTES;
  const text = isShort ? printable(bytes) : undefined;
  const [wantsHex, setWantsHex] = useState(text === undefined);
  const isHex = wantsHex || text === undefined;
  const parse = isHex ? parseHex : (typed: string) => new TextEncoder().encode(typed);
  const typed = useTyped(
    value,
    isHex ? toHex(isShort ? bytes : new Uint8Array(), ' ') : text,
    parse,
    onChange,
  );
  if (bytes && !isShort) {
    return (
      <div className="row grow">
        <span className="muted">{formatBytes(bytes.length)}, kept as they are</span>
        <Button size="small" aria-label={`Clear ${path}`} onClick={() => onChange(new Uint8Array())}>
          Clear
        </Button>
      </div>
    );
  }
  return (
    <>
      <TextField label={path} hideLabel mono error={bytes ? error : 'Type pairs of hex digits.'} {...typed} />
      <Segmented
        label={`Show ${path} as`}
        options={text === undefined ? ['hex'] : ['text', 'hex']}
        value={isHex ? 'hex' : 'text'}
        onChange={(form) => setWantsHex(form === 'hex')}
      />
    </>
  );
}

/** The control for one value that has no parts. */
export function ScalarInput(props: InputProps) {
  const { field, path, value, onChange, error } = props;
  if (field.choices) {
    return (
      <Select
        label={path}
        hideLabel
        options={field.choices}
        value={String(value)}
        onChange={onChange}
        error={error}
      />
    );
  }
  switch (field.type) {
    case 'bool':
      return (
        <div className="field">
          <Checkbox label={String(value)} aria-label={path} checked={value === true} onChange={onChange} />
          {error && <div className="field-error">{error}</div>}
        </div>
      );
    case 'string':
    case 'uuid':
      return (
        <TextField label={path} hideLabel mono value={String(value)} onChange={onChange} error={error} />
      );
    case 'bytes':
    case 'records':
      return <BytesInput {...props} />;
    default:
      return <NumberInput {...props} />;
  }
}

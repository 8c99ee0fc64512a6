import type { ReactNode } from 'react';
import { Radios } from '../../ui';
import { Prose } from './Prose';

interface Props<Value> {
  heading: string;
  question?: ReactNode;
  options: readonly { value: Value; label: string }[];
  value: Value | undefined;
  onChange: (value: Value) => void;
}

/** Radio buttons large enough to read across a room. */
export function Choices<Value extends string | number>({
  heading,
  question,
  options,
  ...state
}: Props<Value>) {
  const inProse = options.map(({ value, label }) => ({
    value,
    label: (
      <span>
        <Prose text={label} />
      </span>
    ),
  }));
  return (
    <fieldset className="lab-choices">
      <legend>
        <span className="lab-eyebrow">{heading}</span> {question}
      </legend>
      <Radios options={inProse} {...state} />
    </fieldset>
  );
}

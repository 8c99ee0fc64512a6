import { type ReactNode, useId } from 'react';
import { Prose } from './Prose';

interface Props<Value> {
  heading: string;
  question?: ReactNode;
  options: readonly { value: Value; label: string }[];
  value: Value | undefined;
  onChange: (value: Value) => void;
}

/** Radio buttons large enough to read across a room. */
export function Choices<Value extends string | number>(props: Props<Value>) {
  const name = useId();
  return (
    <fieldset className="lab-choices">
      <legend>
        <span className="lab-eyebrow">{props.heading}</span> {props.question}
      </legend>
      {props.options.map(({ value, label }) => (
        <label key={value}>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          <span>
            <Prose text={label} />
          </span>
        </label>
      ))}
    </fieldset>
  );
}

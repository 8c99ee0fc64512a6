import { type Scenario, withParams } from 'kafka-xray/sim';
import { type SubmitEvent, useState } from 'react';
import { Button, Dialog, ErrorNotice, Select, Switch, TextArea, TextField } from '../../ui';
import { type Params, paramsOf } from './variants';

type Param = NonNullable<Scenario['params']>[string];
type Value = Params[string];

interface Props {
  scenario: Scenario;
  error: unknown;
  onRun: (scenario: Scenario) => Promise<boolean>;
  onClose: () => void;
}

/** A form for the scenario's parameters. The simulator, not the form, says what is allowed. */
export function SettingsDialog({ scenario, error, onRun, onClose }: Props) {
  const [values, setValues] = useState(() => paramsOf(scenario));

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    if (await onRun(withParams(scenario, values))) onClose();
  }

  return (
    <Dialog title="Settings" onClose={onClose}>
      <form className="stack" noValidate onSubmit={submit}>
        {Object.entries(scenario.params ?? {}).map(([name, param]) => (
          <ParamField
            key={name}
            param={param}
            value={values[name] ?? null}
            onChange={(value) => setValues({ ...values, [name]: value })}
          />
        ))}
        {error !== undefined && <ErrorNotice error={error} />}
        <div className="row">
          <Button type="submit" variant="primary">
            Run with these settings
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function ParamField({
  param,
  value,
  onChange,
}: {
  param: Param;
  value: Value;
  onChange: (value: Value) => void;
}) {
  const { label, choices } = param;
  // What was typed is kept apart from its meaning, which drops a final newline or a lone minus.
  const [text, setText] = useState(Array.isArray(value) ? value.join('\n') : String(value ?? ''));
  const typed = {
    label,
    value: text,
    onChange(newText: string) {
      setText(newText);
      onChange(parse(param, newText));
    },
  };

  if (choices) {
    const options = choices.map((choice, index) => ({ value: index, label: String(choice) }));
    return (
      <Select
        label={label}
        options={options}
        value={choices.indexOf(value)}
        onChange={(index) => onChange(choices[index] ?? null)}
      />
    );
  }
  if (param.type === 'boolean') return <Switch label={label} checked={value === true} onChange={onChange} />;
  if (param.type === 'strings') return <TextArea {...typed} mono rows={5} hint="One on each line." />;
  return <TextField {...typed} mono inputMode={param.type === 'integer' ? 'numeric' : 'text'} />;
}

function parse(param: Param, text: string): Value {
  if (param.type === 'strings') return text.split('\n').filter(Boolean);
  if (text === '' && param.nullable) return null;
  return param.type === 'integer' && /^\s*-?\d+\s*$/.test(text) ? Number(text) : text;
}

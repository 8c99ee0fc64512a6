import type { Run, Scenario } from 'kafka-xray/sim';
import { Notice, Stats } from '../../ui';
import { Choices } from './Choices';
import { Prose } from './Prose';
import type { Compared } from './shown';
import { type Variant, valueText, variantOf, variantsOf } from './variants';

interface Props {
  shown: Compared;
  prediction?: number;
  onVariant: (variant: Variant) => void;
}

export function Ending({ shown, prediction, onVariant }: Props) {
  const { scenario } = shown.run;
  const { question, switches = [], takeaway } = scenario;
  const variant = variantOf(scenario);
  const flipped = typeof variant === 'number' ? switches[variant] : undefined;
  return (
    <>
      <Measures {...shown} />
      <Grades run={shown.run} />
      {question && variant === 'told' && <Answer question={question} prediction={prediction} />}
      {flipped && (
        <Notice>
          <Prose text={flipped.explanation} />
        </Notice>
      )}
      {takeaway && variant !== 'own' && (
        <p className="lab-takeaway">
          <Prose text={takeaway} />
        </p>
      )}
      {switches.length > 0 && (
        <Choices
          heading="Change the ending"
          options={variantsOf(scenario)}
          value={variant}
          onChange={onVariant}
        />
      )}
    </>
  );
}

/** What the run measured, beside what the lesson as told measures where that differs. */
function Measures({ run, outcomeAsTold }: Compared) {
  const items = Object.entries(run.outcome).map(([key, value]) => {
    const asTold = outcomeAsTold && valueText(outcomeAsTold[key]);
    return {
      label: run.scenario.outcome?.[key]?.label ?? key,
      value: valueText(value),
      hint: asTold && asTold !== valueText(value) && `as told: ${asTold}`,
    };
  });
  return items.length > 0 ? <Stats items={items} /> : <p>The run is over.</p>;
}

function Grades({ run: { scenario, expectations } }: { run: Run }) {
  if (expectations.length === 0) return null;
  const unmet = expectations.filter(({ met }) => !met);
  const title = `Expectations: ${expectations.length - unmet.length} of ${expectations.length} met`;
  return (
    <Notice tone={unmet.length > 0 ? 'warning' : 'good'} title={title}>
      {unmet.map(({ name, expected }) => (
        <p key={name}>
          {scenario.outcome?.[name]?.label ?? name}: expected {expected}
        </p>
      ))}
    </Notice>
  );
}

function Answer({
  question,
  prediction,
}: {
  question: NonNullable<Scenario['question']>;
  prediction?: number;
}) {
  const answer = question.choices[question.answer];
  const right = prediction === question.answer;
  const guess = prediction === undefined ? undefined : question.choices[prediction];
  const lead = right ? 'You predicted it:' : guess ? `You said "${guess}". The answer is` : 'The answer is';
  return (
    <Notice tone={right ? 'good' : guess ? 'warning' : 'info'} title={<Prose text={`${lead} "${answer}"`} />}>
      <Prose text={question.explanation} />
    </Notice>
  );
}
